"""The round protocol: what a search method implements, and what every driver relies on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from lexfit.data import Data
from lexfit.formula.tree import Node


class MethodSettings(BaseModel):
    """A method's validated settings. Each field that sizes memory or time has an upper bound."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def memory(self, rows: int, inputs: int) -> tuple[int, str]:
        """The most bytes that a worker may need beyond the table, and which settings ask most.

        It is for settings whose product with a table's shape can outgrow a machine.
        """
        return 0, ""


@dataclass(frozen=True)
class Plan:
    """The next round. Its units are numbered from 0, and none reads another's result."""

    units: int  # 0 when the method has nothing left to do
    seconds: float = 0.0  # a rough cost on one core, which only tells drivers how to slice
    stage: str = ""


@dataclass(frozen=True)
class Point:
    """One point of the convergence curve."""

    stage: str
    work: int  # done since the search began
    rmse: float  # of the best formula so far, on the rows searched, in the target's units
    size: int


@dataclass(frozen=True, kw_only=True)
class MethodState:
    """What every method's state holds. The rest is dataclasses, lists, scalars and arrays."""

    work: int = 0  # done so far, in the method's own unit
    points: tuple[Point, ...] = ()  # what the last round alone added to the curve


@dataclass(frozen=True)
class Block:
    """A member of one of the method's archives."""

    archive: str
    tree: Node
    rmse: float


@dataclass(frozen=True)
class Findings:
    """What a method has found so far, in the user's units."""

    best: Node  # the formula that it recommends
    reason: str  # why that one, as a sentence for the user
    others: Sequence[Node] = ()  # candidates for the front
    blocks: Sequence[Block] = ()
    series: dict[str, list[float]] = field(default_factory=dict)  # curves by step, by name
    traits: dict[str, str | int | float] = field(default_factory=dict)  # facts about the run
    # Whether the constants were fitted on only some of the rows that the method was given.
    # A final report then refits them on every row, even if none was withheld.
    is_sampled: bool = False
    is_exact: bool = False  # whether the reason says so. The report holds it to every row.


SettingsT = TypeVar("SettingsT", bound=MethodSettings)
StateT = TypeVar("StateT", bound=MethodState)
ResultT = TypeVar("ResultT")


class Method(ABC, Generic[SettingsT, StateT, ResultT]):
    """A search as pure functions of plain state.

    An instance may be made anew between any two calls, in any process, and `run` may be called
    from several threads at once. It may keep caches, but no result may depend on them. A method
    never sees the budget, so a run with more budget repeats a run with less and then goes on.
    """

    state_type: ClassVar[type[MethodState]]
    result_type: ClassVar[type]

    def __init__(self, data: Data, settings: SettingsT, seed: int) -> None:
        self.data = data
        self.settings = settings
        self.seed = seed

    @property
    @abstractmethod
    def default_work(self) -> int:
        """The budget of a search that is given none."""

    @classmethod
    @abstractmethod
    def compile(cls) -> None:
        """Compile or load every kernel, so that no round pays for it."""

    @abstractmethod
    def start(self) -> StateT:
        """The state before the first round."""

    @abstractmethod
    def plan(self, state: StateT) -> Plan:
        """Describe the next round. Budgets are checked between rounds, so keep it brief."""

    @abstractmethod
    def run(self, state: StateT, units: range) -> ResultT:
        """Run one batch: a slice of the round. Each unit draws from its own random stream."""

    @abstractmethod
    def merge(self, state: StateT, results: Sequence[ResultT]) -> StateT:
        """End the round. Results come in unit order, and how it was sliced makes no difference."""

    @abstractmethod
    def findings(self, state: StateT, *, final: bool) -> Findings:
        """Report on any state, even the first. Only a final report may do slow finishing work."""
