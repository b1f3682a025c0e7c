"""A formula that the user typed: its names, and a fit of constants that come with no start."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.errors import InputError
from lexfit.formula.evaluation import evaluate
from lexfit.formula.fitting import fit_constants, target_of
from lexfit.formula.marquardt import minimise
from lexfit.formula.parsing import DEEPEST, parse
from lexfit.formula.program import PARAMETER, program_of
from lexfit.formula.text import quoted
from lexfit.formula.tree import Node, columns_of, depth_of, parameters_of, postfix, with_parameters

LARGEST = 2000  # nodes. A fit takes time as their square.
_ROWS = 300  # that the starts are tried on
_STARTS, _RETRIES = 400, 600  # afresh, and from a good fit with a few constants drawn anew
_KEPT = 6


def typed_tree(
    text: str,
    inputs: Sequence[str],
    other_columns: Sequence[str] = (),
    *,
    most_nodes: int = LARGEST,
    most_levels: int = DEEPEST,
) -> Node:
    """Read a formula. A name that is no input is a constant to fit, unless it looks like a slip."""
    try:
        tree = parse(text, inputs, constants=True)
    except InputError as error:
        raise InputError("formulas", f"{text[:60]!r}: {error.cause}") from None
    if tree.size > most_nodes:
        setting = " (LEXFIT_MAX_FORMULA_NODES)" * (most_nodes < LARGEST)
        cause = f"one has {tree.size:,} nodes, and the limit is {most_nodes:,}{setting}"
        raise InputError("formulas", cause)
    if (depth := depth_of(tree)) > most_levels:
        cause = f"one has {depth} levels, and the limit is {most_levels} (LEXFIT_MAX_FORMULA_DEPTH)"
        raise InputError("formulas", cause)
    lowered = {name.casefold(): name for name in inputs if len(name) > 1}
    # An input such as "L (m)" or "[S]" is easily typed without its unit or its brackets.
    bare = {re.split(r"\s*[(\[)\]=]", name.lstrip("(["))[0]: name for name in inputs}
    for name in (node.name for node in parameters_of(tree)):
        if name in bare:
            raise InputError("formulas", f"write the input {name!r} as {quoted(bare[name])}")
        if name in other_columns:
            raise InputError("formulas", f"{name!r} is a column, but not one of the inputs")
        if close := get_close_matches(name.casefold(), lowered, 1, 0.85):
            cause = f"did you mean the input {lowered[close[0]]!r}? If not, rename it"
            raise InputError("formulas", f"{name!r} would be a constant to fit: {cause}")
    if not columns_of(tree):
        shown = ", ".join(map(repr, inputs[:40]))
        raise InputError("formulas", f"{text[:60]!r} uses none of the inputs, which are {shown}")
    return tree


def fit_typed(tree: Node, data: Data, seed: int) -> Node:
    """The best fit from many starts, each drawn at the scale of what stands beside the constant."""
    if not parameters_of(tree):
        return tree
    sample, rng = data.sample(_ROWS, seed), np.random.default_rng([seed, 2])
    program, target = program_of(tree), target_of(sample)
    free = program.codes == PARAMETER
    best: list[tuple[float, Floats]] = []
    with np.errstate(all="ignore"):
        draws = _starts(tree, sample, rng)
    for number, start in enumerate(draws):
        if number >= _STARTS and best:
            redrawn = rng.random(len(start)) < 2 / len(start)
            start = np.where(redrawn, start, best[rng.integers(len(best))][1])
        program.values[free] = start
        error = minimise(program, target, 30, 1e-8).error
        if error < np.inf and not any(0 <= error - other <= 1e-6 * other for other, _ in best):
            best = sorted([*best, (error, program.values[free])], key=lambda fit: fit[0])[:_KEPT]
        if error < 1e-28:
            break
    larger = data.sample(30 * _ROWS, seed)
    fits = [fit_constants(with_parameters(tree, values), larger, 1000) for _, values in best]
    errors = [data.rmse(evaluate(fit, data.columns)) for fit in fits]
    # Of fits that are equally good, that with the fewest signs: (x/b)**2 takes b or -b.
    equal = [fit for fit, e in zip(fits, errors, strict=True) if e <= min(errors) * (1 + 1e-9)]
    return fit_constants(min(equal, key=_negatives, default=tree), data)


def _negatives(tree: Node) -> int:
    return sum(node.value < 0 for node in parameters_of(tree))


def _starts(tree: Node, sample: Data, rng: np.random.Generator) -> Floats:
    """Shaped (starts, constants). In the first, every constant is 1."""
    places = {
        arg.name: (node, side)
        for node in postfix(tree)
        for side, arg in enumerate(node.args)
        if arg.name
    }
    draws = [_draws(*places[node.name], sample, rng) for node in parameters_of(tree)]
    starts = np.ascontiguousarray(np.transpose(draws))
    starts[0] = starts[~np.isfinite(starts) | (starts == 0)] = 1.0
    return starts


def _draws(parent: Node, side: int, sample: Data, rng: np.random.Generator) -> Floats:
    """Starts for the constant on this side of an operator."""
    count = _STARTS + _RETRIES
    beside = evaluate(parent.args[-1 - side], sample.columns)
    value, target = rng.choice(beside, count), rng.choice(sample.y, count)
    gap = np.abs(value - rng.choice(beside, count)) * 10 ** rng.uniform(-1.5, 0, count)
    plain = np.exp(rng.normal(0, 1, count))
    kinds = {
        "add": [plain, value, value, value * plain, target],
        "sub": [plain, value, value, value, gap],
        "mul": [plain, plain / value, plain / value, 1 / gap, target / value],
        "div": [plain, value * plain, value * plain, gap, gap],
    }.get(parent.op, [plain])
    signs = np.where(rng.random(count) < 0.25, -1.0, 1.0)
    chosen: Floats = np.array(kinds)[rng.integers(len(kinds), size=count), np.arange(count)]
    return signs * chosen
