"""Where in a formula a move acts."""

from lexfit.formula.terms import Sum, Term
from lexfit.search.auto.context import Context
from lexfit.search.auto.sites import Path, bracketed, sums_in


def some_sum(parent: Sum, context: Context) -> tuple[Path, Sum]:
    sums = list(sums_in(parent))
    return context.rng.choices(sums, [len(terms) + 1 for _, terms in sums])[0]


def some_term(parent: Sum, context: Context, whole: float = 0.0) -> tuple[Path, Sum, int]:
    """A sum and the place of one of its terms. By the chance `whole`, the sum is one term."""
    path, terms = some_sum(parent, context)
    if len(terms) > 1 and context.chance(whole):
        terms = (Term((bracketed(terms),), 1.0, True),)
    return path, terms, context.rng.randrange(len(terms))
