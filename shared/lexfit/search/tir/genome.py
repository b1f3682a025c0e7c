"""An individual as a row of integers, and the edits that variation makes to it.

After a head of four counts come the terms of p, then those of q, then zeros. A term is one
negative gene for its transformation, then a gene for each factor, in the order of the inputs.
"""

import numpy as np
from numpy.typing import NDArray

from lexfit.compiled import inlined, step

Genes = NDArray[np.int32]

# The head: the genes in use, g, the terms in p, and the terms in p and q together.
LENGTH, OUTER, ABOVE, TERMS, HEAD = range(5)
RADIX, ZERO = 32, 16  # A factor's gene is variable * RADIX + ZERO + exponent.


@inlined
def variable_of(gene: int) -> int:
    return gene // RADIX


@inlined
def exponent_of(gene: int) -> int:
    return gene % RADIX - ZERO


@inlined
def factors_in(genome: Genes) -> int:
    return int(genome[LENGTH] - HEAD - genome[TERMS])


@step
def end_of(genome: Genes, start: int) -> int:
    """Where the term that begins at this gene ends."""
    end = start + 1
    while end < genome[LENGTH] and genome[end] >= 0:
        end += 1
    return end


@step
def start_of(genome: Genes, term: int) -> int:
    for at in range(HEAD, genome[LENGTH]):
        term -= genome[at] < 0
        if term < 0:
            return at
    return int(genome[LENGTH])


@step
def locate(genome: Genes, factor: int) -> tuple[int, int]:
    """The term that holds the genome's nth factor, and that factor's gene."""
    term, gene = -1, 0
    for at in range(HEAD, genome[LENGTH]):
        gene = genome[at]
        term += gene < 0
        factor -= gene >= 0
        if factor < 0:
            break
    return term, gene


@step
def exponent_in(genome: Genes, term: int, variable: int) -> int:
    """0 if the term lacks the variable."""
    start = start_of(genome, term)
    for at in range(start + 1, end_of(genome, start)):
        if variable_of(genome[at]) == variable:
            return exponent_of(genome[at])
    return 0


@step
def width_of(genome: Genes, term: int) -> int:
    """The number of a term's factors."""
    start = start_of(genome, term)
    return end_of(genome, start) - start - 1


@step
def set_exponent(genome: Genes, term: int, variable: int, exponent: int) -> None:
    """Add, change or, with 0, remove a factor."""
    at = start_of(genome, term) + 1
    while at < genome[LENGTH] and 0 <= genome[at] < variable * RADIX:
        at += 1
    present = at < genome[LENGTH] and variable_of(genome[at]) == variable
    _shift(genome, at + present, int(exponent != 0) - int(present))
    if exponent:
        genome[at] = variable * RADIX + ZERO + exponent


@step
def open_term(genome: Genes, term: int, above: bool, transformation: int) -> None:
    """Insert a term that has no factors yet."""
    at = start_of(genome, term)
    _shift(genome, at, 1)
    genome[at] = ~transformation
    genome[TERMS] += 1
    genome[ABOVE] += above


@step
def remove_term(genome: Genes, term: int) -> None:
    start = start_of(genome, term)
    end = end_of(genome, start)
    _shift(genome, end, start - end)
    genome[TERMS] -= 1
    genome[ABOVE] -= term < genome[ABOVE]


@step
def append_terms(child: Genes, parent: Genes, terms: range, most: int) -> None:
    """Copy a run of the parent's terms, while the child has fewer than `most`."""
    first, stop = terms.start, min(terms.stop, terms.start + most - child[TERMS])
    if first < stop:
        for at in range(start_of(parent, first), start_of(parent, stop)):
            child[child[LENGTH]] = parent[at]
            child[LENGTH] += 1
        child[TERMS] += stop - first
        child[ABOVE] += max(0, min(stop, parent[ABOVE]) - first)


@step
def _shift(genome: Genes, tail: int, by: int) -> None:
    """Move every gene from `tail` on."""
    length = genome[LENGTH]
    if by > 0:
        for at in range(length - 1, tail - 1, -1):
            genome[at + by] = genome[at]
    elif by < 0:
        for at in range(tail, length - by):
            genome[at + by] = genome[at] if at < length else 0
    genome[LENGTH] += by
