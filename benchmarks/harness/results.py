"""The record of one fit, and the file of them from which a run resumes."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

from benchmarks.harness.suites import KEPT_BACK
from benchmarks.harness.tools import TOOLS


class Entrant(NamedTuple):
    """A tool with its time for a fit."""

    tool: str
    seconds: float

    @classmethod
    def parse(cls, text: str, seconds: float) -> Self:
        """From `operon` or `operon@50`."""
        tool, _, own = text.partition("@")
        entrant = cls(tool, float(own or seconds))
        if tool not in TOOLS or not 0 < entrant.seconds < float("inf"):
            raise ValueError(f"{text} is not one of {', '.join(TOOLS)} with a positive time")
        return entrant

    def __str__(self) -> str:
        return f"{self.tool}@{self.seconds:g}"


class Key(NamedTuple):
    suite: str
    problem: str
    seed: int
    tool: str
    budget: float
    ladder: bool  # Whether the fit is a rung in the search for the time to the law.


@dataclass(frozen=True)
class Result:
    key: Key
    verdict: str = "failed"
    formula: str = ""
    size: int | None = None
    r2: float = float("-inf")  # Tables: on the test rows. Laws: on the clean training rows.
    seconds: float | None = None
    cpu_seconds: float | None = None
    work: float | None = None
    srbench: bool | None = None
    error: str | None = None

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.key.tool, self.key.budget)

    def __str__(self) -> str:
        suite, problem, seed, *_ = self.key
        head = f"{suite} {problem:<24} seed {seed} {self.entrant!s:<13} {self.verdict:<8}"
        if self.error:
            return f"{head} {self.error}"
        fit = "" if suite == "noise" else f"  R² {self.r2:.6g}"
        rule = {None: "", True: "  SRBench yes", False: "  SRBench no"}[self.srbench]
        formula = "(withheld)" if suite in KEPT_BACK else self.formula
        return f"{head} {self.seconds:5.2f} s  size {self.size:<3}{fit}{rule}  {formula}"


def load(path: Path) -> dict[Key, Result]:
    """A later line replaces an earlier one for the same fit."""
    results = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        fields = json.loads(line)
        key = Key(*(fields.pop(name) for name in Key._fields))
        results[key] = Result(key, **fields)
    return results


def append(path: Path, result: Result) -> None:
    fields = asdict(result)
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(fields.pop("key")._asdict() | fields) + "\n")
