"""Finding jobs by what people remember of them."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from sqlalchemy import select, true
from sqlalchemy.orm import selectinload

from lexfit import schemas
from lexfit.schemas import JobState, Page
from lexfit_services.queries import PAGE_SIZE, page
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Dataset, Job


@dataclass(frozen=True)
class JobLine:
    """What a list shows of a job."""

    id: UUID
    state: JobState
    dataset_id: UUID
    dataset: str
    target: str
    method: str
    best: schemas.Model | None
    created_at: datetime


def search_jobs(
    database: Database,
    search: str = "",
    state: JobState | None = None,
    dataset_id: UUID | None = None,
    after: UUID | None = None,
    limit: int = PAGE_SIZE,
) -> Page[JobLine]:
    """Newest first, by data set, target or method. An experiment lists its own runs."""
    query = select(Job).where(Job.standalone == true()).options(selectinload(Job.best))
    if state:
        query = query.where(Job.state == state)
    if dataset_id:
        query = query.where(Job.dataset_id == dataset_id)
    for word in search.split():
        named = select(Dataset.id).where(Dataset.name.icontains(word, autoescape=True))
        by_target = Job.target.icontains(word, autoescape=True)
        query = query.where(by_target | (Job.method == word.lower()) | Job.dataset_id.in_(named))
    with database.read() as session:
        jobs = page(session, query, Job.id, lambda job: job, after, limit, descending=True)
        used = Dataset.id.in_({job.dataset_id for job in jobs.items})
        names = dict(session.execute(select(Dataset.id, Dataset.name).where(used)).all())
        lines = [_line(job, names.get(job.dataset_id, "")) for job in jobs.items]
    return Page(items=lines, next=jobs.next)


def _line(job: Job, dataset: str) -> JobLine:
    best = schemas.Model.model_validate(job.best) if job.best else None
    return JobLine(
        job.id, job.state, job.dataset_id, dataset, job.target, job.method, best, job.created_at
    )
