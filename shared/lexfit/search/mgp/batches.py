"""A round's derivations: what the kernel is given, and what it hands back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.data import Data
from lexfit.formula.dispatch import ARITIES, CODES
from lexfit.search.mgp.derive import COMPOSITION, Batch, Numeration, derive_batch
from lexfit.search.mgp.expressions import Expression
from lexfit.search.mgp.merge import Builder, Rules
from lexfit.search.mgp.semantics import NODE, Semantics
from lexfit.search.mgp.settings import MGPSettings
from lexfit.search.mgp.stages import Stage
from lexfit.search.streams import new_stream


class Found(NamedTuple):
    """A semantic object that a derivation made."""

    expression: Expression
    error: float  # (RMSE / the target's spread) ** 2
    derivation: int


@dataclass(frozen=True)
class Derived:
    """A batch's result: the objects that set a record in it or, for an archive, all of them."""

    objects: np.ndarray  # (objects, 3): derivation, size, and error if it set a record
    codes: np.ndarray  # their expressions, end to end
    merges: np.ndarray  # by derivation

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([batch.objects for batch in batches]),
            np.concatenate([batch.codes for batch in batches]),
            np.concatenate([batch.merges for batch in batches]),
        )

    def records(self) -> list[Found]:
        return list(self._at(np.flatnonzero(self.objects[:, 2] < np.inf)))

    def expressions(self, *, smallest_first: bool) -> Iterator[Expression]:
        sizes = self.objects[:, 1]
        order = np.argsort(sizes, kind="stable") if smallest_first else np.arange(len(sizes))
        return (found.expression for found in self._at(order))

    def _at(self, places: Ints) -> Iterator[Found]:
        ends = self.objects[:, 1].cumsum().astype(np.int64)
        for place in places:
            derivation, size, error = self.objects[place].tolist()
            codes = self.codes[ends[place] - int(size) : ends[place]]
            yield Found(tuple(codes.tolist()), error, int(derivation))


@dataclass(frozen=True)
class Round:
    """All that a round's derivations share."""

    data: Data
    target: Floats  # y, or a model's residual
    stage: Stage
    settings: MGPSettings
    seeds: Sequence[Expression]  # join every workspace
    key: tuple[int, int]  # the search's seed and the stage's number
    record: float = np.inf  # the lowest error of the stage's earlier rounds

    def derive(self, derivations: range, *, keep_all: bool) -> Derived:
        return self._run(derivations, keep_all, np.zeros((0, len(COMPOSITION)), np.int64))

    def composition(self, derivation: int) -> dict[str, list[float]]:
        """Replay a derivation, and count its workspace's objects at each step (Figure 8)."""
        counts = np.zeros((self.stage.steps + 1, len(COMPOSITION)), np.int64)
        (merges,) = self._run(range(derivation, derivation + 1), False, counts).merges
        return dict(zip(COMPOSITION, counts[: merges + 1].T.astype(float).tolist(), strict=True))

    def _run(self, derivations: range, keep_all: bool, composition: Ints) -> Derived:
        nodes, roots = _shared_nodes(self.data.inputs, self.seeds)
        free = np.zeros(2, np.int64)
        builder = Builder(self._semantics(nodes), self._rules(), new_stream(), free)
        numeration = Numeration(
            *_categories(self.stage), self.stage.variables, self.data.inputs, roots, len(nodes)
        )
        batch = Batch(*self.key, derivations.start, derivations.stop, self.record, keep_all)
        return Derived(*derive_batch(builder, numeration, batch, composition))

    def _semantics(self, known: list[tuple[int, int, int, int]]) -> Semantics:
        data = self.data
        nodes = np.zeros(len(known) + self.stage.steps + 2, NODE)
        nodes[: len(known)] = [(*node, 0, 0, 0.0) for node in known]
        values = np.empty((len(nodes), data.rows))
        values[: data.inputs], nodes["computed"][: data.inputs] = data.columns, data.rows
        weights = data.root_weights / data.spread / np.sqrt(data.rows)
        pending = np.empty(self.settings.max_size + 1, np.int64)
        return Semantics(nodes, values, self.target, weights, pending)

    def _rules(self) -> Rules:
        stage, settings = self.stage, self.settings
        return Rules(
            stage.steps,
            float(stage.elitist_selection),
            stage.elitist_survival,
            stage.by_fitness,
            float(settings.external_merge),
            settings.operand_order == "interface",
            settings.max_size,
        )


def _categories(stage: Stage) -> tuple[Ints, Ints]:
    """Each operator atom's span of the codes, and the codes. An empty category gives no atoms."""
    spans: list[tuple[int, int]] = []
    codes: list[int] = []
    for atoms, category in stage.operators:
        spans += [(len(codes), len(category))] * (atoms if category else 0)
        codes += [CODES[word] for word in category]
    return np.array(spans, np.int64).reshape(-1, 2), np.array(codes, np.int64)


def _shared_nodes(
    inputs: int, seeds: Sequence[Expression]
) -> tuple[list[tuple[int, int, int, int]], Ints]:
    """The code, left, right and size of each variable and distinct part, and the seeds' nodes."""
    nodes = [(-1 - column, 0, 0, 1) for column in range(inputs)]
    numbers: dict[tuple[int, int, int], int] = {}
    stack: list[int] = []  # Each finished seed leaves its root here.
    for code in (code for seed in seeds for code in seed):
        if code < 0:
            stack.append(-1 - code)
            continue
        operands = stack[-ARITIES[code] :]
        part = (code, operands[0], operands[-1])
        if part not in numbers:
            numbers[part] = len(nodes)
            nodes.append((*part, 1 + sum(nodes[operand][3] for operand in operands)))
        stack[-ARITIES[code] :] = [numbers[part]]
    return nodes, np.array(stack, np.int64)
