"""Reading runs: filtered, sorted and paged by the database."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Select, select, tuple_
from sqlalchemy.orm import Session

from lexfit.experiments import schemas
from lexfit.experiments.flat import csv_of
from lexfit.schemas import JobState, Page
from lexfit_services.errors import NotFound
from lexfit_services.experiments.queries import matching, running_in
from lexfit_services.experiments.rows import Config, Experiment, Problem, Run
from lexfit_services.queries import LARGEST_PAGE, PAGE_SIZE, find
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Dataset

_RUNS = select(Run.__table__)


def get_run(database: Database, experiment_id: UUID, number: int) -> schemas.Run:
    with database.read() as session:
        find(session, Experiment, experiment_id)
        this = _RUNS.where(Run.experiment_id == experiment_id, Run.number == number)
        if not (rows := session.execute(this).all()):
            raise NotFound("run", number)
        return _shown(session, experiment_id, rows)[0]


def list_runs(
    database: Database,
    experiment_id: UUID,
    query: schemas.RunQuery,
    after: int | None = None,
    limit: int = PAGE_SIZE,
) -> Page[schemas.Run]:
    """`after` is a run's number. Each page is read from an index, whatever the sort."""
    rows: list[Any] = []
    with database.read() as session:
        find(session, Experiment, experiment_id)
        for stretch in _stretches(session, experiment_id, query, after):
            if len(rows) <= limit:
                rows += session.execute(stretch.limit(limit + 1 - len(rows)))
        cursor = rows[limit - 1].number if len(rows) > limit else None
        return Page(items=_shown(session, experiment_id, rows[:limit]), next=cursor)


def runs_csv(database: Database, experiment_id: UUID, query: schemas.RunQuery) -> Iterator[bytes]:
    """Every run that matches, in pieces. No transaction stays open while a reader is slow."""
    first = list_runs(database, experiment_id, query, limit=LARGEST_PAGE)  # Faults show at once.

    def pages(page: Page[schemas.Run]) -> Iterator[list[schemas.Run]]:
        yield page.items
        while page.next is not None:
            page = list_runs(database, experiment_id, query, int(page.next), LARGEST_PAGE)
            yield page.items

    return csv_of(pages(first))


def _stretches(
    session: Session, experiment_id: UUID, query: schemas.RunQuery, after: int | None
) -> list[Select[Any]]:
    """The runs that have a value to sort by, and then those that have none.

    No one index gives that order in both directions, and the two databases place NULL apart.
    """
    runs = _RUNS.where(*matching(experiment_id, query))
    column = getattr(Run, query.sort)

    def ordered(stretch: Select[Any], keys: list[Any], cursor: tuple[Any, ...]) -> Select[Any]:
        if after is not None and cursor:
            key = tuple_(*keys)
            stretch = stretch.where(key < cursor if query.descending else key > cursor)
        return stretch.order_by(*(key.desc() if query.descending else key for key in keys))

    if query.sort == "number":
        return [ordered(runs, [Run.number], (after,))]
    last = select(column).where(Run.experiment_id == experiment_id, Run.number == after)
    value = None if after is None else session.scalar(last)
    unvalued = runs.where(column.is_(None))
    if after is not None and value is None:
        return [ordered(unvalued, [Run.number], (after,))]
    valued = ordered(runs.where(column.is_not(None)), [column, Run.number], (value, after))
    return [valued, ordered(unvalued, [column, Run.number], ())]


def _shown(session: Session, experiment_id: UUID, rows: Sequence[Any]) -> list[schemas.Run]:
    problems = select(Problem.position, Problem.name, Problem.dataset_id, Dataset.digest)
    problems = problems.join(Dataset, Dataset.id == Problem.dataset_id).where(
        Problem.experiment_id == experiment_id, Problem.position.in_({row.dataset for row in rows})
    )
    configs = select(Config).where(
        Config.experiment_id == experiment_id, Config.position.in_({row.config for row in rows})
    )
    problem_at = {problem.position: problem for problem in session.execute(problems)}
    config_at = {config.position: config for config in session.scalars(configs)}
    is_open = any(row.open_jobs for row in rows)
    running = set(session.scalars(running_in(experiment_id))) if is_open else set()

    def show(row: Any) -> schemas.Run:
        problem, config = problem_at[row.dataset], config_at[row.config]
        chosen = row.candidate if len(config.candidates) > 1 else 0
        is_running = row.number in running and not row.state.is_final
        joined = {
            "dataset": problem.name,
            "dataset_id": problem.dataset_id,
            "digest": problem.digest,
            "config": config.name,
            "method": config.method,
            "settings": None if chosen is None else config.candidates[chosen]["settings"],
            "state": JobState.RUNNING if is_running else row.state,
        }
        return schemas.Run.model_validate(row._asdict() | joined)

    return [show(row) for row in rows]
