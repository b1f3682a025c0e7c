"""Runs fits in workers, and judges what they print."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace

from benchmarks.harness import symbolic
from benchmarks.harness.printed import Printed
from benchmarks.harness.results import Key, Result
from benchmarks.harness.suites import Trial
from benchmarks.harness.tools import PEERS, TOOLS
from benchmarks.harness.worker import Worker

FIRST_RUNG = 0.05
_SECONDS_FOR_SRBENCH = 30
_NOT_IN_SRBENCH = {"feynman_I_26_2", "feynman_I_30_5", "feynman_test_10"}  # They need asin or acos.


class Runner:
    """One worker for each tool, of which only one is busy at a time."""

    def __init__(self, peer_python: str, srbench: bool, done: Mapping[Key, Result]) -> None:
        self._srbench, self._done = srbench, done
        self._workers = {
            name: Worker(
                [
                    peer_python if name in PEERS else sys.executable,
                    "-m",
                    f"{__package__}.serve",
                    name,
                ]
            )
            for name in (*TOOLS, "srbench")
        }

    def run(self, key: Key, trial: Trial) -> Iterator[Result]:
        """The one fit or, on a ladder, a fit for each doubled budget until one is clean."""
        if not key.ladder:
            result = self._done.get(key) or self._fit(key, trial)
            yield self._with_srbench(result, trial) if self._srbench else result
            return
        budget = FIRST_RUNG
        while True:
            rung = key._replace(budget=min(budget, key.budget))
            yield (result := self._done.get(rung) or self._fit(rung, trial))
            if result.verdict == "clean" or budget >= key.budget:
                return
            budget *= 2

    def stop(self) -> None:
        for worker in self._workers.values():
            worker.stop()

    def _fit(self, key: Key, trial: Trial) -> Result:
        request = {
            "X": trial.X.tolist(),
            "y": trial.y.tolist(),
            "seconds": key.budget,
            "seed": key.seed,
            "is_table": key.suite == "tables",
        }
        result = Result(key, **self._workers[key.tool].ask(request, limit=3 * key.budget + 15))
        if result.error:
            return result
        try:
            formula = Printed(result.formula)
            return replace(result, size=symbolic.size(formula), **trial.score(formula))
        except (ValueError, IndexError, ArithmeticError) as error:
            return replace(result, error=f"cannot judge the formula: {type(error).__name__}")

    def _with_srbench(self, result: Result, trial: Trial) -> Result:
        applies = result.key.suite.startswith("feynman")
        if not applies or result.key.problem in _NOT_IN_SRBENCH or result.srbench is not None:
            return result
        if result.r2 <= 0.5:  # SRBench does not look at such a fit.
            return replace(result, srbench=False)
        request = {"formula": result.formula, "truth": trial.truth}
        reply = self._workers["srbench"].ask(request, _SECONDS_FOR_SRBENCH)
        return replace(result, srbench=reply.get("accepted", False))
