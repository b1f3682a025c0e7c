"""A job's front as formulas, and how one of them fits the table."""

from dataclasses import dataclass
from uuid import UUID

import numpy as np
from sqlalchemy import select

from lexfit import schemas
from lexfit.arrays import Floats, Ints
from lexfit.formula.formula import Formula
from lexfit.predictor import Predictor
from lexfit.tables import Input, Table, input_columns
from lexfit_services.datasets import load_table
from lexfit_services.queries import find
from lexfit_services.results import predictor_of
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Content, Dataset, Job, Model

CURVE_POINTS = 400


@dataclass(frozen=True)
class Front:
    """Models, smallest first, and the one of them that is looked at."""

    models: list[schemas.Model]
    predictor: Predictor

    @property
    def chosen(self) -> schemas.Model:
        return self.models[self.predictor.chosen]

    @property
    def formulas(self) -> list[Formula]:
        return [model.formula for model in self.predictor.front]


@dataclass(frozen=True)
class Curve:
    """A formula of one input, across that input's range."""

    input: str
    at_rows: Floats  # the input, at each row of the fit
    grid: Floats
    values: Floats  # NaN where the formula is undefined


@dataclass(frozen=True)
class Fit:
    """A formula beside the table's complete rows, or a sample of them."""

    rows: Ints  # where each stands in its file
    is_sample: bool
    observed: Floats
    predicted: Floats
    error_bars: Floats | None
    curve: Curve | None


def read_front(database: Database, job_id: UUID, model_id: UUID | None = None) -> Front | None:
    """The recommended model is chosen, unless the one asked for is still on the front."""
    with database.read() as session:
        job = find(session, Job, job_id)
        # One statement, as a running job may replace its front between two.
        rows = session.scalars(select(Model).where(Model.job_id == job_id).order_by(Model.position))
        models = rows.all()
    if not models:
        return None
    predictor = predictor_of(job, models)
    chosen = max(models, key=lambda model: (model.id == model_id, model.recommended))
    return Front([*map(schemas.Model.model_validate, models)], predictor.pick(models.index(chosen)))


def read_fit(database: Database, front: Front) -> Fit:
    with database.read() as session:
        job = find(session, Job, front.chosen.job_id)
        stored = select(Content.preview).join(Dataset, Dataset.digest == Content.digest)
        preview = session.scalar(stored.where(Dataset.id == job.dataset_id))
    table = Table.from_chunks([preview]) if preview else load_table(database, job.dataset_id)
    predictor = front.predictor

    def numbers(name: str) -> Floats:
        return input_columns(table, [Input(name, name)])[name]

    columns = input_columns(table, predictor.inputs)
    observed, bars = numbers(job.target), job.selection["error_bars"]
    kept = np.isfinite([observed, *columns.values()]).all(axis=0)
    if weighting := bars or job.selection["weights"]:
        kept &= numbers(weighting) > 0
    columns = {name: values[kept] for name, values in columns.items()}
    return Fit(
        rows=table.row_numbers[kept],
        is_sample=preview is not None,
        observed=observed[kept],
        predicted=predictor.formula.predict(columns),
        error_bars=numbers(bars)[kept] if bars else None,
        curve=_curve(predictor, columns),
    )


def _curve(predictor: Predictor, columns: dict[str, Floats]) -> Curve | None:
    """There is one if the formula uses one input, or is a constant where there is only one."""
    names = predictor.formula.used_names or predictor.formula.names
    if len(names) != 1:
        return None
    (name,) = names
    low, high = predictor.ranges[predictor.formula.names.index(name)]
    steps = np.linspace(0, 1, CURVE_POINTS)
    grid = low * (1 - steps) + high * steps  # high - low could overflow.
    if low > 0:  # A logarithmic axis needs points at its low end.
        grid = np.union1d(grid, np.geomspace(low, high, CURVE_POINTS))
    return Curve(name, columns[name], grid, predictor.formula.predict({name: grid}))
