"""How jobs enter the queue and leave it."""

from collections.abc import Sequence

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from lexfit.schemas import JobState
from lexfit_services.experiments.advancing import Verdict, job_ended
from lexfit_services.storage.columns import Clock, new_id
from lexfit_services.storage.rows import Batch, BatchKind, BatchState, Job, Submission


def enqueue(session: Session, jobs: Sequence[Job]) -> None:
    """Add new jobs as one submission: together they get the share of workers that one job would."""
    submission = Submission(id=new_id(), open_jobs=len(jobs))
    for job in jobs:
        job.submission_id, job.standalone = submission.id, True
    session.add_all([submission, *jobs])
    session.flush()
    session.execute(insert(Batch), [batch_of(job, BatchKind.ADVANCE) for job in jobs])


def batch_of(job: Job, kind: BatchKind, units: range = range(0)) -> dict[str, object]:
    """The values of a new batch in the job's current round."""
    return {
        "job_id": job.id,
        "submission_id": job.submission_id,
        "round": job.round,
        "kind": kind,
        "first_unit": units.start,
        "units": len(units),
    }


def end_job(
    session: Session,
    job: Job,
    state: JobState,
    error: str | None = None,
    verdict: Verdict | None = None,
) -> None:
    """End a job that the caller has locked. Workers that hold its batches lose their leases."""
    job.state, job.error, job.finished_at = state, error, Clock()
    unmerged = (Batch.state != BatchState.DONE) | Batch.result.is_not(None)
    session.execute(delete(Batch).where(Batch.job_id == job.id, Batch.round == job.round, unmerged))
    job_ended(session, job, verdict)  # It may add jobs to the submission.
    mine = Submission.id == job.submission_id
    session.execute(update(Submission).where(mine).values(open_jobs=Submission.open_jobs - 1))
    session.execute(delete(Submission).where(mine, Submission.open_jobs == 0))


def count_ready(session: Session, most: int | None = None) -> int:
    """How many batches wait for a worker, counting no further than `most`."""
    ready = select(Batch.id).where(Batch.state == BatchState.READY).limit(most).subquery()
    return session.execute(select(func.count()).select_from(ready)).scalar_one()
