"""An experiment's summary, from the narrow columns of its runs."""

from collections import defaultdict
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import Integer, case, cast, func, select
from sqlalchemy.orm import Session

from lexfit.experiments import design, schemas
from lexfit.schemas import JobState
from lexfit_services.errors import PartlyDeleted
from lexfit_services.experiments.aggregates import names_of, recurrences
from lexfit_services.experiments.progress import shown
from lexfit_services.experiments.rows import Config, Experiment, Problem, Run
from lexfit_services.queries import find
from lexfit_services.storage.database import Database

MOST_FORMULAS = 5  # of each data set and configuration
MOST_ERRORS = 10

_COLUMNS: dict[str, Any] = {
    **{s.value: case((Run.state == s, 1), else_=0) for s in JobState if s.is_final},
    "recovered": cast(Run.recovered, Integer),
    **{name: getattr(Run, name) for name in ("train_r2", "train_rmse", "test_r2", "test_rmse")},
    **{name: getattr(Run, name) for name in ("score", "size", "seconds", "boosting_stages")},
}


def summarise(database: Database, experiment_id: UUID) -> schemas.Summary:
    """It may be asked for at any time, and covers the runs that have ended."""
    from lexfit.experiments.results import Results  # SciPy's statistics take a second to import.

    with database.read() as session:
        experiment = shown(session, find(session, Experiment, experiment_id))
        requests = select(Problem.request).where(Problem.experiment_id == experiment_id)
        problems = [
            design.Problem(**r) for r in session.scalars(requests.order_by(Problem.position))
        ]
        configs = names_of(session, Config, experiment_id)
        runs = select(*_COLUMNS.values()).where(Run.experiment_id == experiment_id)
        rows = session.connection().execute(runs.order_by(Run.number)).all()
        formulas, errors = _formulas(session, experiment_id), _errors(session, experiment_id)
    if len(rows) != experiment.progress.runs:
        raise PartlyDeleted
    columns = np.array([*zip(*rows, strict=True)], float)  # NULL becomes NaN.
    cubes = columns.reshape(len(_COLUMNS), len(problems), -1, len(configs))
    results = Results(
        problems, configs, experiment.protocol, dict(zip(_COLUMNS, cubes, strict=True))
    )
    return schemas.Summary(
        experiment=experiment,
        datasets=problems,
        configs=configs,
        groups=results.groups(),
        cells=[
            results.cell(i, j, formulas[i, j]) for i, j in np.ndindex(len(problems), len(configs))
        ],
        errors=errors,
    )


def _formulas(session: Session, experiment_id: UUID) -> dict[tuple[int, int], list[Any]]:
    counted = recurrences(experiment_id, schemas.RunFilter()).subquery()
    recurs = (counted.c.place <= MOST_FORMULAS) & (counted.c.runs > 1)
    kept = select(counted).where((counted.c.place == 1) | recurs).order_by(counted.c.place)
    formulas: dict[tuple[int, int], list[Any]] = defaultdict(list)
    for row in session.execute(kept):
        formulas[row.dataset, row.config].append(row)
    return formulas


def _errors(session: Session, experiment_id: UUID) -> dict[str, int]:
    failed = Run.experiment_id == experiment_id, Run.state == JobState.FAILED
    reasons = select(Run.error, func.count()).where(*failed).group_by(Run.error)
    commonest = reasons.order_by(func.count().desc(), Run.error).limit(MOST_ERRORS)
    return {str(error): runs for error, runs in session.execute(commonest)}
