"""What the service takes and returns. A number that is not finite is None, and null in JSON."""

import math
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Generic, Literal, TypeVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, StrictInt

from lexfit.evidence.verdicts import Behaviour as Behaviour
from lexfit.search.methods import DEFAULT_METHOD, METHODS

ItemT = TypeVar("ItemT")

LONGEST_NAME = 255  # of a data set, a configuration or an experiment

# A list's check stops at its first fault: a million faults would take gigabytes to describe.
Texts = Annotated[list[str], Field(fail_fast=True)]
Columns = Annotated[
    dict[
        str,
        Annotated[list[StrictInt | StrictFloat | StrictBool | str | None], Field(fail_fast=True)],
    ],
    Field(description="Each column's values, by name.", examples=[{"x": [1, 2], "y": [1, 4]}]),
]


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Response(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Error(_Response):
    """The body of every response that is not a success."""

    field: str = Field(
        description="What was at fault, such as `target`, `job_id` or `settings.preset`."
    )
    cause: str


class Page(_Response, Generic[ItemT]):
    items: list[ItemT]
    next: UUID | int | None = Field(
        description="Pass it as `after` for the next page. It is null on the last page."
    )


class FileOptions(_Request):
    """What a file alone may leave open."""

    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark, which settles numbers such as 1,234."
    )
    sheet: str | None = Field(default=None, description="The sheet to read, of a workbook.")


class DatasetRequest(_Request):
    name: str = "table"
    columns: Columns


class Column(_Response):
    """How a column was read."""

    name: str
    kind: str
    unit: str | None
    missing: int
    minimum: float | None
    maximum: float | None
    examples: list[str] = Field(description="The first few values of a text or date column.")
    fault: str | None = Field(description="Why it cannot be used, if it cannot.")


class Dataset(_Response):
    id: UUID
    name: str
    digest: str = Field(description="A hash of the table's content.")
    rows: int
    columns: list[Column]
    notes: list[str] = Field(description="How the file was read.")
    created_at: datetime


class JobOptions(_Request):
    """What to fit, and how."""

    target: str = Field(description="The column that the formula predicts.")
    inputs: Texts | None = Field(
        default=None, description="The columns that it may use. By default, all the others."
    )
    exclude: Texts = Field(default=[], description="Columns that it may not use.")
    weights: str | None = Field(default=None, description="A column of row weights.")
    error_bars: str | None = Field(
        default=None, description="A column of the target's standard deviations."
    )
    holdout: float | None = Field(
        default=None,
        description="The share of rows that is kept from the search, to score it. By default a "
        "fifth, but none from a small table, under a paper's preset or with a typed formula.",
    )
    formulas: Texts = Field(
        default=[],
        description="Formulas to fit and set on the front, such as `a + b*x**c`. "
        "With `max_work` 0, there is no search beside them.",
    )
    method: str = Field(DEFAULT_METHOD, json_schema_extra={"enum": [*METHODS]})
    seed: int = 0
    max_time: float | None = Field(
        default=None, description="Seconds of search. It replaces the default work budget."
    )
    max_work: int | None = Field(
        default=None,
        description="In the method's own unit. A job's `progress.work` replays that job.",
    )
    settings: dict[str, Any] = Field(default={}, description="The method's settings.")


class JobRequest(JobOptions):
    dataset_id: UUID


class Budget(_Request):
    """A job's new total. With neither, one that was stopped goes on to the end of its own."""

    max_work: int | None = None
    max_time: float | None = None


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def is_final(self) -> bool:
        return self not in (JobState.QUEUED, JobState.RUNNING)


class JobProgress(_Response):
    share: float = Field(
        description="How much of the budget is spent, from 0 to 1. It is 1 on success."
    )
    stage: str
    round: int
    work: int
    seconds: float = Field(description="Of search: not queueing, compiling or downtime.")


class Scored(_Response):
    """Weighted errors on all rows, and on the withheld ones from before the refit with them."""

    size: int
    rmse: float | None
    mse: float | None
    mae: float | None
    r2: float | None
    holdout_rmse: float | None = None
    holdout_mae: float | None = None
    holdout_r2: float | None = None


class Constant(_Response):
    name: str
    value: float
    standard_error: float | None = Field(description="It is null if the data do not fix it.")


class Evidence(Scored):
    formula: str = Field(
        description="The predictor itself, in Python's notation and at full precision."
    )
    rounded: str = Field(description="The formula with short constants, for reading only.")
    recommended: bool
    typed: str | None = Field(description="What the user wrote, if the formula is theirs.")
    constants: list[Constant] = Field(description="The fitted numbers, from left to right.")
    reduced_chi_square: float | None = Field(description="It needs error bars or weights.")


class Model(Evidence):
    """A formula on a job's front of accuracy against size."""

    id: UUID
    job_id: UUID
    position: int


class Job(_Response):
    id: UUID
    state: JobState
    dataset_id: UUID
    target: str
    inputs: list[str] = Field(description="The names that its formulas may use.")
    method: str
    seed: int
    max_time: float | None
    max_work: int | None
    settings: dict[str, Any] = Field(description="Every setting, with the defaults filled in.")
    holdout: float | None = Field(description="As it was asked for.")
    holdout_rows: int = Field(description="How many rows are kept from the search.")
    formulas: list[str] = Field(description="Those that were typed.")
    notes: list[str] = Field(description="Which rows and columns were left out, and why.")
    progress: JobProgress
    best: Model | None = Field(description="The recommended model so far.")
    reason: str | None = Field(description="Why that model is recommended.")
    baseline: Scored | None = Field(description="A linear fit on every input, to compare with.")
    traits: dict[str, str | int | float | None] = Field(
        description="The method's facts about the run."
    )
    error: str | None = Field(description="Why the job failed.")
    version: str = Field(description="Of Lexfit, when the job was submitted.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class ArchiveMember(_Response):
    position: int
    archive: str
    formula: str
    size: int
    rmse: float | None


class Metric(_Response):
    """A point of the convergence curve: the best formula after this much work."""

    position: int
    stage: str
    work: int
    seconds: float
    rmse: float | None
    size: int


class Series(_Response):
    """One of the method's own curves, with a value for each step."""

    position: int
    name: str
    points: list[float | None]


class PredictionRequest(_Request):
    """The rows to predict: either columns or a stored data set. Columns are matched by name."""

    columns: Columns | None = None
    dataset_id: UUID | None = None
    interval: float | None = Field(
        default=None, description="The probability, such as 0.95, of prediction intervals to add."
    )


class Prediction(_Response):
    predictions: list[float | None]
    undefined: int = Field(
        description="How many are null: an input is missing, or outside the formula's domain."
    )
    outside: list[bool] = Field(description="Whether an input has left its training range.")
    lower: list[float | None] | None = None
    upper: list[float | None] | None = None


class Health(_Response):
    healthy: bool
    database: bool
    broker: bool
    sweeper: bool
    last_sweep: datetime | None = None
    workers: int = Field(default=0, description="How many are alive.")
    ready_batches: int = Field(default=0, description="How many wait for a worker.")
