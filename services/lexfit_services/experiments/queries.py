"""The joins and conditions that queries on runs share."""

from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Select, and_, select

from lexfit.experiments.schemas import RunFilter
from lexfit.schemas import JobState
from lexfit_services.experiments.rows import Config, Problem, Run, Tag, Trial
from lexfit_services.storage.rows import Job

OF_PROBLEM = and_(Problem.experiment_id == Run.experiment_id, Problem.position == Run.dataset)
OF_CONFIG = and_(Config.experiment_id == Run.experiment_id, Config.position == Run.config)
OF_TAG = and_(Tag.experiment_id == Run.experiment_id, Tag.dataset == Run.dataset)
OF_TRIAL = and_(Trial.experiment_id == Run.experiment_id, Trial.run == Run.number)


def open_jobs_of(experiment_id: UUID) -> Select[Any]:
    is_open = Job.state.in_([JobState.QUEUED, JobState.RUNNING])
    return select(Job.id).where(is_open, Job.submission_id == experiment_id).order_by(Job.id)


def running_in(experiment_id: UUID) -> Select[Any]:
    """The numbers of the runs that have a job running. It reads only running jobs."""
    running = select(Job.id).where(Job.state == JobState.RUNNING)
    return select(Trial.run).where(
        Trial.job_id.in_(running.where(Job.submission_id == experiment_id))
    )


def matching(experiment_id: UUID, wanted: RunFilter) -> list[ColumnElement[bool]]:
    """Conditions on runs alone, so that a query needs no join to filter."""
    conditions = [Run.experiment_id == experiment_id]
    named = (Problem, Run.dataset, wanted.dataset), (Config, Run.config, wanted.config)
    for table, column, name in named:
        if name is not None:
            found = select(table.position).where(table.experiment_id == experiment_id)
            found = found.where(table.name == name).correlate(None)
            conditions.append(column == found.scalar_subquery())
    if wanted.tag is not None:
        tagged = select(Tag.dataset).where(Tag.experiment_id == experiment_id)
        conditions.append(Run.dataset.in_(tagged.where(Tag.tag == wanted.tag).correlate(None)))
    if wanted.state is not None:
        conditions.append(_in_state(experiment_id, wanted.state))
    if wanted.seed is not None:
        conditions.append(Run.seed == wanted.seed)
    if wanted.recovered is not None:
        conditions.append(Run.recovered == wanted.recovered)
    if wanted.min_score is not None:
        conditions.append(Run.score >= wanted.min_score)
    if wanted.max_size is not None:
        conditions.append(Run.size <= wanted.max_size)
    return conditions


def _in_state(experiment_id: UUID, state: JobState) -> ColumnElement[bool]:
    """A run's row says queued until it ends. Its jobs say whether it is running."""
    if state.is_final:
        return Run.state == state
    is_running = Run.number.in_(running_in(experiment_id))
    return and_(
        Run.state == JobState.QUEUED, is_running if state is JobState.RUNNING else ~is_running
    )
