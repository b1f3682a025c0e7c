"""One search, as its drivers see it: a method, its budget, and the count of rounds and seconds."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Generic, cast

from threadpoolctl import ThreadpoolController

from lexfit.data import Data
from lexfit.evidence.holdout import Split
from lexfit.evidence.refit import SAMPLE_ROWS
from lexfit.search import wire
from lexfit.search.methods import METHODS
from lexfit.search.protocol import Plan, Point, StateT
from lexfit.search.report import Report, Reporter
from lexfit.search.spec import Spec, share_spent

# How far past max_time a round may be expected to end: the more of these seconds, and this share.
LEEWAY_SECONDS, LEEWAY_SHARE = 0.1, 0.02
# What a large table's max_time sets aside for the passes over all its rows, and the most that may.
SECONDS_A_ROW, LARGEST_RESERVE = 3e-6, 0.2


@dataclass(frozen=True)
class Progress(Generic[StateT]):
    """All that passes from one round to the next."""

    round: int  # how many are done
    seconds: float  # of search: not queueing, compiling or downtime
    state: StateT
    planned: float = 0.0  # the seconds that the rounds' plans foretold

    @property
    def work(self) -> int:
        return self.state.work

    @property
    def points(self) -> tuple[Point, ...]:
        """What the last round added to the convergence curve."""
        return self.state.points


class Search:
    """Drivers call `start`, then `plan`, `run` and `merge` until a plan has no units.

    They do so inside `one_blas_thread`. Making a Search compiles or loads its method's kernels.
    The method is given only the rows that are not withheld.
    """

    def __init__(self, data: Data, spec: Spec) -> None:
        split = Split(data, spec.withheld(data.rows)[0], spec.seed)
        self._reporter = Reporter(split, spec)
        method_type = METHODS[spec.method].method
        method_type.compile()
        self.data = data
        self.spec = spec
        self.method = method_type(split.searched, spec.method_settings, spec.seed)
        # max_time replaces the default work budget, but not one that the user states.
        self.max_work = spec.max_work or (None if spec.max_time else self.method.default_work)
        reserve = SECONDS_A_ROW * max(0, data.rows - SAMPLE_ROWS)
        self.max_time = spec.max_time and max(
            spec.max_time - reserve, (1 - LARGEST_RESERVE) * spec.max_time
        )

    def start(self) -> Progress[Any]:
        return Progress(0, 0.0, self.method.start())

    def share_spent(self, progress: Progress[Any]) -> float:
        """How much of the budget is used, from 0 to 1."""
        if self.spec.max_work == 0:
            return 1.0
        return share_spent((progress.work, self.max_work), (progress.seconds, self.max_time))

    def plan(self, progress: Progress[Any]) -> Plan:
        if self.share_spent(progress) == 1:
            return Plan(0)
        plan = self.method.plan(progress.state)
        return Plan(0) if self._would_overrun(progress, plan) else plan

    def run(self, progress: Progress[Any], units: range) -> object:
        return self.method.run(progress.state, units)

    def merge(
        self, progress: Progress[Any], results: Sequence[object], seconds: float
    ) -> Progress[Any]:
        """End the round. `seconds` is the search time that has passed since the last merge."""
        state = self.method.merge(progress.state, results)
        planned = progress.planned + self.method.plan(progress.state).seconds
        return Progress(progress.round + 1, progress.seconds + seconds, state, planned)

    def report(self, progress: Progress[Any], *, final: bool = True) -> Report:
        """What has been found so far. A report that is not final is quicker, and less polished."""
        return self._reporter.report(self.method.findings(progress.state, final=final), final=final)

    def load_progress(self, raw: bytes) -> Progress[Any]:
        """The inverse of `wire.encode(progress)`."""
        return cast(Progress[Any], wire.decode(raw, cast(Any, Progress)[self.method.state_type]))

    def load_result(self, raw: bytes) -> object:
        """The inverse of `wire.encode(result)`."""
        return wire.decode(raw, self.method.result_type)

    def _would_overrun(self, progress: Progress[Any], plan: Plan) -> bool:
        """Plans are rough, so this one is corrected by how long the earlier ones really took."""
        if not ((limit := self.max_time) and progress.round and plan.seconds):
            return False
        # With the plan itself in the ratio, a stall in the first brief rounds counts for little.
        pace = (progress.seconds + plan.seconds) / (progress.planned + plan.seconds)
        overrun = progress.seconds + pace * plan.seconds - limit
        return overrun > max(LEEWAY_SECONDS, LEEWAY_SHARE * limit)


def slices(units: int, parts: int) -> list[range]:
    """Cut a round into at most this many batches of nearly equal size."""
    parts = max(1, min(parts, units))
    return [range(*ends) for ends in pairwise(units * i // parts for i in range(parts + 1))]


def one_blas_thread() -> AbstractContextManager[object]:
    """Hold BLAS to one thread, since the number of threads changes its rounding."""
    return cast(AbstractContextManager[object], _libraries().limit(limits=1, user_api="blas"))


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which is found only once loaded.

    return ThreadpoolController()
