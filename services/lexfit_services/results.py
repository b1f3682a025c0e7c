"""What a job has found: reading it, and predicting with it."""

from collections.abc import Sequence
from typing import Any, TypeVar
from uuid import UUID

from pydantic import BaseModel
from sqlalchemy import select

from lexfit import schemas, tables
from lexfit.errors import InputError
from lexfit.model_file import SavedInput, SavedModel
from lexfit.predictor import Predictor
from lexfit.tables.limits import DEFAULT_LIMITS
from lexfit_services.datasets import load_table
from lexfit_services.errors import NotFound
from lexfit_services.queries import PAGE_SIZE, find, page
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import ArchiveMember, Job, Metric, Model, Series

ResultT = TypeVar("ResultT", bound=BaseModel)

_TABLES: dict[type[BaseModel], Any] = {
    schemas.Model: Model,
    schemas.ArchiveMember: ArchiveMember,
    schemas.Metric: Metric,
    schemas.Series: Series,
}


def list_results(
    database: Database,
    kind: type[ResultT],
    job_id: UUID,
    after: int | None = None,
    limit: int = PAGE_SIZE,
) -> schemas.Page[ResultT]:
    """A job's models, archive members, metrics or series."""
    table = _TABLES[kind]
    with database.read() as session:
        find(session, Job, job_id)
        query = select(table).where(table.job_id == job_id)
        return page(session, query, table.position, kind.model_validate, after, limit)


def get_model(database: Database, model_id: UUID) -> schemas.Model:
    with database.read() as session:
        return schemas.Model.model_validate(find(session, Model, model_id))


def load_predictor(database: Database, model_id: UUID) -> Predictor:
    """A model, with the rest of its job's front beside it."""
    job_id = select(Model.job_id).where(Model.id == model_id).scalar_subquery()
    with database.read() as session:
        # One statement, as a running job may replace its front between two.
        query = select(Model).where(Model.job_id == job_id).order_by(Model.position)
        if not (front := session.scalars(query).all()):
            raise NotFound("model", model_id)
        job = find(session, Job, front[0].job_id)
    return predictor_of(job, front).pick([model.id for model in front].index(model_id))


def predictor_of(job: Job, front: Sequence[Model]) -> Predictor:
    inputs = [SavedInput.model_validate(one) for one in job.inputs]
    return Predictor.restored(job.target, inputs, [*map(SavedModel.model_validate, front)])


def predict(
    database: Database,
    model_id: UUID,
    request: schemas.PredictionRequest,
    limits: tables.Limits = DEFAULT_LIMITS,
) -> schemas.Prediction:
    """Evaluate a model. Only the columns that its formula uses are needed."""
    predictor = load_predictor(database, model_id)
    return predictor.predict(_table_of(database, request, limits), request.interval).as_schema()


def _table_of(
    database: Database, request: schemas.PredictionRequest, limits: tables.Limits
) -> tables.Table:
    if request.columns is not None and request.dataset_id is None:
        return tables.table_of(request.columns, limits=limits)
    if request.columns is None and request.dataset_id is not None:
        return load_table(database, request.dataset_id)
    raise InputError("columns", "give either columns or a dataset_id")
