"""TIR and ITEA on unscaled tables, beside the published figures.

python -m benchmarks.tir_paper --data DIR --parts paper,itea,default --processes 2

DIR holds blackbox/NAME.tsv.gz and published/blackbox_per_dataset.csv.
"""

import argparse
import csv
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.harness.judge import r_squared
from benchmarks.harness.printed import Printed
from benchmarks.harness.tables import is_friedman, split, table_names
from lexfit.data import Data
from lexfit.search.local import search_locally
from lexfit.search.methods import METHODS
from lexfit.search.spec import Spec


class Part(NamedTuple):
    method: str
    preset: str
    published: str  # the algorithm's name in the published file


PARTS = {
    "paper": Part("tir", "paper", "TIR"),
    "itea": Part("itea", "paper", "ITEA"),
    "default": Part("tir", "default", "TIR"),
}


class Run(NamedTuple):
    r2: float
    size: int
    work: int
    cpu_seconds: float


def run(part: Part, options: argparse.Namespace, table: str, seed: int) -> Run:
    X, y, X_test, y_test = split(options.data, table, seed, standardised=False)
    budget = {"max_work": options.work} if options.work else {"max_time": options.seconds}
    limits = budget if part.preset == "default" else {}
    spec = Spec.checked(part.method, seed=seed, settings={"preset": part.preset}, **limits)
    started = time.process_time()
    outcome = search_locally(Data.of(X, y), spec)
    spent, best = time.process_time() - started, outcome.report.best
    return Run(
        r_squared(Printed(str(best.formula))(X_test), y_test), best.size, outcome.work, spent
    )


def published_r2(folder: Path, algorithm: str) -> dict[str, float]:
    with (folder / "published" / "blackbox_per_dataset.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["algorithm"] == algorithm]
    return {row["dataset"]: float(row["r2_test"]) for row in rows}


def show(label: str, figure: float, target: float) -> None:
    verdict = "met" if figure >= target else "MISSED"
    print(f"{label:44} {figure:7.3f}   target {target:6.3f} or more   {verdict}")


def summarise(part: Part, runs: dict[str, list[Run]], published: dict[str, float]) -> None:
    ours = {table: median(each.r2 for each in seeds) for table, seeds in runs.items()}
    for group, friedman in (("Friedman", True), ("other", False)):
        if not (tables := [table for table in ours if is_friedman(table) == friedman]):
            continue
        label = f"median test R², {len(tables)} {group} tables"
        figure, theirs = (median(r2[table] for table in tables) for r2 in (ours, published))
        if part.preset == "default":
            show(label, figure, 0.93 if friedman else theirs)
        else:
            print(f"{label:44} {figure:7.3f}   published {theirs:.3f}")
    every = [each for seeds in runs.values() for each in seeds]
    if part.preset == "default":
        show("lowest test R² of any run", min(each.r2 for each in every), -1)
    else:
        show(
            "median of test R² less the published",
            median(ours[t] - published[t] for t in ours),
            -0.01,
        )
    print(f"runs below -1: {sum(each.r2 < -1 for each in every)} of {len(every)}", end="; ")
    print(f"median size {median(each.size for each in every):g}", end="; ")
    print(f"{sum(each.cpu_seconds for each in every):.0f} CPU seconds in all\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--parts", default=",".join(PARTS), help="any of %(default)s")
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=1, help="how many, counting from 0")
    parser.add_argument("--only", default="", help="tables whose names hold this text")
    parser.add_argument("--seconds", type=float, default=10, help="the default part's budget")
    parser.add_argument("--work", type=int, help="individuals, in place of --seconds")
    options = parser.parse_args()
    if unknown := set(options.parts.split(",")) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    tables = [table for table in table_names(options.data) if options.only in table]
    trials = [(table, seed) for table in tables for seed in range(options.seeds)]

    METHODS["tir"].method.compile()
    with ProcessPoolExecutor(options.processes) as pool:
        for name in options.parts.split(","):
            part, runs = PARTS[name], {table: [] for table in tables}
            published = published_r2(options.data, part.published)
            results = pool.map(partial(run, part, options), *zip(*trials, strict=True))
            for (table, seed), result in zip(trials, results, strict=True):
                runs[table].append(result)
                print(
                    f"{name} {table:30} seed {seed}  R² {result.r2:7.3f}"
                    f"  published {published[table]:6.3f}  size {result.size:3}"
                    f"  {result.work:8} individuals  {result.cpu_seconds:5.1f} s",
                    flush=True,
                )
            summarise(part, runs, published)


if __name__ == "__main__":
    main()
