"""What each move of the default search is worth: clean results with it, and without it.

python -m benchmarks.ablation --data DIR --without multiply rederive

The budget is counted in work, so the figures repeat exactly and a busy machine does not matter.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.harness import suites
from benchmarks.harness.printed import Printed
from lexfit import SymbolicRegressor
from lexfit.search.auto.moves import MOVES

SUITES = ("feynman", "laws-tuning", "laws-wider", "random")
ODDS = dict(MOVES)


def clean_counts(options: argparse.Namespace, without: str) -> list[int]:
    """`without` names moves, joined by +."""
    MOVES.update(
        {move: odds * (move.__name__ not in without.split("+")) for move, odds in ODDS.items()}
    )
    counts = []
    for suite in SUITES:
        problems = suites.problems(suite, options.data, range(options.count))
        trials = (problem(options.seed) for problem in problems.values())
        model = SymbolicRegressor(max_work=options.work, random_state=options.seed)
        scores = (t.score(Printed(str(model.fit(t.X, t.y).formula_))) for t in trials)
        counts.append(sum(score["verdict"] == "clean" for score in scores))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--without", nargs="*", default=[move.__name__ for move in MOVES])
    parser.add_argument("--work", type=int, default=500_000)
    parser.add_argument("--count", type=int, default=40, help="of random formulas")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=1)
    options = parser.parse_args()
    variants = ["nothing", *options.without]
    print(f"{'without':32}", *(f"{suite:>12}" for suite in (*SUITES, "all")))
    with ProcessPoolExecutor(options.processes) as pool:
        for name, counts in zip(
            variants, pool.map(partial(clean_counts, options), variants), strict=True
        ):
            print(f"{name:32}", *(f"{count:12}" for count in (*counts, sum(counts))), flush=True)


if __name__ == "__main__":
    main()
