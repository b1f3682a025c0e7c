"""The two novelty archives, and Compare."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.search.mgp.batches import Derived
from lexfit.search.mgp.expressions import Expression, tree_from
from lexfit.search.mgp.settings import MGPSettings, Path
from lexfit.search.mgp.stages import INTERPRETABLE, NON_INTERPRETABLE, PATHS
from lexfit.search.novelty import NoveltyArchive


@dataclass(frozen=True)
class Member:
    archive: Path
    expression: Expression
    rmse: float


def admitted(archive: Path, made: Derived, data: Data, settings: MGPSettings) -> tuple[Member, ...]:
    """An archive's members, from all that its derivations made."""
    capacity = settings.interpretable_capacity
    if archive == NON_INTERPRETABLE:
        capacity = settings.non_interpretable_capacity
    novel = NoveltyArchive(capacity, settings.novelty_threshold)
    members, offered = [], set()
    for expression in made.expressions(smallest_first=settings.archive_order == "smallest"):
        if expression in offered:
            continue
        offered.add(expression)
        if novel.offer(values := evaluate(tree_from(expression), data.columns)):
            members.append(Member(archive, expression, data.rmse(values)))
        if novel.full:
            break
    return tuple(members)


def compare(members: Sequence[Member], factor: float) -> Path:
    """The path whose archive looks the more promising. A factor under 1 favours the simpler."""
    simple, other = (
        min((member.rmse for member in members if member.archive == archive), default=np.inf)
        for archive in PATHS
    )
    return INTERPRETABLE if factor * simple <= other else NON_INTERPRETABLE
