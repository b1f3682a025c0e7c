"""Three measures of a formula's length, and whether the settings allow it."""

import math
from collections.abc import Collection

from lexfit.formula.terms import BRACKET, INPUT, Factor, Sum

# The cost of describing each part, in nats.
TERM = 1.0
COEFFICIENT = 2.0
FITTED_EXPONENT = 4.0
_EXPONENTS = {1.0: 0.0, -1.0: 0.4, 2.0: 0.8, -2.0: 1.2, 0.5: 1.2, -0.5: 1.4, 3.0: 1.6, -3.0: 2.0}
_OTHER_EXPONENT = 2.5
_BLOCKS = {BRACKET: 1.0, "exp": 2.5, "log": 2.5, "sin": 2.5, "cos": 2.5, "tanh": 3.0}
_OTHER_BLOCK = 4.0

_STEEPEST = 16  # A higher power only mimics an exponential or a step, and extrapolates wildly.


def input_cost(inputs: int) -> float:
    """The more inputs there are, the likelier that one fits by chance."""
    return 0.8 + 0.5 * math.log(inputs + 1)


def cost_of(terms: Sum, per_input: float) -> float:
    """The description length: what the fit must repay."""
    cost = 0.0
    for factors, _, free in terms:
        cost += TERM + COEFFICIENT * free + factors_cost(factors, per_input)
    return cost


def factors_cost(factors: tuple[Factor, ...], per_input: float) -> float:
    cost = 0.0
    for function, argument, exponent, free in factors:
        cost += FITTED_EXPONENT if free else _EXPONENTS.get(exponent, _OTHER_EXPONENT)
        if isinstance(argument, int):
            cost += per_input
        else:
            cost += _BLOCKS.get(function, _OTHER_BLOCK) + cost_of(argument, per_input) - TERM
    return cost


def intricacy_of(terms: Sum) -> float:
    """How much search a formula stands for. A power law is one step, however many its inputs."""
    intricacy = 0.0
    for factors, _, _ in terms:
        intricacy += 2.0
        for function, argument, _, free in factors:
            if isinstance(argument, int):
                intricacy += 0.6 + 0.6 * free
            else:
                intricacy += (function != BRACKET) + free + intricacy_of(argument)
    return intricacy


def size_of(terms: Sum, slack: float = 0.0) -> int:
    """About how many nodes the formula is written with. Coefficients this close to 1 have none."""
    size = -1
    for factors, coefficient, _ in terms:
        above = any(factor.exponent > 0 for factor in factors)
        size += 0 if above and abs(abs(coefficient) - 1) <= slack else 2
        for function, argument, exponent, free in factors:
            size += 2 if isinstance(argument, int) else size_of(argument, slack) + 1
            size += function not in (INPUT, BRACKET)
            size += 2 if free or abs(exponent) not in (0.5, 1) else abs(exponent) == 0.5
    return size


def is_allowed(terms: Sum, operators: Collection[str]) -> bool:
    for term in terms:
        for factor in term.factors:
            needs = [] if factor.function in (INPUT, BRACKET) else [factor.function]
            if abs(factor.exponent) > _STEEPEST:
                return False
            needs += ["div"] * (factor.exponent < 0)
            if factor.free or factor.exponent % 1:
                needs.append("sqrt" if abs(factor.exponent) == 0.5 and not factor.free else "pow")
            if not (all(op in operators for op in needs) and is_allowed(factor.inner, operators)):
                return False
    return True
