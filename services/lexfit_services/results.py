"""What a job has found: reading it, and predicting with it."""

from typing import Any, TypeVar
from uuid import UUID

import msgspec
import numpy as np
from pydantic import BaseModel
from sqlalchemy import select

from lexfit import schemas, tables
from lexfit.errors import InputError
from lexfit.formula.formula import Formula
from lexfit_services.datasets import load_table
from lexfit_services.queries import PAGE_SIZE, find, page
from lexfit_services.storage.columns import finite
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


def predict(
    database: Database, model_id: UUID, request: schemas.PredictionRequest
) -> schemas.Prediction:
    """Evaluate a model. Only the columns that its formula uses are needed."""
    with database.read() as session:
        model = find(session, Model, model_id)
        inputs = msgspec.convert(find(session, Job, model.job_id).inputs, list[tables.Input])
    formula = Formula.from_tokens(model.tokens, tuple(one.name for one in inputs))
    table = _table_of(database, request)
    used = tables.input_columns(table, [one for one in inputs if one.name in formula.used_names])
    # A formula that is a constant uses no column, and still needs the number of rows.
    values = formula.predict(used or np.zeros((table.rows, len(inputs))))
    predictions = [finite(value) for value in values.tolist()]
    return schemas.Prediction(predictions=predictions, undefined=predictions.count(None))


def _table_of(database: Database, request: schemas.PredictionRequest) -> tables.Table:
    if request.columns is not None and request.dataset_id is None:
        return tables.table_of(request.columns)
    if request.columns is None and request.dataset_id is not None:
        return load_table(database, request.dataset_id)
    raise InputError("columns", "give either columns or a dataset_id")
