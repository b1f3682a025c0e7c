"""Where a job comes from."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import select

from lexfit_services.experiments.rows import Experiment, Trial
from lexfit_services.storage.database import Database


@dataclass(frozen=True)
class Origin:
    experiment_id: UUID
    experiment: str
    run: int


def origin_of(database: Database, job_id: UUID) -> Origin | None:
    """The run that a job belongs to, if it is part of an experiment."""
    query = select(Experiment.id, Experiment.name, Trial.run).where(Trial.job_id == job_id)
    with database.read() as session:
        row = session.execute(query.join(Trial, Trial.experiment_id == Experiment.id)).first()
    return Origin(*row) if row else None
