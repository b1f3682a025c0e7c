"""The rules of variation, and the random pieces that both searches build from."""

from typing import NamedTuple

from lexfit.arrays import Bools, Ints
from lexfit.compiled import step
from lexfit.search.streams import Stream, below, uniform
from lexfit.search.tir.genome import Genes, exponent_in, open_term, set_exponent, start_of, width_of


class Rules(NamedTuple):
    inputs: Ints  # the columns that are not constant
    no_division: Bools  # by column: whether to draw only positive exponents
    exponents: Ints  # not 0; a likelier one is listed more often
    lowest: int  # exponent
    highest: int
    transformations: int  # how many there are
    outers: int
    first_terms: int  # the most in a new individual
    least_terms: int
    most_terms: int
    most_factors: int  # in a term
    factor_budget: int  # An individual with this many gets no insertion.
    sparse: bool
    grow_denominator: bool
    crossover_rate: float
    mutation_rate: float
    mutation_only: bool  # ITEA


@step
def draw_exponent(rules: Rules, variable: int, stream: Stream) -> int:
    exponent: int = rules.exponents[below(stream, len(rules.exponents))]
    return min(abs(exponent), rules.highest) if rules.no_division[variable] else exponent


@step
def draw_absent(genome: Genes, term: int, rules: Rules, stream: Stream) -> int:
    """An input that the term lacks. There must be one."""
    while True:
        variable: int = rules.inputs[below(stream, len(rules.inputs))]
        if exponent_in(genome, term, variable) == 0:
            return variable


@step
def add_factor(genome: Genes, term: int, rules: Rules, stream: Stream) -> None:
    if width_of(genome, term) < rules.most_factors:
        variable = draw_absent(genome, term, rules, stream)
        set_exponent(genome, term, variable, draw_exponent(rules, variable, stream))


@step
def add_term(genome: Genes, term: int, above: bool, rules: Rules, stream: Stream) -> None:
    factors = 1
    if rules.sparse:
        while uniform(stream) < 0.4:
            factors += 1
    elif not rules.mutation_only:
        factors += below(stream, rules.most_factors)
    open_term(genome, term, above, below(stream, rules.transformations))
    for _ in range(factors):
        add_factor(genome, term, rules, stream)


@step
def redraw_transformation(genome: Genes, term: int, rules: Rules, stream: Stream) -> None:
    genome[start_of(genome, term)] = ~below(stream, rules.transformations)
