"""A worker's hold on a batch. It lapses unless it is renewed, and only its holder may write."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from sqlalchemy import ColumnElement, and_, exists, insert, select, update
from sqlalchemy.orm import Session

from lexfit.schemas import JobState
from lexfit_services.scheduling.queue import batch_of, end_job
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Batch, BatchKind, BatchState, Job, Submission

SUBMISSIONS_TRIED = 16  # Other workers may be claiming the last batches of the first few.


class LeaseLost(Exception):
    """The job has ended, or the batch has gone to another worker."""


@dataclass(frozen=True)
class Lease:
    batch_id: UUID
    attempt: int
    worker: str
    job_id: UUID
    round: int
    kind: BatchKind
    units: range

    @classmethod
    def on(cls, batch: Batch) -> Self:
        units = range(batch.first_unit, batch.first_unit + batch.units)
        worker = batch.worker or ""
        return cls(batch.id, batch.attempt, worker, batch.job_id, batch.round, batch.kind, units)

    @property
    def is_held(self) -> ColumnElement[bool]:
        """Matches the batch, as long as this is still its lease."""
        leased = Batch.state == BatchState.LEASED
        return and_(Batch.id == self.batch_id, Batch.attempt == self.attempt, leased)


def claim(service: Service, worker: str, job_id: UUID | None = None) -> Lease | None:
    """Lease a ready batch of the submission served least recently, or of this one job."""
    with service.database.begin() as session:
        for wanted in [Batch.job_id == job_id] if job_id else _in_turn(session):
            # The oldest job first, so that a submission's jobs finish rather than all start.
            oldest = (
                select(Batch.id)
                .where(Batch.state == BatchState.READY, wanted)
                .order_by(Batch.job_id, Batch.id)
                .limit(1)
                .with_for_update(skip_locked=True)
                .correlate(None)
            )
            leasing = update(Batch).where(Batch.id == oldest.scalar_subquery())
            terms = _terms(service, worker) | {"attempt": Batch.attempt + 1}
            if batch := session.scalar(leasing.values(terms).returning(Batch)):
                served = update(Submission).where(Submission.id == batch.submission_id)
                session.execute(served.values(served_at=Clock()))
                return Lease.on(batch)
    return None


def _in_turn(session: Session) -> list[ColumnElement[bool]]:
    waits = exists().where(Batch.state == BatchState.READY, Batch.submission_id == Submission.id)
    in_turn = select(Submission.id).where(waits).order_by(Submission.served_at, Submission.id)
    return [Batch.submission_id == id_ for id_ in session.scalars(in_turn.limit(SUBMISSIONS_TRIED))]


def lease_new(service: Service, session: Session, job: Job, kind: BatchKind, worker: str) -> Lease:
    """Add the job's next batch, already leased to the worker that has the job in memory."""
    values = batch_of(job, kind) | _terms(service, worker) | {"attempt": 1}
    return Lease.on(session.scalars(insert(Batch).values(values).returning(Batch)).one())


def _terms(service: Service, worker: str) -> dict[str, object]:
    until = Clock(service.settings.lease_seconds)
    return {"state": BatchState.LEASED, "worker": worker, "leased_until": until}


def renew(service: Service, lease: Lease) -> None:
    with service.database.begin() as session:
        session.execute(update(Batch).where(lease.is_held).values(_terms(service, lease.worker)))


def hand_back(database: Database, lease: Lease) -> None:
    """Make the batch ready again, at no cost to its attempts."""
    with database.begin() as session:
        session.execute(update(Batch).where(lease.is_held).values(state=BatchState.READY))


@contextmanager
def finishing(database: Database, lease: Lease, **values: object) -> Iterator[tuple[Session, Job]]:
    """The transaction that marks a batch done, with its job locked. It may raise LeaseLost."""
    with database.begin() as session:
        job = session.get(Job, lease.job_id, with_for_update=True)
        done = update(Batch).where(lease.is_held).returning(Batch.id)
        done = done.values(state=BatchState.DONE, finished_at=Clock(), **values)
        if job is None or session.scalar(done) is None:
            raise LeaseLost
        yield session, job


def fail(database: Database, lease: Lease, reason: str) -> None:
    """Fail the batch's job, which keeps its models. It may raise LeaseLost."""
    with finishing(database, lease) as (session, job):
        end_job(session, job, JobState.FAILED, reason)
