"""What the workers are doing, what waits for them, and how much they have done lately."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexfit.schemas import JobState
from lexfit_services.experiments.rows import Experiment
from lexfit_services.scheduling.presence import IS_ALIVE
from lexfit_services.scheduling.queue import IS_LEASED
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Batch, Job, Worker

MINUTES = 30
MOST_WORKERS = 200


@dataclass(frozen=True)
class WorkerLine:
    name: str
    host: str
    version: str
    job_id: UUID | None  # None while it is idle
    target: str | None


@dataclass(frozen=True)
class Activity:
    workers: list[WorkerLine]  # the first of them, by host and name
    busy: int
    queued_jobs: int
    running_jobs: int
    waiting_runs: int  # of experiments, which make jobs of their runs a few at a time
    throughput: list[int]  # batches finished in each minute, up to the one that ends now


def read_activity(database: Database) -> Activity:
    leased = select(Batch.worker, Job.id, Job.target).join(Job, Job.id == Batch.job_id)
    leased = leased.where(IS_LEASED, Batch.leased_until > Clock())
    alive = select(Worker).where(IS_ALIVE).order_by(Worker.host, Worker.name)
    with database.read() as session:
        held = {worker: (job_id, target) for worker, job_id, target in session.execute(leased)}
        workers = [
            WorkerLine(one.name, one.host, one.version, *held.get(one.name, (None, None)))
            for one in session.scalars(alive.limit(MOST_WORKERS))
        ]
        return Activity(
            workers=workers,
            busy=len(held),
            queued_jobs=_count_jobs(session, JobState.QUEUED),
            running_jobs=_count_jobs(session, JobState.RUNNING),
            waiting_runs=int(session.scalar(select(func.sum(Experiment.waiting))) or 0),
            throughput=_throughput(session),
        )


def _count_jobs(session: Session, state: JobState) -> int:
    return session.scalars(select(func.count()).where(Job.state == state)).one()


def _throughput(session: Session) -> list[int]:
    """Each minute is counted from the index alone."""
    now: datetime = session.scalars(select(Clock())).one()
    ends = [now - timedelta(minutes=ago) for ago in reversed(range(MINUTES))]
    minutes = (
        select(func.count())
        .where(Batch.finished_at > end - timedelta(minutes=1), Batch.finished_at <= end)
        .scalar_subquery()
        for end in ends
    )
    return list(session.execute(select(*minutes)).one())
