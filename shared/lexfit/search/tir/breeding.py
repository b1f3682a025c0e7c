"""Make a generation's children, each from a random stream of its own."""

from lexfit.arrays import Ints
from lexfit.compiled import kernel, step
from lexfit.search.streams import Stream, below, open_stream, uniform
from lexfit.search.tir.draws import Rules, add_term
from lexfit.search.tir.genome import HEAD, LENGTH, OUTER, Genes
from lexfit.search.tir.itea import mutate_interactions
from lexfit.search.tir.selection import tournament
from lexfit.search.tir.variation import cross, mutate


@kernel
def breed(
    parents: Genes,
    rules: Rules,
    key: tuple[int, int, int],
    stream: Stream,
    children: Genes,
    twins: Ints,
) -> None:
    """Fill rows of zeros with children or, if there are no parents, with new individuals.

    Parents come best first. `key` is the seed, the brood's number and the first child's.
    `twins` gets the parent that each child is identical to, or -1.
    """
    seed, brood, first = key
    for i in range(len(children)):
        open_stream(stream, seed, brood, first + i)
        child, twins[i] = children[i], -1
        child[LENGTH] = HEAD
        if len(parents) == 0:
            _initialise(child, rules, stream)
            continue
        a = first + i if rules.mutation_only else tournament(len(parents), stream)
        parent = parents[a]
        if uniform(stream) < rules.crossover_rate:
            child[OUTER] = parent[OUTER]
            other = parents[tournament(len(parents), stream)]
            cross(child, parent, other, rules.most_terms, stream)
        else:
            for at in range(parent[LENGTH]):
                child[at] = parent[at]
        if rules.mutation_only:
            mutate_interactions(child, parent, rules, stream)
        elif uniform(stream) < rules.mutation_rate:
            mutate(child, rules, stream)
        if _identical(child, parent):
            twins[i] = a


@step
def _initialise(genome: Genes, rules: Rules, stream: Stream) -> None:
    """Stopping with chance 1 / (b + 1) while b terms are left makes each length uniform."""
    genome[OUTER] = below(stream, rules.outers)
    in_p = 1 + below(stream, rules.first_terms)
    in_q = 0 if rules.mutation_only else below(stream, rules.first_terms - in_p + 1)
    for term in range(in_p + in_q):
        add_term(genome, term, term < in_p, rules, stream)


@step
def _identical(a: Genes, b: Genes) -> bool:
    at = 0
    while at < a[LENGTH] and a[at] == b[at]:
        at += 1
    return bool(at == a[LENGTH])
