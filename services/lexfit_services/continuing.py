"""Carrying on with a job that has ended."""

import logging
from uuid import UUID

from sqlalchemy import delete

from lexfit import schemas
from lexfit.errors import InputError
from lexfit.schemas import JobState
from lexfit.search.spec import Spec, share_spent
from lexfit_services.errors import Conflict
from lexfit_services.jobs import get_job
from lexfit_services.queries import find
from lexfit_services.scheduling.queue import enqueue
from lexfit_services.service import Service
from lexfit_services.storage.rows import Batch, Job

Budget = tuple[int | None, float | None]  # max_work and max_time

log = logging.getLogger("lexfit.service")


def continue_job(
    service: Service, job_id: UUID, max_work: int | None = None, max_time: float | None = None
) -> schemas.Job:
    """Queue a job again from its last round, to end as one run with this budget would have.

    The budget is the job's new total, so repeating the call is harmless. Without one, a job that
    was cancelled or has failed goes on to the end of its own.
    """
    with service.database.begin() as session:
        job = find(session, Job, job_id, lock=True)
        if budget := _new_budget(job, max_work, max_time):
            job.max_work, job.max_time = budget
            job.state, job.error, job.finished_at = JobState.QUEUED, None, None
            if any(budget):  # Only a worker knows a method's default budget.
                job.share = share_spent((job.work, job.max_work), (job.seconds, job.max_time))
            # Whatever was done of its next round is done again.
            session.execute(delete(Batch).where(Batch.job_id == job.id, Batch.round == job.round))
            enqueue(session, [job])
    if budget:
        log.info("Queued a job again", extra={"job_id": job_id})
        service.doorbell.ring(1)
    return get_job(service.database, job_id)


def _new_budget(job: Job, max_work: int | None, max_time: float | None) -> Budget | None:
    """None if the job already has what is asked for."""
    if not job.standalone:
        cause = (
            "it is part of an experiment, whose runs keep their budgets; submit a job of its own"
        )
        raise Conflict("job_id", cause)
    own, is_given = (job.max_work, job.max_time), (max_work, max_time) != (None, None)
    if job.state is JobState.SUCCEEDED and not is_given:
        raise InputError("max_work", "the job has succeeded; give it a larger max_work or max_time")
    if not is_given or (max_work, max_time) == own:
        return own if job.state in (JobState.CANCELLED, JobState.FAILED) else None
    Spec.checked(max_work=max_work, max_time=max_time, formulas=job.formulas)
    if not job.state.is_final:
        raise Conflict("job_id", f"it is still {job.state} with another budget; wait, or cancel it")
    for name, limit, spent in ("max_work", max_work, job.work), ("max_time", max_time, job.seconds):
        if limit is not None and limit <= spent:
            used = f"{round(spent, 2):,}"
            raise InputError(name, f"it is the job's total, so it must exceed the {used} spent")
    return max_work, max_time
