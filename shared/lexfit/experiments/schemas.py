"""What the service says of an experiment. A number that is not finite is None."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from lexfit.experiments.design import Problem, Protocol
from lexfit.schemas import JobState

Order = Literal["number", "score", "size", "seconds"]
Facet = Literal["dataset", "config", "seed", "tag", "state"]

_SCORE = "R² on the test rows, or on the training rows where there are none."


class _Response(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Counts(_Response):
    """How many runs there are, and how many have ended in each way."""

    runs: int
    succeeded: int
    failed: int
    cancelled: int

    @property
    def ended(self) -> int:
        return self.succeeded + self.failed + self.cancelled


class Progress(Counts):
    running: int
    share: float = Field(description="Of the runs that have ended, from 0 to 1.")
    seconds_left: float | None = Field(description="At the pace of the latest runs, once known.")


class Experiment(_Response):
    id: UUID
    name: str
    state: JobState = Field(
        description="Once every run has ended: cancelled if any was, else failed if any did."
    )
    progress: Progress
    protocol: Protocol
    created_at: datetime
    finished_at: datetime | None


class Run(_Response):
    """One data set, configuration and seed: what came of it, and all that replays it."""

    number: int
    dataset: str
    config: str
    seed: int
    state: JobState
    formula: str | None
    score: float | None = Field(description=_SCORE)
    test_r2: float | None
    test_rmse: float | None
    train_r2: float | None
    train_rmse: float | None
    recovered: bool | None = Field(description="Whether it is the true formula, if one is given.")
    size: int | None
    form: str | None = Field(description="The formula multiplied out and rounded, for counting.")
    boosting_stages: int | None
    seconds: float | None = Field(description="Of search, the choice among candidates included.")
    work: int | None = Field(description="Of its final fit, in the method's own unit.")
    error: str | None
    attempts: int
    method: str
    candidate: int | None = Field(description="Which one was chosen, from 0.")
    settings: dict[str, Any] | None = Field(description="Every setting, once they are chosen.")
    dataset_id: UUID
    digest: str = Field(description="A hash of the data set's content.")
    versions: str | None = Field(description="Of the software and processor that finished it.")
    job_id: UUID | None = Field(description="Of its final fit, once that is queued.")
    finished_at: datetime | None


class RunFilter(BaseModel):
    """Which runs. A run must meet every condition that is given."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    dataset: str | None = None
    config: str | None = None
    tag: str | None = None
    seed: int | None = Field(default=None, ge=0, lt=2**53)
    state: JobState | None = None
    recovered: bool | None = None
    min_score: float | None = None
    max_size: int | None = Field(default=None, ge=0, lt=2**53)


class RunQuery(RunFilter):
    sort: Order = Field(default="number", description="Runs with no such value come last.")
    descending: bool = False


class Aggregate(Counts):
    """The runs that share these values. The figures are of the runs that have them."""

    key: dict[Facet, str | int]
    recovered: int
    mean_score: float | None
    min_score: float | None
    max_score: float | None
    mean_size: float | None
    seconds: float | None = Field(description="In all.")


class Recurrence(_Response):
    """How many seeds gave one formula, to three digits of each constant."""

    dataset: str
    config: str
    form: str
    runs: int
    run: int = Field(description="The number of the first of them.")


class Spread(_Response):
    """Over seeds."""

    median: float | None
    best: float | None


class Cell(Counts):
    """One configuration on one data set. A run that failed counts as the worst possible."""

    dataset: str
    config: str
    score: float | None = Field(description=f"The median. {_SCORE}")
    train_r2: Spread
    train_rmse: Spread
    test_r2: Spread | None
    test_rmse: Spread | None
    recovered: int | None = Field(description="Runs that gave the true formula, if one is given.")
    boosted: tuple[int, int] | None = Field(description="Runs that entered each boosting stage.")
    size: float | None = Field(description="The median.")
    seconds: float | None = Field(description="The median.")
    distinct_formulas: int
    formulas: list[Recurrence] = Field(description="The commonest, and up to four more that recur.")


class Standing(Counts):
    """One configuration over a group of data sets."""

    config: str
    score: float | None = Field(description="The median over data sets of the median over seeds.")
    low: float | None = Field(description="Of its 95% bootstrap interval over data sets.")
    high: float | None
    mean_rank: float | None = Field(description="The best is 1.")
    recovery_rate: float | None
    boosting_rates: tuple[float, float] | None
    size: float | None = Field(description="The median of medians.")
    seconds: float | None = Field(description="The median of medians.")


class Comparison(_Response):
    """Friedman's test that the configurations rank alike, and Nemenyi's test of each pair."""

    datasets: int = Field(description="Those on which every configuration has a result.")
    statistic: float
    p_value: float
    critical_difference: float = Field(description="Between two mean ranks, at the 5% level.")


class Group(_Response):
    tag: str | None = Field(description="Null for the group of all data sets.")
    datasets: int
    standings: list[Standing]
    comparison: Comparison | None = Field(description="It takes two configurations and data sets.")


class Summary(_Response):
    """The statistics of the runs that have succeeded or failed so far."""

    experiment: Experiment
    datasets: list[Problem]
    configs: list[str]
    groups: list[Group] = Field(description="All data sets first, and then each tag's.")
    cells: list[Cell]
    errors: dict[str, int] = Field(description="The commonest reasons for failure, with counts.")
