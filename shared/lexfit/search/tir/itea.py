"""The six mutations of ITEA (de França and Aldeia, 2020), whose models have no g and no q."""

from lexfit.compiled import step
from lexfit.search.streams import Stream, below
from lexfit.search.tir.draws import Rules, add_term, redraw_transformation
from lexfit.search.tir.genome import (
    TERMS,
    Genes,
    exponent_in,
    exponent_of,
    remove_term,
    set_exponent,
    start_of,
    variable_of,
    width_of,
)

ADD, DROP, EXPONENT, TRANSFORMATION, MULTIPLY, DIVIDE, MUTATIONS = range(7)


@step
def mutate_interactions(genome: Genes, parent: Genes, rules: Rules, stream: Stream) -> None:
    """Apply one applicable mutation to a copy of the parent."""
    terms = genome[TERMS]
    applicable = (
        terms < rules.most_terms,
        terms > rules.least_terms,
        terms > 0,
        terms > 0,
        terms > 1,
        terms > 1,
    )
    mutation = below(stream, MUTATIONS)
    while not applicable[mutation]:
        mutation = below(stream, MUTATIONS)
    term = below(stream, terms)

    if mutation == ADD:
        add_term(genome, terms, True, rules, stream)
    elif mutation == TRANSFORMATION:
        redraw_transformation(genome, term, rules, stream)
    elif mutation == EXPONENT:
        variable = rules.inputs[below(stream, len(rules.inputs))]
        exponent = rules.lowest + below(stream, rules.highest - rules.lowest + 1)
        _set_within_limits(genome, term, variable, exponent, rules)
    elif mutation != DROP:
        other = (term + 1 + below(stream, terms - 1)) % terms
        start, sign = start_of(parent, other) + 1, 1 if mutation == MULTIPLY else -1
        for gene in parent[start : start + width_of(parent, other)]:
            exponent = exponent_in(genome, term, variable_of(gene)) + sign * exponent_of(gene)
            _set_within_limits(genome, term, variable_of(gene), exponent, rules)
    if mutation == DROP or width_of(genome, term) == 0:
        remove_term(genome, term)


@step
def _set_within_limits(genome: Genes, term: int, variable: int, power: int, rules: Rules) -> None:
    if exponent_in(genome, term, variable) or width_of(genome, term) < rules.most_factors:
        set_exponent(genome, term, variable, min(max(power, rules.lowest), rules.highest))
