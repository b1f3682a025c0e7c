"""The tables of experiments. docs/experiments.md describes them for people who write SQL."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from sqlalchemy import ForeignKey, ForeignKeyConstraint, Index
from sqlalchemy.orm import Mapped, mapped_column

from lexfit.schemas import JobState
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.rows import Created, Dataset, Id, OfJob, Position, Row

_EXPERIMENT = "experiments.id"
OfExperiment = Annotated[
    UUID, mapped_column(ForeignKey(_EXPERIMENT, ondelete="CASCADE"), primary_key=True)
]
Count = Annotated[int, mapped_column(insert_default=0)]


class Experiment(Row):
    """Its counts are kept here, so that showing it costs the same however many runs it has."""

    __tablename__ = "experiments"

    id: Mapped[Id]  # also the id of its jobs' submission
    name: Mapped[str]
    protocol: Mapped[dict[str, Any]]
    runs: Mapped[int]
    waiting: Mapped[int]  # runs that have no job yet
    succeeded: Mapped[Count]
    failed: Mapped[Count]
    cancelled: Mapped[Count]
    open_jobs: Mapped[Count]
    created_at: Mapped[Created]
    queued_at: Mapped[Created]  # or when it last came back to the queue
    finished_at: Mapped[datetime | None]

    @property
    def unfinished(self) -> int:
        return self.runs - self.succeeded - self.failed - self.cancelled

    def count(self, state: JobState, runs: int = 1) -> None:
        """Record that runs have ended in this state."""
        setattr(self, state.value, getattr(self, state.value) + runs)
        if runs and not self.unfinished:
            self.finished_at = Clock()


class Problem(Row):
    __tablename__ = "experiment_datasets"

    experiment_id: Mapped[OfExperiment]
    position: Mapped[Position]
    name: Mapped[str]
    dataset_id: Mapped[UUID] = mapped_column(ForeignKey(Dataset.id), index=True)
    test_dataset_id: Mapped[UUID | None] = mapped_column(ForeignKey(Dataset.id), index=True)
    truth: Mapped[str | None]
    train_rows: Mapped[int]
    request: Mapped[dict[str, Any]]  # its `design.Problem`, with name and target filled in
    job: Mapped[dict[str, Any]]  # the values that its jobs share


class Tag(Row):
    __tablename__ = "experiment_tags"

    experiment_id: Mapped[OfExperiment]
    tag: Mapped[str] = mapped_column(primary_key=True)
    dataset: Mapped[Position]


class Config(Row):
    __tablename__ = "experiment_configs"

    experiment_id: Mapped[OfExperiment]
    position: Mapped[Position]
    name: Mapped[str]
    method: Mapped[str]
    candidates: Mapped[list[Any]]  # each one's `Spec`, but for the seed


class Run(Row):
    """Runs are numbered by data set, then seed, then configuration."""

    __tablename__ = "runs"
    __table_args__ = (
        *(
            Index(None, "experiment_id", column, "number")
            for column in ("state", "dataset", "score", "size", "seconds")
        ),
        Index(None, "experiment_id", "finished_at"),
    )

    experiment_id: Mapped[OfExperiment]
    number: Mapped[Position]
    dataset: Mapped[int]  # a position, like config
    config: Mapped[int]
    seed: Mapped[int]
    state: Mapped[JobState] = mapped_column(insert_default=JobState.QUEUED)  # until it has ended
    attempts: Mapped[Count]
    open_jobs: Mapped[Count]
    candidate: Mapped[int | None]
    job_id: Mapped[UUID | None]
    score: Mapped[float | None]
    train_r2: Mapped[float | None]
    train_rmse: Mapped[float | None]
    test_r2: Mapped[float | None]
    test_rmse: Mapped[float | None]
    recovered: Mapped[bool | None]
    size: Mapped[int | None]
    boosting_stages: Mapped[int | None]
    seconds: Mapped[float | None]
    work: Mapped[int | None]
    finished_at: Mapped[datetime | None]
    versions: Mapped[str | None]
    error: Mapped[str | None]
    form: Mapped[str | None]
    formula: Mapped[str | None]


class Trial(Row):
    """What a job is to its run: a fold on a rung of successive halving, or else its final fit."""

    __tablename__ = "trials"
    __table_args__ = (
        ForeignKeyConstraint(
            ["experiment_id", "run"], [Run.experiment_id, Run.number], ondelete="CASCADE"
        ),
        Index(None, "experiment_id", "run"),
    )

    job_id: Mapped[OfJob]
    experiment_id: Mapped[UUID]
    run: Mapped[int]
    attempt: Mapped[int]
    candidate: Mapped[int]
    rung: Mapped[int | None]
    fold: Mapped[int | None]
    ended: Mapped[JobState | None]
    score: Mapped[float | None]
    seconds: Mapped[float | None]
