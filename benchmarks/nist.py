"""Constants and their standard errors against NIST's Statistical Reference Datasets.

python -m benchmarks.nist --data DIR     (DIR holds nist/linear and nist/nonlinear)
"""

import argparse
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexfit.data import Data
from lexfit.evidence.typed import fit_typed, typed_tree
from lexfit.evidence.uncertainty import uncertainty_of
from lexfit.formula.evaluation import evaluate
from lexfit.formula.fitting import fit_constants
from lexfit.formula.tree import parameters_of, with_parameters

FIRST_DATA_LINE = 61
AT_ROUNDING_LEVEL = ("Lanczos1", "Wampler1", "Wampler2")  # Their residuals fix no error.


class Problem(NamedTuple):
    model: str  # over the inputs and the constants' names
    constants: list[str]
    start: list[float]
    certified: np.ndarray
    errors: np.ndarray
    data: Data


def nonlinear(path: Path) -> Problem:
    text = path.read_text()
    rows = re.findall(r"^\s*(b\d+)\s*=\s*\S+\s+(\S+)\s+(\S+)\s+(\S+)\s*$", text, re.MULTILINE)
    left, model = re.search(r"^\s*(y|log\[y\])\s*=(.*?)\+\s*e\s*$", text, re.M | re.S).groups()
    model = " ".join(model.split()).replace("[", "(").replace("]", ")").replace("arctan", "atan")
    table = np.loadtxt(path, skiprows=FIRST_DATA_LINE - 1)
    y = table[:, 0] if left == "y" else np.log(table[:, 0])
    names = ("x",) if table.shape[1] == 2 else ("x1", "x2")
    start, certified, errors = np.array([row[1:] for row in rows], float).T
    data = Data.of(table[:, 1:], y, names)
    return Problem(model, [row[0] for row in rows], list(start), certified, errors, data)


def linear(path: Path) -> Problem:
    """The model is a polynomial in one input, or a plane in several."""
    rows = re.findall(r"^\s*B(\d+)\s+(\S+)\s+(\S+)\s*$", path.read_text(), re.MULTILINE)
    table = np.loadtxt(path, skiprows=FIRST_DATA_LINE - 1)
    data = Data.of(table[:, 1:], table[:, 0])
    orders = [int(row[0]) for row in rows]
    terms = [f"*x0**{k}" if data.inputs == 1 else f"*x{k - 1}" * (k > 0) for k in orders]
    constants = [f"B{k}" for k in orders]
    model = " + ".join(name + term for name, term in zip(constants, terms, strict=True))
    certified, errors = np.array([row[1:] for row in rows], float).T
    return Problem(model, constants, [1.0] * len(rows), certified, errors, data)


def fitted(problem: Problem, *, from_start: bool) -> tuple[np.ndarray, np.ndarray]:
    """The constants and their standard errors, from NIST's second start or as a typed formula."""
    tree = typed_tree(problem.model, problem.data.names)
    names = [node.name for node in parameters_of(tree)]
    if from_start:
        start = dict(zip(problem.constants, problem.start, strict=True))
        tree = fit_constants(with_parameters(tree, map(start.get, names)), problem.data)
    else:
        tree = fit_typed(tree, problem.data, seed=0)
    order = [names.index(name) for name in problem.constants]
    values = np.array([node.value for node in parameters_of(tree)])
    return values[order], np.array(uncertainty_of(tree, problem.data).standard_errors)[order]


def rmse(problem: Problem, values: np.ndarray) -> float:
    tree = typed_tree(problem.model, problem.data.names)
    by_name = dict(zip(problem.constants, values, strict=True))
    tree = with_parameters(tree, [by_name[node.name] for node in parameters_of(tree)])
    return problem.data.rmse(evaluate(tree, problem.data.columns))


def digits(values: np.ndarray, certified: np.ndarray) -> float:
    """The fewest significant digits that any value shares with its certified one."""
    return float(-np.log10(max(np.max(np.abs(values / certified - 1)), 1e-15)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    folder = parser.parse_args().data / "nist"
    for kind, read, wanted in (("nonlinear", nonlinear, 6), ("linear", linear, 5)):
        print(f"{kind:10} digits of constants, of errors; optimum reached with no start")
        matched, errors_matched, reached = [], [], []
        for path in sorted((folder / kind).glob("*.dat")):
            problem = read(path)
            values, errors = fitted(problem, from_start=True)
            found = digits(values, problem.certified)
            matched.append(found >= wanted)
            shown = "    -"
            if matched[-1] and path.stem not in AT_ROUNDING_LEVEL:
                errors_matched.append(digits(errors, problem.errors) >= 4)
                shown = f"{digits(errors, problem.errors):5.1f}"
            least = 1.000001 * rmse(problem, problem.certified) + 1e-12 * problem.data.spread
            reached.append(rmse(problem, fitted(problem, from_start=False)[0]) <= least)
            print(f"{path.stem:10} {found:5.1f} {shown}  {'yes' if reached[-1] else 'no'}")
        print(f"Constants: {sum(matched)} of {len(matched)} match to {wanted} digits")
        print(f"Standard errors: {sum(errors_matched)} of {len(errors_matched)} match to 4 digits")
        print(f"With no start: {sum(reached)} of {len(reached)} reach the optimum\n")


if __name__ == "__main__":
    main()
