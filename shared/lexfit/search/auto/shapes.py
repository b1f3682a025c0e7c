"""Every short function of one argument u, from the commonest to the rarest.

A chain is a power of u inside any number of links, such as exp(k*v) or (v + shift)**p. A shape is
one chain, or the sum or the product of two. Its rarity, in nats, is the sum of its parts'.
"""

from collections.abc import Iterator
from functools import cache
from operator import itemgetter

from lexfit.formula.terms import BRACKET, INPUT, Factor, Sum, Term
from lexfit.search.auto.cost import is_allowed

# An exponent and whether it is fitted, with its rarity.
_POWERS = {(1.0, False): 0.0, (1.0, True): 1.2, (-1.0, False): 1.3, (2.0, False): 1.3}
_POWERS |= {(-2.0, False): 2.2}
_LINKS = {
    ("exp", 1.0, False): 1.0,
    (BRACKET, -1.0, False): 1.3,
    (BRACKET, 1.0, True): 1.3,
    (BRACKET, 2.0, False): 1.5,
    ("log", 1.0, False): 1.5,
    ("sin", 1.0, False): 1.5,
    ("tanh", 1.0, False): 2.0,
    ("atan", 1.0, False): 2.5,
}
_JOINED, _RAREST = 1.0, 6.0


@cache
def shapes_of(operators: tuple[str, ...], positive: bool) -> list[tuple[Sum, float]]:
    """Each with its rarity, as a formula of input 0. Only a positive u has fitted powers."""
    powers = [(Factor(INPUT, 0, *power), rarity) for power, rarity in _POWERS.items()]
    powers = [(power, rarity) for power, rarity in powers if positive or not power.free]
    chains = [*powers, *(chain for power in powers for chain in _chains(*power))]
    chains = [pair for pair in chains if is_allowed((_term(pair[0]),), operators)]
    chains.sort(key=itemgetter(1))
    shapes: list[tuple[Sum, float]] = [((_term(chain),), rarity) for chain, rarity in chains]
    for i, (a, first) in enumerate(chains):
        for b, second in chains[i:]:
            if (rarity := first + second + _JOINED) > _RAREST:
                break
            shapes += [(joined, rarity) for joined in _joined(a, b)]
    return sorted(shapes, key=itemgetter(1))


def _chains(inner: Factor, rarity: float) -> Iterator[tuple[Factor, float]]:
    for (function, exponent, free), more in _LINKS.items():
        adds_nothing = (function, inner.function) == ("exp", "log") or (
            (function, exponent) == (inner.function, inner.exponent) == (BRACKET, -1.0)
        )
        if rarity + more <= _RAREST and not adds_nothing:
            # The scale of a power or a logarithm is for the numbers outside it to carry.
            scaled = Term((inner,), 1.0, function not in (BRACKET, "log"))
            argument = (scaled,) if function == "exp" else (scaled, _term())
            chain = Factor(function, argument, exponent, free)
            yield chain, rarity + more
            yield from _chains(chain, rarity + more)


def _joined(a: Factor, b: Factor) -> Iterator[Sum]:
    if a != b or a.inner or a.free:
        yield _term(a), _term(b)
    if (a.inner or b.inner) and not (a == b and a.function == "exp"):
        # Times a plain power, a chain keeps a shift of its own: u*(chain + shift).
        # So does a logarithm times anything, as that shift is the scale of its argument.
        pairs = (a, b), (b, a)
        shifted = (f for f, other in pairs if other.function == "log" or not (f.inner or f.free))
        yield _term(a, b), *map(_term, shifted)


def _term(*factors: Factor) -> Term:
    return Term(factors, 1.0, True)
