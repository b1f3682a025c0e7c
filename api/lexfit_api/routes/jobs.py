"""Submitting, watching and cancelling jobs."""

from uuid import UUID

from fastapi import APIRouter

from lexfit.schemas import Budget, Job, JobRequest, JobState, Page
from lexfit_api.routes.bodies import PlainRoute
from lexfit_api.routes.parameters import AfterId, DatabaseDep, IdempotencyKey, Limit, ServiceDep
from lexfit_services import continuing, deleting, jobs
from lexfit_services.queries import PAGE_SIZE

router = APIRouter(prefix="/jobs", tags=["Jobs"], route_class=PlainRoute)


@router.post("", status_code=202)
def submit(request: JobRequest, service: ServiceDep, key: IdempotencyKey = None) -> Job:
    """Queue a job. Poll it until its state is `succeeded`, `failed` or `cancelled`."""
    return jobs.submit_job(service, request, key)


@router.get("")
def list_jobs(
    database: DatabaseDep,
    state: JobState | None = None,
    dataset_id: UUID | None = None,
    standalone: bool | None = None,
    after: AfterId = None,
    limit: Limit = PAGE_SIZE,
) -> Page[Job]:
    """Newest first. A `standalone` job is part of no experiment."""
    return jobs.list_jobs(database, state, dataset_id, after, limit, standalone)


@router.get("/{job_id}")
def get_job(job_id: UUID, database: DatabaseDep) -> Job:
    """A job's state, its progress and its best formula so far."""
    return jobs.get_job(database, job_id)


@router.post("/{job_id}/cancel")
def cancel(job_id: UUID, database: DatabaseDep) -> Job:
    """Stop a job. Its models stay available."""
    return jobs.cancel_job(database, job_id)


@router.post("/{job_id}/continue", status_code=202)
def continue_job(job_id: UUID, service: ServiceDep, budget: Budget | None = None) -> Job:
    """Queue a job again from its last round. It ends as one run with this budget would have."""
    return continuing.continue_job(service, job_id, **dict(budget or Budget()))


@router.delete("/{job_id}", status_code=204)
def delete_job(job_id: UUID, database: DatabaseDep) -> None:
    """Delete a job and its models, stopping it if it runs. An experiment's jobs go only with it."""
    deleting.delete_job(database, job_id)
