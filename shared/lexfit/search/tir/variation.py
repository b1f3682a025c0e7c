"""TIR's crossover and its five mutations."""

from lexfit.compiled import step
from lexfit.search.streams import Stream, below, uniform
from lexfit.search.tir.draws import (
    Rules,
    add_factor,
    add_term,
    draw_absent,
    draw_exponent,
    redraw_transformation,
)
from lexfit.search.tir.genome import (
    ABOVE,
    OUTER,
    TERMS,
    Genes,
    append_terms,
    exponent_of,
    factors_in,
    locate,
    remove_term,
    set_exponent,
    variable_of,
    width_of,
)

INSERT, REMOVE, CHANGE_VARIABLE, CHANGE_EXPONENT, CHANGE_FUNCTION, MUTATIONS = range(6)


@step
def cross(child: Genes, a: Genes, b: Genes, most_terms: int, stream: Stream) -> None:
    """One-point crossover: at the root, in the numerator or in the denominator."""
    a_p, a_end, b_p, b_end = a[ABOVE], a[TERMS], b[ABOVE], b[TERMS]
    point = below(stream, 1 + a_end)
    if 0 < point <= a_p:
        cut = below(stream, min(a_p, b_p))
        append_terms(child, a, range(cut), most_terms)
        append_terms(child, b, range(cut, b_p), most_terms)
        append_terms(child, a, range(a_p, a_end), most_terms)
    else:
        cut = below(stream, min(a_end - a_p, b_end - b_p)) if point else 0
        append_terms(child, a, range(a_p + cut), most_terms)
        append_terms(child, b, range(b_p + cut, b_end), most_terms)


@step
def mutate(genome: Genes, rules: Rules, stream: Stream) -> None:
    terms, factors = genome[TERMS], factors_in(genome)
    first = REMOVE if factors >= rules.factor_budget else INSERT
    mutation = first + below(stream, MUTATIONS - first) if terms else INSERT
    term, gene = locate(genome, below(stream, factors))
    variable = variable_of(gene)

    if mutation == INSERT:
        _insert(genome, term, rules, stream)
    elif mutation == REMOVE:
        _remove(genome, term, variable, stream)
    elif mutation == CHANGE_VARIABLE:
        if width_of(genome, term) < len(rules.inputs):
            other = draw_absent(genome, term, rules, stream)
            set_exponent(genome, term, variable, 0)
            set_exponent(genome, term, other, exponent_of(gene))
    elif mutation == CHANGE_EXPONENT:
        set_exponent(genome, term, variable, draw_exponent(rules, variable, stream))
    elif below(stream, terms + 1) == 0:
        genome[OUTER] = below(stream, rules.outers)
    else:
        redraw_transformation(genome, below(stream, terms), rules, stream)


@step
def _insert(genome: Genes, term: int, rules: Rules, stream: Stream) -> None:
    """Give this term a factor, or put a new term at the front of p or q."""
    terms, in_p = genome[TERMS], genome[ABOVE]
    if terms and (terms == rules.most_terms or uniform(stream) < 0.5):
        add_factor(genome, term, rules, stream)
    else:
        above = in_p == 0 or below(stream, terms + rules.grow_denominator) < in_p
        add_term(genome, 0 if above else in_p, above, rules, stream)


@step
def _remove(genome: Genes, term: int, variable: int, stream: Stream) -> None:
    """Remove this factor, or any term, but never the last term of p."""
    if uniform(stream) < 0.5:
        term = below(stream, genome[TERMS])
    elif width_of(genome, term) > 1:
        set_exponent(genome, term, variable, 0)
        return
    if genome[ABOVE] > 1 or term >= genome[ABOVE]:
        remove_term(genome, term)
