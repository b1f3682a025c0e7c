"""Individuals a CPU second at 1,000 rows: TIR, its NumPy `lstsq` twin, and Operon.

python -m benchmarks.tir_kernel --peer-python ../peers/bin/python
"""

import argparse
import subprocess
import time
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.harness import tools

ROWS, INPUTS = 1000, 10


def table() -> tuple[np.ndarray, np.ndarray]:
    """Friedman's (1991) test function with noise, which no search fits exactly."""
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 1, (ROWS, INPUTS))
    a, b, c, d, e = X.T[:5]
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return X, y + rng.normal(size=ROWS)


def tir_rates(preset: str) -> tuple[float, float]:
    """A whole search's rate, and the twin's at only evaluating a sample of the same children."""
    # Imported here, as the peers' environment loads this file too.
    from lexfit.data import Data
    from lexfit.search.rounds import Search, one_blas_thread
    from lexfit.search.spec import Spec
    from tests.tir import twin

    search = Search(Data.of(*table()), Spec.checked("tir", settings={"preset": preset}, holdout=0))
    space, genomes = search.method.space, []
    with one_blas_thread():
        started, progress = time.process_time(), search.start()
        while (plan := search.plan(progress)).units:
            children = search.run(progress, range(plan.units))
            genomes += list(children.population.genomes[::250].copy())
            progress = search.merge(progress, [children], 0.0)
        ours = progress.work / (time.process_time() - started)

        individuals, problem = [twin.decode(each, space) for each in genomes], space.fitter.problem
        started = time.process_time()
        for individual in individuals:
            twin.error(individual, space.sample, problem.fitted, problem.scored)
        return ours, len(individuals) / (time.process_time() - started)


def operon_rate(seconds: int) -> float:
    """Runs in the peers' environment. The harness sets Operon up, and we read its count."""
    with mock.patch.object(tools, "_timed", wraps=tools._timed) as timed:
        fit = tools.fit("operon", tools.Task(*table(), seconds, seed=0, is_table=True))
    model = timed.call_args.args[0]
    return (model.stats_["generations"] + 1) * model.population_size / fit.cpu_seconds


def show(label: str, rate: float, ours: float, target: int) -> None:
    verdict = "met" if ours >= target * rate else "MISSED"
    print(f"  {label:7}{rate:8,.0f}   TIR is {ours / rate:5.1f}x, target {target}x   {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="an interpreter that has pyoperon")
    parser.add_argument("--seconds", type=int, default=5, help="for Operon")
    options = parser.parse_args()
    operon = None
    if options.peer_python:
        code = f"from benchmarks.tir_kernel import *; print(operon_rate({options.seconds}))"
        command = [options.peer_python, "-c", code]
        operon = float(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
    for preset in ("default", "paper"):
        ours, slow = tir_rates(preset)
        print(f"TIR, {preset} preset: {ours:,.0f} individuals a CPU second")
        show("twin", slow, ours, 20)
        if operon is not None:
            show("Operon", operon, ours, 2)


if __name__ == "__main__":
    main()
