"""A tree as flat arrays, and the kernels that run it forwards for values and back for slopes."""

from typing import NamedTuple

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.compiled import inlined, kernel, step
from lexfit.formula import tree as trees
from lexfit.formula.dispatch import ARITIES, CODES, apply, pull
from lexfit.formula.tree import Node, postfix

VARIABLE, CONSTANT, PARAMETER, REPEAT = -1, -2, -3, -4  # REPEAT: a named parameter, once more
ADD, SUB, MUL, DIV, POW, NEG = (CODES[op] for op in ("add", "sub", "mul", "div", "pow", "neg"))

_CODES = {**CODES, trees.VARIABLE: VARIABLE, trees.CONSTANT: CONSTANT, trees.PARAMETER: PARAMETER}

# What a node's value depends on, as bits. Every node has the first.
ROWS, LINEAR, NONLINEAR = 1, 2, 4


class Program(NamedTuple):
    """A tree's nodes in postfix order, so the last is the root."""

    codes: Ints  # an operator's code, or a leaf's
    values: Floats  # a number's value, a variable's column, or the node that is repeated


class Tape(NamedTuple):
    """A program's nodes at a block of rows. Arrays are indexed by node, then row."""

    left: Ints  # each node's first argument; its last is the node before it
    depends: Ints
    value: Floats
    slope: Floats  # of the weighted root, by this node


def program_of(tree: Node) -> Program:
    codes, values = [], []
    named: dict[str, int] = {}
    for position, node in enumerate(postfix(tree)):
        repeats = node.name and named.setdefault(node.name, position) != position
        codes.append(REPEAT if repeats else _CODES[node.op])
        values.append(named[node.name] if repeats else node.value)
    return Program(np.array(codes, np.int64), np.array(values, np.float64))


@inlined
def number_at(program: Program, node: int) -> float:
    """The value of a leaf that is not a variable."""
    value: float = program.values[node]
    return program.values[int(value)] if program.codes[node] == REPEAT else value


@kernel
def new_tape(program: Program, rows: int) -> Tape:
    nodes = len(program.codes)
    left = first_arguments(program.codes)
    value, slope = np.empty((nodes, rows)), np.empty((nodes, rows))
    return Tape(left, _dependencies(program, left), value, slope)


@kernel
def first_arguments(codes: Ints) -> Ints:
    left = np.empty(len(codes), np.int64)
    first = np.empty(len(codes), np.int64)  # where each node's subtree begins
    for node, code in enumerate(codes):
        left[node] = first[node - 1] - 1 if code >= 0 and ARITIES[code] == 2 else node - 1
        first[node] = first[left[node]] if code >= 0 else node
    return left


@kernel
def _dependencies(program: Program, left: Ints) -> Ints:
    """Sort the parameters into those that the root is jointly linear in, and the rest."""
    codes, nodes = program.codes, len(left)
    offers = np.empty(nodes, np.int64)  # how many linear parameters each subtree could have
    for node, code in enumerate(codes):
        if code in (ADD, SUB):
            offers[node] = offers[left[node]] + offers[node - 1]
        elif code == MUL:
            offers[node] = max(offers[left[node]], offers[node - 1])
        else:
            offers[node] = offers[left[node]] if code in (DIV, NEG) else code == PARAMETER

    depends = np.empty(nodes, np.int64)
    depends[-1] = LINEAR
    for node in range(nodes - 1, -1, -1):
        code, a, b, kind = codes[node], left[node], node - 1, depends[node]
        if code >= 0:
            depends[a] = depends[b] = kind if code in (ADD, SUB) else NONLINEAR
            if code in (MUL, DIV, NEG):  # A product is linear in one side at a time.
                depends[b if code == MUL and offers[b] > offers[a] else a] = kind

    for node, code in enumerate(codes):
        if code == REPEAT:
            depends[node] = depends[int(program.values[node])] = NONLINEAR

    for node, code in enumerate(codes):
        if code >= 0:
            depends[node] = depends[left[node]] | depends[node - 1]
        else:
            depends[node] = ROWS | (depends[node] if code in (PARAMETER, REPEAT) else 0)
    return depends


@step
def forward(program: Program, tape: Tape, columns: Floats, rows: range, changed: int) -> None:
    """Compute the nodes that depend on what has changed: ROWS, LINEAR or NONLINEAR."""
    n = len(rows)
    for node, code in enumerate(program.codes):
        if not tape.depends[node] & changed:
            continue
        out = tape.value[node, :n]
        if code == VARIABLE:
            column = columns[int(program.values[node]), rows.start : rows.stop]
            for row in range(n):
                out[row] = column[row]
        elif code < 0:
            number = number_at(program, node)
            for row in range(n):
                out[row] = number
        elif code == POW and _is_simple_exponent(program, node - 1):
            _raise(tape.value[tape.left[node]], program.values[node - 1], out)
        else:
            apply(code, tape.value[tape.left[node]], tape.value[node - 1], out)


@step
def backward(program: Program, tape: Tape, weights: Floats, wanted: int) -> None:
    """Compute the slope of weights * root by each node that depends on what is wanted."""
    n = len(weights)
    root = tape.slope[-1]
    for row in range(n):
        root[row] = weights[row]
    for node in range(len(program.codes) - 1, 0, -1):
        code = program.codes[node]
        if code < 0 or not tape.depends[node] & wanted:
            continue
        a, b = tape.value[tape.left[node]], tape.value[node - 1]
        for side in range(ARITIES[code]):
            argument = node - 1 if side else tape.left[node]
            if tape.depends[argument] & wanted:
                pull(code, side, a, b, tape.value[node], tape.slope[node], tape.slope[argument, :n])
    for node, code in enumerate(program.codes):
        if code == REPEAT and tape.depends[node] & wanted:
            for row in range(n):
                tape.slope[int(program.values[node]), row] += tape.slope[node, row]


@kernel
def trace(program: Program, columns: Floats, weights: Floats) -> Tape:
    """Every node's value, and the slope of weights * root by it, at every row."""
    tape = new_tape(program, len(weights))
    forward(program, tape, columns, range(len(weights)), ROWS)
    backward(program, tape, weights, ROWS)
    return tape


@step
def _is_simple_exponent(program: Program, node: int) -> bool:
    halves = 2 * program.values[node]
    return bool(program.codes[node] == CONSTANT and halves == np.floor(halves) and abs(halves) < 20)


@step
def _raise(base: Floats, exponent: float, out: Floats) -> None:
    """A small whole or half power by multiplying, quicker and closer than by logarithms."""
    whole = int(abs(exponent))
    if whole == abs(exponent):
        for row in range(len(out)):
            out[row] = 1.0
    else:
        for row in range(len(out)):
            out[row] = np.sqrt(base[row])
    for _ in range(whole):
        for row in range(len(out)):
            out[row] *= base[row]
    if exponent < 0:
        for row in range(len(out)):
            out[row] = 1 / out[row]
