"""Counts of what is stored and what is under way. None of them reads the runs or their jobs."""

from dataclasses import dataclass

from sqlalchemy import Executable, func, select, text, true
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from lexfit.schemas import JobState
from lexfit_services.experiments.rows import Experiment
from lexfit_services.probes import Probe
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.rows import Batch, BatchState, Content, Dataset, Job

_SQLITE_SIZE = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
_POSTGRESQL_SIZE = "SELECT pg_database_size(current_database())"


@dataclass(frozen=True)
class Census:
    jobs: dict[str, int]  # by state, of those that are part of no experiment
    runs: dict[str, int]  # by how they ended, or "unfinished"
    leased_batches: int
    recent_batches: int  # finished in the last minute
    datasets: int
    dataset_bytes: int
    database_bytes: int


def take_census(service: Service) -> Census | None:
    """None if the database does not answer in time."""
    return Probe.of(_census, service).answer()


def _census(service: Service) -> Census | None:
    size = text(_SQLITE_SIZE if service.database.is_embedded else _POSTGRESQL_SIZE)
    counts: list[Executable] = [
        select(func.count()).where(Batch.state == BatchState.LEASED),
        select(func.count()).where(Batch.finished_at > Clock(-60)),
        select(func.count()).select_from(Dataset),
        select(func.sum(Content.size)),
        size,
    ]
    try:
        with service.database.read() as session:
            numbers = [int(session.scalar(count) or 0) for count in counts]
            return Census(_jobs(session), _runs(session), *numbers)
    except SQLAlchemyError:
        return None


def _jobs(session: Session) -> dict[str, int]:
    by_state = select(Job.state, func.count()).group_by(Job.state)
    by_state = by_state.where(Job.standalone == true())
    return dict.fromkeys(JobState, 0) | dict(session.execute(by_state).all())


def _runs(session: Session) -> dict[str, int]:
    ends = [state.value for state in JobState if state.is_final]
    sums = select(*(func.sum(getattr(Experiment, name)) for name in ("runs", *ends)))
    runs, *ended = (int(count or 0) for count in session.execute(sums).one())
    return {"unfinished": runs - sum(ended), **dict(zip(ends, ended, strict=True))}
