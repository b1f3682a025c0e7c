"""Interval arithmetic over a whole formula and a box of inputs."""

from collections.abc import Mapping, Sequence

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.compiled import kernel, step
from lexfit.data import Data
from lexfit.errors import InputError
from lexfit.formula.dispatch import image
from lexfit.formula.images import Interval
from lexfit.formula.program import VARIABLE, Program, first_arguments, number_at, program_of
from lexfit.formula.tree import Node

SPLITS = 64  # how often a box is halved, at most, before a doubt counts as a pole


def input_box(data: Data, domains: Mapping[str, Sequence[float]]) -> Floats:
    """The (inputs, 2) box that a formula must hold on: the data's range, and any stated domains."""
    box = data.box.copy()
    for name, (low, high) in domains.items():
        if name not in data.names:
            raise InputError("settings.domains", f"there is no input named {name!r}")
        column = data.names.index(name)
        if not low <= box[column, 0] <= box[column, 1] <= high:
            seen = f"its values run from {box[column, 0]:g} to {box[column, 1]:g}"
            raise InputError("settings.domains", f"{name!r} leaves its stated domain: {seen}")
        box[column] = low, high
    return box


def bounds(tree: Node, box: Floats) -> Interval | None:
    """An interval that holds every value over the box, or None if it may be undefined there."""
    low, high = enclose(program_of(tree), box, SPLITS)
    return None if np.isnan(low) else (low, high)


@kernel
def enclose(program: Program, box: Floats, splits: int) -> Interval:
    """Bounds over the box, or NaNs.

    An input that occurs twice widens the bounds, so that 1/(1 + x*x - x) seems to have a pole.
    A part of the box that is in doubt is therefore halved, up to `splits` times in all.
    """
    left = first_arguments(program.codes)
    spans = np.empty((len(left), 2))
    low, high = np.inf, -np.inf
    parts = [box.copy()]
    while parts:
        part = parts.pop()
        doubt = propagate(program, left, part, spans)
        if doubt < 0:
            low, high = min(low, spans[-1, 0]), max(high, spans[-1, 1])
            continue
        column = _widest_input(program, left, doubt, part, box)
        if splits == 0 or column < 0:
            return np.nan, np.nan
        splits -= 1
        other = part.copy()
        part[column, 1] = other[column, 0] = 0.5 * part[column, 0] + 0.5 * part[column, 1]
        parts.append(other)
        parts.append(part)
    return low, high


@step
def propagate(program: Program, left: Ints, box: Floats, spans: Floats) -> int:
    """Fill in each node's (low, high). Return the first node that may be undefined, or -1."""
    for node, code in enumerate(program.codes):
        if code == VARIABLE:
            column = int(program.values[node])
            low, high = box[column, 0], box[column, 1]
        elif code < 0:
            low = high = number_at(program, node)
        else:
            a, b = spans[left[node]], spans[node - 1]
            low, high = image(code, (a[0], a[1]), (b[0], b[1]), spans[node])
        spans[node, 0], spans[node, 1] = low, high
        if np.isnan(low):
            return node
    return -1


@step
def _widest_input(program: Program, left: Ints, node: int, part: Floats, box: Floats) -> int:
    """The input under this node that has been halved least, or -1 if none can be."""
    first = node
    while program.codes[first] >= 0:
        first = left[first]
    widest, largest = -1, 0.0
    for leaf in range(first, node):
        if program.codes[leaf] == VARIABLE:
            column = int(program.values[leaf])
            share = (part[column, 1] - part[column, 0]) / (box[column, 1] - box[column, 0])
            if share > largest:
                widest, largest = column, share
    return widest
