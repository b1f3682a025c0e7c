"""The database's tables. docs/database.md describes them for people who write SQL."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar
from uuid import UUID

from sqlalchemy import JSON, BigInteger, Enum, ForeignKey, Index, MetaData, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from lexfit.schemas import JobState
from lexfit_services.storage.columns import Clock, Moment, Number, Words, new_id
from lexfit_services.version import VERSION

Id = Annotated[UUID, mapped_column(primary_key=True, insert_default=new_id)]
Position = Annotated[int, mapped_column(primary_key=True, autoincrement=False)]
Created = Annotated[datetime, mapped_column(insert_default=Clock())]
_JOB = "jobs.id"
OfJob = Annotated[UUID, mapped_column(ForeignKey(_JOB, ondelete="CASCADE"), primary_key=True)]


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        int: BigInteger,
        float: Number,
        str: Words,
        datetime: Moment,
        # Not JSONB, which reorders keys and loses -0.0.
        list[Any]: JSON,
        dict[str, Any]: JSON(none_as_null=True),
        StrEnum: Enum(
            StrEnum, native_enum=False, length=16, values_callable=lambda kind: [*map(str, kind)]
        ),
    }


class Content(Row):
    """A table's bytes, stored once however often it is uploaded."""

    __tablename__ = "contents"

    digest: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int]
    preview: Mapped[bytes | None] = mapped_column(deferred=True)  # a large table's sample, to plot


class Chunk(Row):
    __tablename__ = "chunks"

    digest: Mapped[str] = mapped_column(
        ForeignKey(Content.digest, ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[Position]
    content: Mapped[bytes]


class Dataset(Row):
    __tablename__ = "datasets"

    id: Mapped[Id]
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(ForeignKey(Content.digest), index=True)
    rows: Mapped[int]
    columns: Mapped[list[Any]]
    notes: Mapped[list[Any]]
    created_at: Mapped[Created]


class Job(Row):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "state", "id"),
        Index(None, "dataset_id", "id"),
        Index(None, "standalone", "id"),
        Index(None, "standalone", "state", "id"),
        Index(None, "standalone", "dataset_id", "id"),
    )

    id: Mapped[Id]
    submission_id: Mapped[UUID]
    standalone: Mapped[bool] = mapped_column(default=False)  # part of no experiment
    state: Mapped[JobState] = mapped_column(default=JobState.QUEUED)
    dataset_id: Mapped[UUID] = mapped_column(ForeignKey(Dataset.id))
    target: Mapped[str]
    selection: Mapped[dict[str, Any]]  # the arguments of `lexfit.tables.select`
    inputs: Mapped[list[Any]]  # each `Input` that it gave, with its range
    notes: Mapped[list[Any]]
    method: Mapped[str]
    seed: Mapped[int]
    max_time: Mapped[float | None]
    max_work: Mapped[int | None]
    settings: Mapped[dict[str, Any]]
    holdout: Mapped[float | None]
    holdout_rows: Mapped[int] = mapped_column(default=0)
    formulas: Mapped[list[Any]] = mapped_column(default=list)
    version: Mapped[str]
    share: Mapped[float] = mapped_column(default=0.0)
    stage: Mapped[str] = mapped_column(default="")
    round: Mapped[int] = mapped_column(default=0)
    work: Mapped[int] = mapped_column(default=0)
    seconds: Mapped[float] = mapped_column(default=0.0)
    open_batches: Mapped[int] = mapped_column(default=0)  # of the round that has fanned out
    reason: Mapped[str | None]
    baseline: Mapped[dict[str, Any] | None]
    error: Mapped[str | None]
    created_at: Mapped[Created]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    best: Mapped["Model | None"] = relationship(
        primaryjoin="and_(Job.id == Model.job_id, Model.recommended)", viewonly=True
    )
    traits: Mapped[list["Trait"]] = relationship(order_by="Trait.name", viewonly=True)


class Model(Row):
    __tablename__ = "models"
    __table_args__ = (UniqueConstraint("job_id", "position"),)

    id: Mapped[Id]
    job_id: Mapped[UUID] = mapped_column(ForeignKey(_JOB, ondelete="CASCADE"))
    position: Mapped[int]
    formula: Mapped[str]
    rounded: Mapped[str]
    tokens: Mapped[list[Any]]
    size: Mapped[int]
    rmse: Mapped[float | None]
    mse: Mapped[float | None]
    mae: Mapped[float | None]
    r2: Mapped[float | None]
    holdout_rmse: Mapped[float | None]
    holdout_mae: Mapped[float | None]
    holdout_r2: Mapped[float | None]
    reduced_chi_square: Mapped[float | None]
    constants: Mapped[list[Any]]
    covariance: Mapped[dict[str, Any] | None]
    typed: Mapped[str | None]
    recommended: Mapped[bool]


class ArchiveMember(Row):
    __tablename__ = "archive_members"

    job_id: Mapped[OfJob]
    position: Mapped[Position]
    archive: Mapped[str]
    formula: Mapped[str]
    size: Mapped[int]
    rmse: Mapped[float | None]


class Metric(Row):
    __tablename__ = "metrics"

    job_id: Mapped[OfJob]
    position: Mapped[Position]
    stage: Mapped[str]
    work: Mapped[int]
    seconds: Mapped[float]
    rmse: Mapped[float | None]
    size: Mapped[int]


class Series(Row):
    __tablename__ = "series"

    job_id: Mapped[OfJob]
    position: Mapped[Position]
    name: Mapped[str]
    points: Mapped[list[Any]]


class Trait(Row):
    __tablename__ = "traits"

    job_id: Mapped[OfJob]
    name: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str | None]
    number: Mapped[float | None]

    @property
    def value(self) -> str | float | None:
        if self.number is None:
            return self.text
        return int(self.number) if self.number.is_integer() else self.number


class Checkpoint(Row):
    """Where a search stands, between two rounds."""

    __tablename__ = "checkpoints"

    job_id: Mapped[OfJob]
    progress: Mapped[bytes]
    points: Mapped[int]  # how many metrics the job has
    report_due: Mapped[float]  # in seconds of search


class Submission(Row):
    """Jobs that were submitted together, and share one place in the queue until all have ended."""

    __tablename__ = "submissions"
    __table_args__ = (Index(None, "served_at", "id"),)

    id: Mapped[Id]
    version: Mapped[str] = mapped_column(default=VERSION)  # of the workers that may serve it
    open_jobs: Mapped[int]
    served_at: Mapped[datetime] = mapped_column(default=datetime(1970, 1, 1))


class BatchKind(StrEnum):
    ADVANCE = "advance"  # carry on from the checkpoint
    RUN = "run"  # run a slice of a round that has fanned out
    MERGE = "merge"  # merge that round's results, and carry on


class BatchState(StrEnum):
    READY = "ready"
    LEASED = "leased"
    DONE = "done"


class Batch(Row):
    __tablename__ = "batches"
    __table_args__ = (
        UniqueConstraint("job_id", "round", "kind", "first_unit"),
        Index(None, "state", "submission_id", "job_id", "id"),
    )

    id: Mapped[Id]
    job_id: Mapped[UUID] = mapped_column(ForeignKey(_JOB, ondelete="CASCADE"))
    submission_id: Mapped[UUID]
    round: Mapped[int]
    kind: Mapped[BatchKind]
    first_unit: Mapped[int] = mapped_column(default=0)
    units: Mapped[int] = mapped_column(default=0)
    state: Mapped[BatchState] = mapped_column(default=BatchState.READY)
    attempt: Mapped[int] = mapped_column(default=0)  # only the latest may write
    deaths: Mapped[int] = mapped_column(default=0)  # of workers that held it
    worker: Mapped[str | None]
    leased_until: Mapped[datetime | None]
    finished_at: Mapped[datetime | None] = mapped_column(index=True)
    seconds: Mapped[float | None]
    result: Mapped[bytes | None]  # until its round is merged


class Worker(Row):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    version: Mapped[str]
    alive_until: Mapped[datetime]


class Sweep(Row):
    """One row, by which the processes that sweep take turns."""

    __tablename__ = "sweeps"

    id: Mapped[Position]
    started_at: Mapped[datetime | None]
    succeeded_at: Mapped[datetime | None]
