"""Submitting, watching and cancelling jobs."""

from uuid import UUID

from fastapi import APIRouter

from lexfit.schemas import Job, JobRequest, JobState, Page
from lexfit_api.routes.parameters import AfterId, DatabaseDep, IdempotencyKey, Limit, ServiceDep
from lexfit_services import deleting, jobs
from lexfit_services.queries import PAGE_SIZE

router = APIRouter(prefix="/jobs", tags=["Jobs"])


@router.post("", status_code=202)
def submit(request: JobRequest, service: ServiceDep, key: IdempotencyKey = None) -> Job:
    """Queue a job. Poll it until its state is `succeeded`, `failed` or `cancelled`."""
    return jobs.submit_job(service, request, key)


@router.get("")
def list_jobs(
    database: DatabaseDep,
    state: JobState | None = None,
    dataset_id: UUID | None = None,
    after: AfterId = None,
    limit: Limit = PAGE_SIZE,
) -> Page[Job]:
    """Newest first."""
    return jobs.list_jobs(database, state, dataset_id, after, limit)


@router.get("/{job_id}")
def get_job(job_id: UUID, database: DatabaseDep) -> Job:
    """A job's state, its progress and its best formula so far."""
    return jobs.get_job(database, job_id)


@router.post("/{job_id}/cancel")
def cancel(job_id: UUID, database: DatabaseDep) -> Job:
    """Stop a job. Its models stay available."""
    return jobs.cancel_job(database, job_id)


@router.delete("/{job_id}", status_code=204)
def delete_job(job_id: UUID, database: DatabaseDep) -> None:
    """Delete a job and its models, stopping it if it runs. An experiment's jobs go only with it."""
    deleting.delete_job(database, job_id)
