"""Submitting, reading and cancelling jobs."""

import logging
from dataclasses import asdict, fields
from typing import Any
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from lexfit import schemas, tables
from lexfit.evidence.typed import typed_tree
from lexfit.formula.intervals import input_box
from lexfit.predictor import saved_inputs
from lexfit.schemas import JobState
from lexfit.search.spec import Spec
from lexfit_services.datasets import add_dataset, hold_datasets, load_table
from lexfit_services.idempotency import Ticket
from lexfit_services.queries import PAGE_SIZE, find, page
from lexfit_services.scheduling.queue import end_job, enqueue
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.columns import new_id
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Job
from lexfit_services.version import VERSION

SELECTING = {"target", "inputs", "exclude", "weights", "error_bars"}

log = logging.getLogger("lexfit.service")


def submit_job(
    service: Service, request: schemas.JobRequest, key: str | None = None
) -> schemas.Job:
    """Queue a job on a stored data set. Nothing is written unless all of the request is valid."""
    ticket = Ticket.of(key, "job", request.model_dump())

    def submit() -> schemas.Job:
        table = load_table(service.database, request.dataset_id)
        job = checked_job(request, table, service.settings)
        return _queue(service, job, request.dataset_id, ticket)

    return ticket.once(service.database, submit, get_job)


def submit_table(
    service: Service, name: str, table: tables.Table, options: schemas.JobOptions
) -> schemas.Job:
    """Store a table and queue a job on it, or do neither if the options are not valid."""
    job = checked_job(options, table, service.settings)
    return _queue(service, job, add_dataset(service.database, name, table).id, Ticket())


def checked_job(options: schemas.JobOptions, table: tables.Table, settings: Settings) -> Job:
    """The job that these options ask for, not yet stored."""
    spec = Spec.checked(**options.model_dump(include={field.name for field in fields(Spec)}))
    wanted = options.model_dump(include=SELECTING)
    selection = tables.select(table, **wanted, most_cells=settings.limits.cells)
    data = selection.data
    spec.check_memory(data.rows, data.inputs, settings.max_search_mb)
    input_box(data, spec.domains)
    nodes, levels = settings.max_formula_nodes, settings.max_formula_depth
    for text in spec.formulas:
        typed_tree(text, data.names, list(table.by_name), most_nodes=nodes, most_levels=levels)
    withheld, note = spec.withheld(data.rows)
    columns = selected_columns(selection, wanted)
    columns["notes"].append(note)
    return Job(**columns, holdout_rows=withheld, **asdict(spec))


def selected_columns(selection: tables.Selection, wanted: dict[str, Any]) -> dict[str, Any]:
    """The part of a job's row that its table decides, whatever the search."""
    inputs = saved_inputs(selection.inputs, selection.data.box.tolist())
    return {
        "target": selection.target,
        "selection": wanted,
        "inputs": [one.model_dump() for one in inputs],
        "notes": [*selection.notes],
        "version": VERSION,
    }


def _queue(service: Service, job: Job, dataset_id: UUID, ticket: Ticket) -> schemas.Job:
    job.id, job.dataset_id = new_id(), dataset_id
    with service.database.begin() as session:
        ticket.punch(session, job.id)
        hold_datasets(session, [dataset_id])
        enqueue(session, [job])
        queued = _shown(job)
    log.info("Queued a job", extra={"job_id": job.id, "dataset_id": dataset_id})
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
    standalone: bool | None = None,
) -> schemas.Page[schemas.Job]:
    """Newest first. A standalone job is part of no experiment."""
    query = select(Job).options(selectinload(Job.best), selectinload(Job.traits))
    if state:
        query = query.where(Job.state == state)
    if standalone is not None:
        query = query.where(Job.standalone == standalone)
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
