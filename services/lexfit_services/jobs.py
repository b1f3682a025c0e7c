"""Submitting, reading and cancelling jobs."""

from dataclasses import asdict
from importlib.metadata import version
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from lexfit import schemas, tables
from lexfit.schemas import JobState
from lexfit.search.spec import Spec
from lexfit_services.datasets import add_dataset, load_table
from lexfit_services.queries import PAGE_SIZE, find, page
from lexfit_services.scheduling.queue import end_job, enqueue
from lexfit_services.service import Service
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Job

VERSION = version("lexfit")


def submit_job(service: Service, request: schemas.JobRequest) -> schemas.Job:
    """Queue a job on a stored data set. Nothing is written unless all of the request is valid."""
    job = _checked(request, load_table(service.database, request.dataset_id))
    return _queue(service, job, request.dataset_id)


def submit_table(
    service: Service, name: str, table: tables.Table, options: schemas.JobOptions
) -> schemas.Job:
    """Store a table and queue a job on it, or do neither if the options are not valid."""
    job = _checked(options, table)
    return _queue(service, job, add_dataset(service.database, name, table).id)


def _checked(options: schemas.JobOptions, table: tables.Table) -> Job:
    budget = options.model_dump(include={"seed", "max_time", "max_work"})
    spec = Spec.checked(options.method, settings=options.settings, **budget)
    wanted = options.model_dump(include={"target", "inputs", "exclude"})
    selection = tables.select(table, **wanted)
    return Job(
        target=selection.target,
        selection=wanted,
        inputs=[asdict(one) for one in selection.inputs],
        notes=list(selection.notes),
        version=VERSION,
        **asdict(spec),
    )


def _queue(service: Service, job: Job, dataset_id: UUID) -> schemas.Job:
    job.dataset_id = dataset_id
    with service.database.begin() as session:
        enqueue(session, [job])
        queued = _shown(job)
    service.doorbell.ring(1)
    return queued


def get_job(database: Database, job_id: UUID) -> schemas.Job:
    with database.read() as session:
        return _shown(find(session, Job, job_id))


def list_jobs(
    database: Database,
    state: JobState | None = None,
    dataset_id: UUID | None = None,
    after: UUID | None = None,
    limit: int = PAGE_SIZE,
) -> schemas.Page[schemas.Job]:
    """Newest first."""
    query = select(Job).options(selectinload(Job.best), selectinload(Job.traits))
    if state:
        query = query.where(Job.state == state)
    if dataset_id:
        query = query.where(Job.dataset_id == dataset_id)
    with database.read() as session:
        return page(session, query, Job.id, _shown, after, limit, descending=True)


def cancel_job(database: Database, job_id: UUID) -> schemas.Job:
    """Stop a job and keep the models it has found. Repeating the call is harmless."""
    with database.begin() as session:
        # The lock stops a finishing batch from overwriting the cancellation.
        job = find(session, Job, job_id, lock=True)
        if not job.state.is_final:
            end_job(session, job, JobState.CANCELLED)
        return _shown(job)


def _shown(job: Job) -> schemas.Job:
    derived = {
        "inputs": [one["name"] for one in job.inputs],
        "progress": schemas.JobProgress.model_validate(job),
        "traits": {trait.name: trait.value for trait in job.traits},
    }
    stored = {name: getattr(job, name) for name in schemas.Job.model_fields.keys() - derived.keys()}
    return schemas.Job.model_validate(stored | derived)
