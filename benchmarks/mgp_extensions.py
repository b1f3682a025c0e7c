"""What each of MGP's settings beyond the paper does to recovery, and to real tables.

python -m benchmarks.mgp_extensions [--seeds 30] [--mesh 20] [--data DIR]   (DIR holds blackbox/)
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.harness import tables
from benchmarks.harness.nguyen import PROBLEMS, Problem
from benchmarks.mgp_paper import TABLE_3, TABLE_4, is_recovered, rmse, row, runs
from lexfit.data import Data
from lexfit.search.local import search_locally
from lexfit.search.mgp.settings import PAPER_LEXICON
from lexfit.search.spec import Spec

WIDE = {"lexicon": [*PAPER_LEXICON, "pow", "exp", "log", "sqrt", "tanh"]}

VARIANTS = {
    "default": {},
    "one path": {"paths": "compare"},
    "no coefficients": {"fit_coefficients": False},
    "no feedback": {"feedback": False},
    "external_merge 0.9": {"external_merge": 0.9},
    "external_merge 0.5": {"external_merge": 0.5},
    "operand_order interface": {"operand_order": "interface"},
    "wide lexicon": WIDE,
    "wide, paper's archives": {**WIDE, "archive_derivations": 100, "novelty_threshold": 0.99},
}

# Formulas that no default was chosen on. A problem that is not "solvable" has positive inputs.
OTHERS = [
    Problem("x0**2 + sin(x0)", solvable=True),
    Problem("x0*x1 + sin(x0)", solvable=True),
    Problem("sin(x0**3) + cos(2*x0)", solvable=True),
    Problem("x0/(1 + x0**2)", solvable=True),
    Problem("(x0 - x1)/(x0 + x1)", solvable=False),
]
WIDER_OTHERS = [
    Problem("x0*exp(-x0)", solvable=False),
    Problem("sqrt(x0**2 + x1**2)", solvable=False),
    Problem("x1*log(x0) + tanh(x0)", solvable=False),
]
GROUPS = {
    "Table 3": [PROBLEMS[name] for name in TABLE_3],
    **{name: [PROBLEMS[name]] for name in TABLE_4},
    "quadratic": [Problem("2.5*x0**2 - 0.7*x0 + 4", solvable=True)],
    "others": OTHERS,
    "wider": WIDER_OTHERS,
}


def recovery(variants: list[str], groups: list[str], seeds: int, mesh: int) -> None:
    row("Runs recovered", groups, 11)
    row("of", [seeds * len(GROUPS[group]) for group in groups], 11)
    for label in variants:
        settings = VARIANTS[label]
        counts = [
            sum(
                is_recovered(run, each)
                for each in group
                for run in runs(each, settings, seeds, mesh)
            )
            for group in map(GROUPS.get, groups)
        ]
        row(label, counts, 11)


def real_tables(folder: Path) -> None:
    splits = [tables.split(folder, name, 0, False) for name in tables.table_names(folder)]
    row(f"\nTest R² on {len(splits)} tables", ["median", "worst", "median size"], 13)
    for label in ("default", "no coefficients"):
        spec = Spec.checked("mgp", settings=VARIANTS[label])
        scores, sizes = [], []
        for X, y, X_test, y_test in splits:
            formula = search_locally(Data.of(X, y), spec).report.best.formula
            scores.append(1 - rmse(formula.predict(X_test), y_test) ** 2 / y_test.var())
            sizes.append(formula.size)
        row(label, [f"{np.median(scores):.3f}", f"{min(scores):.3f}", f"{np.median(sizes):g}"], 13)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--mesh", type=int, default=20, help="points per axis, with two inputs")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    options = parser.parse_args()
    recovery(options.variants, options.groups, options.seeds, options.mesh)
    if options.data:
        real_tables(options.data)


if __name__ == "__main__":
    main()
