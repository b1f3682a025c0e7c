"""Constant fitting against NIST's Statistical Reference Datasets.

python -m benchmarks.nist --data DIR     (DIR holds nist/linear and nist/nonlinear)
"""

import argparse
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexfit import Formula
from lexfit.data import Data
from lexfit.formula.fitting import fit_constants
from lexfit.formula.tree import VARIABLE, Node, fold, parameter, parameters_of

FIRST_DATA_LINE = 61


class Problem(NamedTuple):
    model: str  # over the inputs and the constants' names
    constants: list[str]
    start: list[float]
    certified: np.ndarray
    data: Data


def nonlinear(path: Path) -> Problem:
    text = path.read_text()
    rows = re.findall(r"^\s*(b\d+)\s*=\s*\S+\s+(\S+)\s+(\S+)\s+\S+\s*$", text, re.MULTILINE)
    left, model = re.search(r"^\s*(y|log\[y\])\s*=(.*?)\+\s*e\s*$", text, re.M | re.S).groups()
    model = " ".join(model.split()).replace("[", "(").replace("]", ")").replace("arctan", "atan")
    table = np.loadtxt(path, skiprows=FIRST_DATA_LINE - 1)
    y = table[:, 0] if left == "y" else np.log(table[:, 0])
    names = ("x",) if table.shape[1] == 2 else ("x1", "x2")
    constants, start, certified = zip(*rows, strict=True)
    data = Data.of(table[:, 1:], y, names)
    return Problem(model, list(constants), [*map(float, start)], np.array(certified, float), data)


def linear(path: Path) -> Problem:
    """The model is a polynomial in one input, or a plane in several."""
    rows = re.findall(r"^\s*B(\d+)\s+(\S+)\s+\S+\s*$", path.read_text(), re.MULTILINE)
    table = np.loadtxt(path, skiprows=FIRST_DATA_LINE - 1)
    data = Data.of(table[:, 1:], table[:, 0])
    orders = [int(order) for order, _ in rows]
    terms = [f"*x0**{k}" if data.inputs == 1 else f"*x{k - 1}" * (k > 0) for k in orders]
    constants = [f"B{k}" for k in orders]
    model = " + ".join(name + term for name, term in zip(constants, terms, strict=True))
    return Problem(model, constants, [1.0] * len(rows), np.array([v for _, v in rows], float), data)


def fitted(problem: Problem) -> np.ndarray:
    inputs = problem.data.inputs
    tree = Formula.parse(problem.model, [*problem.data.names, *problem.constants]).tree

    def free(node, args):
        if node.op == VARIABLE and node.column >= inputs:
            which = node.column - inputs
            return parameter(problem.start[which], problem.constants[which])
        return Node(node.op, tuple(args), node.value)

    result = fit_constants(fold(tree, free), problem.data)
    values = {node.name: node.value for node in parameters_of(result)}
    return np.array([values[name] for name in problem.constants])


def digits(values: np.ndarray, certified: np.ndarray) -> float:
    """The fewest significant digits that any value shares with its certified one."""
    return float(-np.log10(max(np.max(np.abs(values / certified - 1)), 1e-15)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    folder = parser.parse_args().data / "nist"
    for kind, read, wanted in (("nonlinear", nonlinear, 6), ("linear", linear, 5)):
        found = {}
        for path in sorted((folder / kind).glob("*.dat")):
            problem = read(path)
            found[path.stem] = digits(fitted(problem), problem.certified)
            print(f"{path.stem:10} {found[path.stem]:5.1f} digits")
        matched = sum(value >= wanted for value in found.values())
        print(f"{kind}: {matched} of {len(found)} match to {wanted} digits\n")


if __name__ == "__main__":
    main()
