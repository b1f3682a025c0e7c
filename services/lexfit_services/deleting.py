"""Deleting jobs, experiments and data sets, and giving their space back."""

import logging
import time
from uuid import UUID

from sqlalchemy import Connection, delete, exists, func, select
from sqlalchemy.orm import Session

from lexfit.schemas import JobState
from lexfit.wording import counted
from lexfit_services.errors import Conflict
from lexfit_services.experiments.progress import cancel_experiment
from lexfit_services.experiments.queries import open_jobs_of
from lexfit_services.experiments.rows import Experiment, Problem, Run, Trial
from lexfit_services.queries import find
from lexfit_services.scheduling.queue import end_job
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Content, Dataset, Job
from lexfit_services.storage.space import STEP_SECONDS, make_way, shrink

JOBS_AT_ONCE, RUNS_AT_ONCE = 100, 500

log = logging.getLogger("lexfit.service")


def delete_job(database: Database, job_id: UUID) -> None:
    """Delete a job with all that it found. A worker that is running it loses its lease."""
    with database.begin() as session:
        job = find(session, Job, job_id, lock=True)
        if trial := session.get(Trial, job_id):
            cause = f"it is part of experiment {trial.experiment_id}; delete that instead"
            raise Conflict("job_id", cause)
        if not job.state.is_final:
            end_job(session, job, JobState.CANCELLED)
        session.delete(job)
    log.info("Deleted a job", extra={"job_id": job_id})
    shrink(database)


def delete_experiment(database: Database, experiment_id: UUID) -> None:
    """Stop an experiment and delete it, with its runs and their jobs. Its data sets stay.

    It goes a little at a time, so that others can write in between. An interruption leaves a
    cancelled experiment that lacks some jobs or runs, and the same call finishes it.
    """
    while True:
        cancel_experiment(database, experiment_id)  # Each time, in case it has been retried.
        if _delete_for_a_moment(database, experiment_id):
            break
        make_way(database)
    log.info("Deleted an experiment", extra={"experiment_id": experiment_id})
    shrink(database)


def _delete_for_a_moment(database: Database, experiment_id: UUID) -> bool:
    """One short transaction's worth of an experiment. Say whether it is now gone."""
    with database.begin() as session:
        experiment = find(session, Experiment, experiment_id, lock=True)
        deadline = time.monotonic() + STEP_SECONDS
        if session.scalars(open_jobs_of(experiment_id)).all():
            return False
        while _delete_some_parts(session.connection(), experiment_id):
            if time.monotonic() > deadline:
                return False
        session.delete(experiment)
        return True


def _delete_some_parts(connection: Connection, experiment_id: UUID) -> bool:
    """Its jobs go before its runs, which hold the results. Say whether there were any."""
    jobs = select(Trial.job_id).where(Trial.experiment_id == experiment_id).order_by(Trial.run)
    if some := connection.scalars(jobs.limit(JOBS_AT_ONCE)).all():
        connection.execute(delete(Job).where(Job.id.in_(some)))
        return True
    ours = Run.experiment_id == experiment_id
    first = select(Run.number).where(ours).order_by(Run.number).limit(1)
    if (number := connection.scalar(first)) is not None:
        connection.execute(delete(Run).where(ours, Run.number < number + RUNS_AT_ONCE))
    return number is not None


def delete_dataset(database: Database, dataset_id: UUID) -> None:
    """Delete a data set that nothing uses. Its bytes go unless another upload has the same."""
    with database.begin() as session:
        dataset = find(session, Dataset, dataset_id, lock=True)
        if users := _users_of(session, dataset_id):
            raise Conflict("dataset_id", f"it is used by {users}, which must be deleted first")
        # The lock orders this with uploads and deletions of the same table.
        content = session.get_one(Content, dataset.digest, with_for_update=True)
        session.delete(dataset)
        session.flush()
        if not session.scalar(select(exists().where(Dataset.digest == content.digest))):
            session.delete(content)
    log.info("Deleted a data set", extra={"dataset_id": dataset_id})
    shrink(database)


def _users_of(session: Session, dataset_id: UUID) -> str:
    """The experiments that use a data set or, if there are none, the jobs."""
    uses = (Problem.dataset_id == dataset_id) | (Problem.test_dataset_id == dataset_id)
    for noun, users in (
        ("experiment", select(Problem.experiment_id).where(uses).distinct()),
        ("job", select(Job.id).where(Job.dataset_id == dataset_id)),
    ):
        if first := session.scalar(users.limit(1)):
            others = session.scalars(select(func.count()).select_from(users.subquery())).one() - 1
            more = f" and {counted(others, f'other {noun}')}" if others > 0 else ""
            return f"{noun} {first}{more}"
    return ""
