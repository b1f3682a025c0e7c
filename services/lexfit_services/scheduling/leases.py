"""A worker's hold on a batch. It lapses unless it is renewed, and only its holder may write."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Row,
    Select,
    Update,
    bindparam,
    func,
    insert,
    select,
    true,
    update,
)

from lexfit.schemas import JobState
from lexfit_services.scheduling.queue import IS_LEASED, IS_READY, batch_of, end_job
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Batch, BatchKind, BatchState, Job, Submission
from lexfit_services.version import VERSION

# With `Lease.key` it matches the batch, as long as that is still its lease.
IS_HELD = (Batch.id == bindparam("batch")) & (Batch.attempt == bindparam("held")) & IS_LEASED
UNTIL = Clock(bindparam("lease_seconds", type_=Double))
LEASE_COLUMNS = (
    *(Batch.id, Batch.attempt, Batch.worker, Batch.job_id, Batch.submission_id),
    *(Batch.round, Batch.kind, Batch.first_unit, Batch.units),
)

_IN_TURN = (
    select(Submission.id)
    .where(Submission.version == VERSION)
    .order_by(Submission.served_at, Submission.id)
)
_NEW = insert(Batch).values(leased_until=UNTIL).returning(*LEASE_COLUMNS)
_RENEW = update(Batch).where(IS_HELD).values(leased_until=UNTIL)
_HAND_BACK = update(Batch).where(IS_HELD).values(state=BatchState.READY)
_FINISH = update(Batch).where(IS_HELD).values(state=BatchState.DONE, finished_at=Clock())


class LeaseLost(Exception):
    """The job has ended, or the batch has gone to another worker."""


@dataclass(frozen=True)
class Lease:
    batch_id: UUID
    attempt: int
    worker: str
    job_id: UUID
    submission_id: UUID
    round: int
    kind: BatchKind
    units: range

    @classmethod
    def on(cls, batch: Row[*tuple[Any, ...]]) -> Self:
        """From a row of `LEASE_COLUMNS`."""
        units = range(batch.first_unit, batch.first_unit + batch.units)
        ids = batch.job_id, batch.submission_id
        return cls(batch.id, batch.attempt, batch.worker, *ids, batch.round, batch.kind, units)

    @property
    def key(self) -> dict[str, object]:
        return {"batch": self.batch_id, "held": self.attempt}


def lease_next(
    service: Service, connection: Connection, last: Lease, round_: int, kind: BatchKind
) -> Lease:
    """Add the job's next batch, already leased to the worker that has the job in memory."""
    terms = {"state": BatchState.LEASED, "worker": last.worker, "attempt": 1} | _term(service)
    batch = batch_of(last.job_id, last.submission_id, round_, kind)
    return Lease.on(connection.execute(_NEW, batch | terms).one())


def renew(service: Service, lease: Lease) -> None:
    with service.database.at_once() as connection:
        connection.execute(_RENEW, lease.key | _term(service))


def _term(service: Service) -> dict[str, object]:
    return {"lease_seconds": service.settings.lease_seconds}


def hand_back(database: Database, lease: Lease) -> None:
    """Make the batch ready again, at no cost to its attempts."""
    with database.at_once() as connection:
        connection.execute(_HAND_BACK, lease.key)


def finish(connection: Connection, lease: Lease, **values: object) -> None:
    """Mark the batch of a locked job as done, or raise LeaseLost to undo the transaction."""
    if not connection.execute(_FINISH, lease.key | values).rowcount:
        raise LeaseLost


def fail(database: Database, lease: Lease, reason: str) -> None:
    """Fail the batch's job, which keeps its models. It may raise LeaseLost."""
    with database.begin() as session:
        if (job := session.get(Job, lease.job_id, with_for_update=True)) is None:
            raise LeaseLost
        finish(session.connection(), lease)
        end_job(session, job, JobState.FAILED, reason)


def claim(service: Service, worker: str, job_id: UUID | None = None) -> Lease | None:
    """Lease a ready batch of the submission served least recently, or of this one job.

    Within a submission the oldest job goes first, so that its jobs finish rather than all start.
    """
    terms = {"claimant": worker, "lease_seconds": service.settings.lease_seconds, "only": job_id}
    with service.database.at_once() as connection:
        if not service.database.is_embedded:
            batch = connection.execute(_on_postgresql(bool(job_id)), terms).first()
        elif batch := connection.execute(_on_sqlite(bool(job_id)), terms).first():
            connection.execute(_SERVING, {"submission": batch.submission_id})
            connection.execute(_STARTING, {"job": batch.job_id})
    return Lease.on(batch) if batch else None


@cache
def _on_postgresql(one_job: bool) -> Select[Any]:
    """One statement, which locks only the batch that it takes and does not wait for the disk.

    If a crash undoes it, two workers may run the batch, and still only the first may finish it.
    """
    submissions = _IN_TURN.subquery()
    oldest = _oldest(submissions.c.id, one_job).with_for_update(skip_locked=True).lateral()
    leased = _leasing(select(oldest.c.id).join_from(submissions, oldest, true())).cte()
    serving = _serving(select(leased.c.submission_id).scalar_subquery())
    starting = _starting(select(leased.c.job_id).scalar_subquery())
    unflushed = func.set_config("synchronous_commit", "off", true())
    return select(leased, unflushed).add_cte(serving.cte(), starting.cte())


@cache
def _on_sqlite(one_job: bool) -> Update:
    oldest = _oldest(Submission.id, one_job).correlate(Submission).scalar_subquery()
    return _leasing(_IN_TURN.with_only_columns(oldest).where(oldest.is_not(None)))


def _oldest(submission: Any, one_job: bool) -> Select[Any]:
    ready = select(Batch.id).where(IS_READY, Batch.submission_id == submission)
    if one_job:
        ready = ready.where(Batch.job_id == bindparam("only"))
    return ready.order_by(Batch.job_id, Batch.id).limit(1)


def _leasing(candidates: Select[Any]) -> Update:
    first = Batch.id == candidates.limit(1).correlate(None).scalar_subquery()
    holder = {"state": BatchState.LEASED, "worker": bindparam("claimant"), "leased_until": UNTIL}
    leasing = update(Batch).where(first).values(**holder, attempt=Batch.attempt + 1)
    return leasing.returning(*LEASE_COLUMNS)


def _serving(submission: ColumnElement[Any]) -> Update:
    return _unless_locked(Submission, Submission.id == submission).values(served_at=Clock())


def _starting(job: ColumnElement[Any]) -> Update:
    queued = _unless_locked(Job, (Job.id == job) & (Job.state == JobState.QUEUED))
    return queued.values(state=JobState.RUNNING, started_at=func.coalesce(Job.started_at, Clock()))


def _unless_locked(table: type[Job | Submission], wanted: ColumnElement[bool]) -> Update:
    """Whoever has the lock is serving the submission too, or is ending the job."""
    free = select(table.id).where(wanted).with_for_update(skip_locked=True, key_share=True)
    return update(table).where(table.id == free.correlate(None).scalar_subquery())


_SERVING, _STARTING = _serving(bindparam("submission")), _starting(bindparam("job"))
