"""What passes from one of MGP's rounds to the next."""

from dataclasses import dataclass, field

import numpy as np

from lexfit.formula.tree import Node
from lexfit.search.mgp.archives import Member
from lexfit.search.mgp.batches import Found
from lexfit.search.mgp.settings import Path
from lexfit.search.protocol import MethodState


@dataclass(frozen=True)
class Finished:
    """A stage that has run, and its best object."""

    stage: str
    best: Found | None


@dataclass(frozen=True, kw_only=True)
class State(MethodState):
    stage: str  # under way; empty when the search is over
    derivations: int = 0  # done in this stage
    best: Found | None = None  # of this stage
    finished: tuple[Finished, ...] = ()
    members: tuple[Member, ...] = ()  # of both archives
    path: Path | None = None
    models: tuple[Node, ...] = ()  # simplified: before boosting, and after each stage of it
    lowest: float = np.inf  # the error of the curve's last point
    composition: dict[str, list[float]] = field(default_factory=dict)
