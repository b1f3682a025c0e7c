"""What an experiment is asked to do."""

from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from lexfit.schemas import LONGEST_NAME, Texts
from lexfit.search.methods import DEFAULT_METHOD, METHODS

MOST_DATASETS = 2000
MOST_CONFIGS = 100
MOST_SEEDS = 10**6
MOST_CANDIDATES = 64
MOST_TAGS = 20  # different ones in an experiment, since each is summarised by itself

Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
Seed = Annotated[int, Field(ge=0, lt=2**53)]
SuiteName = Literal["nguyen", "nguyen-solvable"]


class _Design(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Protocol(_Design):
    """How each run's rows are made from its data set and seed. The defaults are SRBench's."""

    test_share: float = Field(
        default=0.25, ge=0, lt=1, description="The share of rows that is kept for testing."
    )
    max_train_rows: int = Field(
        default=10_000, ge=2, lt=2**53, description="Training rows beyond these are not used."
    )
    noise: float = Field(
        default=0.0,
        ge=0,
        le=100,
        description="The deviation of Gaussian noise on the training target, as a share of that"
        " target's root mean square.",
    )
    folds: int = Field(
        default=5, ge=2, le=10, description="Of the cross-validation that compares candidates."
    )
    halving_factor: int = Field(
        default=3,
        ge=2,
        le=10,
        description="A rung keeps one in this many candidates, and has this many times the rows.",
    )


class Problem(_Design):
    """A stored data set, and what to find in it."""

    dataset_id: UUID
    name: Name | None = Field(default=None, description="By default, the data set's.")
    target: str | None = Field(default=None, description="By default, the experiment's.")
    inputs: Texts | None = None
    exclude: Texts = []
    weights: str | None = None
    error_bars: str | None = None
    truth: str | None = Field(
        default=None,
        max_length=2000,
        description="The true formula, in Python's notation. It gives a recovery rate, and the"
        " search never sees it.",
    )
    tags: list[Name] = Field(
        default=[], max_length=MOST_TAGS, description="The groups that it is summarised in."
    )
    test_dataset_id: UUID | None = Field(
        default=None, description="Rows to test on, in place of a share of the data set's own."
    )


class Config(_Design):
    """One of the contenders."""

    name: Name | None = Field(default=None, description="By default, its method and settings.")
    method: str = Field(default=DEFAULT_METHOD, json_schema_extra={"enum": [*METHODS]})
    settings: dict[str, Any] = {}
    max_time: float | None = None
    max_work: int | None = None
    holdout: float | None = Field(
        default=None, description="As for any job. It is taken from the run's training rows."
    )
    candidates: list[dict[str, Any]] = Field(
        default=[],
        max_length=MOST_CANDIDATES,
        description="Changes to the settings. Each run chooses one of them by successive halving"
        " with cross-validation on its training rows, and is then fitted with it.",
    )


class ExperimentRequest(_Design):
    """Every data set is run with every configuration and every seed."""

    name: Name | None = None
    suite: SuiteName | None = Field(
        default=None,
        description="Built-in data sets, and the defaults of configs, seeds and protocol.",
    )
    dataset_ids: list[UUID] = Field(default=[], max_length=MOST_DATASETS)
    datasets: list[Problem] = Field(
        default=[],
        max_length=MOST_DATASETS,
        fail_fast=True,
        description="Data sets that need more than an id, such as tags or a true formula.",
    )
    target: str | None = None
    configs: list[Config] = Field(
        default=[Config()], min_length=1, max_length=MOST_CONFIGS, fail_fast=True
    )
    seeds: list[Seed] = Field(
        default=[*range(10)], min_length=1, max_length=MOST_SEEDS, fail_fast=True
    )
    protocol: Protocol = Protocol()
