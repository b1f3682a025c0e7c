"""MGP's novelty archive, holding the blocks that have proved useful, smallest first."""

import numpy as np

from lexfit.formula.terms import Factor
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import factors_cost
from lexfit.search.auto.elites import Candidate
from lexfit.search.auto.sites import base_of, sums_in
from lexfit.search.auto.workspace import values_of
from lexfit.search.novelty import NoveltyArchive

_CAPACITY, _LIKENESS = 24, 0.99
_DONORS, _OFFERED = 20, 40


@np.errstate(all="ignore")
def archive_of(elites: list[Candidate], context: Context) -> list[Factor]:
    """The blocks of the fittest elites, which come first."""
    blocks = dict.fromkeys(
        base_of(factor)
        for member in elites[:_DONORS]
        for _, terms in sums_in(member.terms)
        for term in terms
        for factor in term.factors
        if factor.inner
    )
    offered = sorted(blocks, key=lambda block: factors_cost((block,), context.per_input))[:_OFFERED]
    values = values_of([(block,) for block in offered], context.sample)
    archive = NoveltyArchive(_CAPACITY, _LIKENESS)
    return [block for block, v in zip(offered, values, strict=True) if archive.offer(v - v.mean())]
