"""The MGP paper's 270 runs from one command, through Celery and PostgreSQL, beside bare fits.

python -m benchmarks.experiments_paper [--seeds 30] [--workers 2]

Both sides have the same number of processes, with kernels loaded before the clock starts. The
command's time runs from its launch to its exit. The bare fits are neither judged nor stored.
"""

import argparse
import csv
import json
import multiprocessing
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from benchmarks.mgp_paper import TABLE_3
from lexfit import Client
from lexfit.data import Data
from lexfit.experiments.suites import SUITES
from lexfit.search.local import search_locally
from lexfit.search.spec import Spec
from lexfit.tables import select, table_of
from tests.service.deployments import Cluster
from tests.service.servers import LEXFIT, timing

SUITE = "nguyen-solvable"


@cache
def data_of(name: str) -> Data:
    problem = SUITES[SUITE][name]
    return select(table_of(problem.columns(problem.domain)), "y").data


def fit(name: str, seed: int) -> str:
    spec = Spec.checked("mgp", seed=seed, settings={"preset": "paper"})
    return str(search_locally(data_of(name), spec).report.best.formula)


def bare(seeds: int, workers: int) -> tuple[Counter, list[str]]:
    for name in SUITES[SUITE]:
        fit(name, seeds)
    runs = [(name, seed) for name in SUITES[SUITE] for seed in range(seeds)]
    with multiprocessing.get_context("fork").Pool(workers) as pool, timing() as seconds:
        return seconds, pool.starmap(fit, runs, chunksize=1)


def served(seeds: int, workers: int) -> tuple[Counter, list[str], dict]:
    with Cluster.as_deployed(LEXFIT) as cluster, tempfile.TemporaryDirectory() as tmp:
        cluster.worker(workers)
        client = cluster.enter_context(Client(url := cluster.serve().url))
        warm_up = client.submit_experiment(suite=SUITE, seeds=[seeds])
        client.summary(client.wait_experiment(warm_up.id).id)
        design, runs = Path(tmp, "paper.toml"), Path(tmp, "runs.csv")
        design.write_text(f'suite = "{SUITE}"\nseeds = {seeds}\n')
        command = [*LEXFIT, "experiment", design, "--server", url, "--json", "--csv", runs]
        with timing() as seconds:
            printed = subprocess.run(command, check=True, capture_output=True).stdout
        rows = csv.DictReader(runs.read_text("utf-8-sig").splitlines())
        return seconds, [row["formula"].removeprefix("'") for row in rows], json.loads(printed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    alone, expected = bare(options.seeds, options.workers)
    through, formulas, summary = served(options.seeds, options.workers)

    print(f"Recovered of {options.seeds} (entering the first boosting stage, the second)")
    print(f"{'':12}{'service':>14}{'published, of 30':>20}")
    for cell in summary["cells"]:
        ours = "{} ({}, {})".format(cell["recovered"], *cell["boosted"])
        published = "{} ({}, {})".format(*TABLE_3[cell["dataset"]])
        print(f"{cell['dataset']:12}{ours:>14}{published:>20}")
    recovered = sum(cell["recovered"] for cell in summary["cells"])
    print(f"{'total':12}{recovered:>14}{sum(row[0] for row in TABLE_3.values()):>20}")
    same = sum(a == b for a, b in zip(formulas, expected, strict=True))
    print(f"{same} of {len(expected)} formulas equal the bare fits'")
    before, after = alone.pop("clock"), through.pop("clock")
    print(f"Clock: bare {before:.1f} s, service {after:.1f} s: {after / before:.2f}x (target 1.5x)")
    parts = ", ".join(f"{kind} {seconds:.1f}" for kind, seconds in through.most_common())
    print(f"CPU: bare {alone.total():.1f} s, service {through.total():.1f} s ({parts})")


if __name__ == "__main__":
    main()
