"""How far an experiment has come; stopping it, and retrying what failed."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from lexfit.experiments import schemas
from lexfit.schemas import JobState, Page
from lexfit_services.errors import PartlyDeleted
from lexfit_services.experiments.advancing import refill
from lexfit_services.experiments.queries import open_jobs_of, running_in
from lexfit_services.experiments.rows import Experiment, Run, Trial
from lexfit_services.jobs import cancel_job
from lexfit_services.queries import PAGE_SIZE, find, page
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database

PACE_RUNS = 200  # The time left is judged by the pace of this many.


def get_experiment(database: Database, experiment_id: UUID) -> schemas.Experiment:
    with database.read() as session:
        return shown(session, find(session, Experiment, experiment_id))


def list_experiments(
    database: Database, search: str = "", after: UUID | None = None, limit: int = PAGE_SIZE
) -> Page[schemas.Experiment]:
    """Newest first: those whose names contain this text, in any case."""
    query = select(Experiment)
    if search:
        query = query.where(Experiment.name.icontains(search, autoescape=True))
    with database.read() as session:

        def show(experiment: Experiment) -> schemas.Experiment:
            return shown(session, experiment)

        return page(session, query, Experiment.id, show, after, limit, descending=True)


def cancel_experiment(database: Database, experiment_id: UUID) -> schemas.Experiment:
    """Stop the runs that have not ended. Repeating the call is harmless."""
    with database.begin() as session:
        experiment = find(session, Experiment, experiment_id, lock=True)
        unfinished = Run.experiment_id == experiment_id, Run.state == JobState.QUEUED
        stop = update(Run).where(*unfinished).values(state=JobState.CANCELLED)
        session.execute(stop, execution_options={"synchronize_session": False})
        experiment.waiting = 0
        experiment.count(JobState.CANCELLED, experiment.unfinished)
        open_jobs = session.scalars(open_jobs_of(experiment_id)).all()
    for job_id in open_jobs:  # One by one, since a job is locked before its experiment.
        cancel_job(database, job_id)
    return get_experiment(database, experiment_id)


def retry_experiment(service: Service, experiment_id: UUID) -> schemas.Experiment:
    """Queue the failed runs again from their start, and no others."""
    fresh = dict.fromkeys(["error", "candidate", "job_id", "seconds", "finished_at"])
    failed = Run.experiment_id == experiment_id, Run.state == JobState.FAILED
    with service.database.begin() as session:
        experiment = find(session, Experiment, experiment_id, lock=True)
        if experiment.failed:
            again = update(Run).where(*failed).values(state=JobState.QUEUED, **fresh)
            if session.connection().execute(again).rowcount != experiment.failed:
                raise PartlyDeleted
            experiment.waiting += experiment.failed
            experiment.failed, experiment.finished_at, experiment.queued_at = 0, None, Clock()
        ready = refill(session, experiment)
        retried = shown(session, experiment)
    service.doorbell.ring(ready)
    return retried


def shown(session: Session, experiment: Experiment) -> schemas.Experiment:
    running = 0
    if experiment.unfinished:
        runs = running_in(experiment.id).with_only_columns(func.count(Trial.run.distinct()))
        running = session.scalars(runs).one()
    counts = schemas.Counts.model_validate(experiment)
    progress = schemas.Progress(
        **counts.model_dump(),
        running=running,
        share=counts.ended / counts.runs,
        seconds_left=_seconds_left(session, experiment) if experiment.unfinished else 0.0,
    )
    stored = {name: getattr(experiment, name) for name in ("id", "name", "protocol")}
    return schemas.Experiment(
        **stored,
        state=_state(progress),
        progress=progress,
        created_at=experiment.created_at,
        finished_at=experiment.finished_at,
    )


def _state(progress: schemas.Progress) -> JobState:
    if progress.ended < progress.runs:
        return JobState.RUNNING if progress.running or progress.ended else JobState.QUEUED
    if progress.cancelled:
        return JobState.CANCELLED
    return JobState.FAILED if progress.failed else JobState.SUCCEEDED


def _seconds_left(session: Session, experiment: Experiment) -> float | None:
    """The wall clock's pace already allows for the workers there are, and for others' jobs."""
    lately = Run.experiment_id == experiment.id, Run.finished_at >= experiment.queued_at
    ends = select(Run.finished_at).where(*lately).order_by(Run.finished_at.desc())
    latest = ends.limit(PACE_RUNS + 1).subquery()
    count, first, now = session.execute(
        select(func.count(), func.min(latest.c.finished_at), Clock())
    ).one()
    if first is None:
        return None
    since: datetime = first if count > PACE_RUNS else experiment.queued_at
    return experiment.unfinished * (now - since).total_seconds() / min(count, PACE_RUNS)
