"""How jobs enter the queue and leave it."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update
from sqlalchemy.orm import Session

from lexfit.schemas import JobState
from lexfit_services.experiments.advancing import Ending, job_ended
from lexfit_services.storage.columns import Clock, new_id, written
from lexfit_services.storage.rows import Batch, BatchKind, BatchState, Job, Submission

IS_READY = Batch.state == written(BatchState.READY)
IS_LEASED = Batch.state == written(BatchState.LEASED)

_READY = select(Batch.id).where(IS_READY).limit(bindparam("most")).subquery()
_COUNT_READY = select(func.count()).select_from(_READY)
_ONE_JOB_FEWER = (
    update(Submission)
    .where(Submission.id == bindparam("submission"))
    .values(open_jobs=Submission.open_jobs - 1)
    .returning(Submission.open_jobs)
)
_CLOSE_SUBMISSION = delete(Submission).where(Submission.id == bindparam("submission"))


def enqueue(session: Session, jobs: Sequence[Job]) -> None:
    """Queue jobs as one submission: together they get the share of workers that one job would."""
    submission = Submission(id=new_id(), open_jobs=len(jobs))
    for job in jobs:
        job.submission_id, job.standalone = submission.id, True
    session.add_all([submission, *jobs])
    session.flush()
    first = [batch_of(job.id, submission.id, job.round, BatchKind.ADVANCE) for job in jobs]
    session.execute(insert(Batch), first)


def batch_of(
    job_id: UUID, submission_id: UUID, round_: int, kind: BatchKind, units: range = range(0)
) -> dict[str, object]:
    """The values of a new batch."""
    return {
        "id": new_id(),
        "job_id": job_id,
        "submission_id": submission_id,
        "round": round_,
        "kind": kind,
        "first_unit": units.start,
        "units": len(units),
        "state": BatchState.READY,
        "attempt": 0,
        "deaths": 0,
    }


def end_job(session: Session, job: Job, state: JobState, error: str | None = None) -> None:
    """Cut short a job that the caller has locked. Workers with its batches lose their leases."""
    job.state, job.error, job.finished_at = state, error, Clock()
    unmerged = (Batch.state != BatchState.DONE) | Batch.result.is_not(None)
    session.execute(delete(Batch).where(Batch.job_id == job.id, Batch.round == job.round, unmerged))
    ending = Ending(job.id, state, job.work, job.seconds, error)
    leave(session.connection(), job.submission_id, ending)


def leave(connection: Connection, submission_id: UUID, ending: Ending) -> None:
    """Take a job that has ended out of its submission, which goes with its last job."""
    job_ended(connection, ending)  # It may add jobs to the submission.
    submission = {"submission": submission_id}
    if not connection.scalar(_ONE_JOB_FEWER, submission):
        connection.execute(_CLOSE_SUBMISSION, submission)


def count_ready(reader: Session | Connection, most: int = 2**62) -> int:
    """How many batches wait for a worker, counting no further than `most`."""
    return reader.execute(_COUNT_READY, {"most": most}).scalar_one()
