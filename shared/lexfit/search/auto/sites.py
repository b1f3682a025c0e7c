"""Places in a formula, and surgery on them. A path leads from the top sum to a sum inside it."""

from collections.abc import Iterable, Iterator, Sequence

from lexfit.formula.terms import BRACKET, Factor, Sum, Term

Path = tuple[tuple[int, int], ...]  # at each level: which term, and which of its factors
Product = tuple[Factor, ...]


def sums_in(terms: Sum, path: Path = ()) -> Iterator[tuple[Path, Sum]]:
    """Every sum, the outer ones first."""
    yield path, terms
    for i, term in enumerate(terms):
        for j, factor in enumerate(term.factors):
            if not isinstance(factor.argument, int):
                yield from sums_in(factor.argument, (*path, (i, j)))


def inputs_in(terms: Sum) -> set[int]:
    found = set()
    for term in terms:
        for _, argument, _, _ in term.factors:
            found |= {argument} if isinstance(argument, int) else inputs_in(argument)
    return found


def is_power_law(terms: Sum) -> bool:
    return len(terms) == 1 and not any(factor.inner for factor in terms[0].factors)


def with_sum(terms: Sum, path: Path, new: Sum) -> Sum:
    """The formula with another sum at this path."""
    if not path:
        return new
    i, j = path[0]
    factors, coefficient, free = terms[i]
    function, _, exponent, fitted = factors[j]
    factor = Factor(function, with_sum(factors[j].inner, path[1:], new), exponent, fitted)
    return with_term(terms, i, Term(with_factor(factors, j, factor), coefficient, free))


def with_term(terms: Sum, place: int, *new: Term) -> Sum:
    return (*terms[:place], *new, *terms[place + 1 :])


def with_factor(factors: Product, place: int, *new: Factor) -> Product:
    return (*factors[:place], *new, *factors[place + 1 :])


def base_of(factor: Factor) -> Factor:
    """A factor without its exponent."""
    return Factor(factor.function, factor.argument)


def bracketed(terms: Sum) -> Factor:
    return Factor(BRACKET, terms)


def powered(factors: Product, power: float) -> Product:
    return tuple(Factor(f.function, f.argument, f.exponent * power, f.free) for f in factors)


def product_of(atoms: Sequence[Product], powers: Iterable[float]) -> Product:
    pairs = zip(atoms, powers, strict=True)
    return tuple(f for atom, power in pairs if power for f in powered(atom, float(power)))


def substituted(terms: Sum, arguments: Sequence[Sum]) -> Sum:
    """A formula with one of these sums in each input's place."""

    def visit(factor: Factor) -> Factor:
        if factor.inner:
            return factor._replace(argument=substituted(factor.inner, arguments))
        return Factor(BRACKET, arguments[factor.column], factor.exponent, factor.free)

    return tuple(term._replace(factors=tuple(map(visit, term.factors))) for term in terms)


def logarithm(factors: Product, coefficient: float = 1.0) -> Term:
    """The term coefficient * log(factors)."""
    return Term((Factor("log", (Term(factors),)),), coefficient, True)
