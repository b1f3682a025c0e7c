"""Runs grouped by the database: figures by facet, and how often each formula recurs."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar
from uuid import UUID

from sqlalchemy import ColumnElement, Select, case, func, select
from sqlalchemy.orm import Session

from lexfit.experiments.schemas import Aggregate, Facet, Recurrence, RunFilter
from lexfit.schemas import JobState, Page
from lexfit_services.experiments.queries import OF_CONFIG, OF_PROBLEM, OF_TAG, matching, running_in
from lexfit_services.experiments.rows import Config, Experiment, Problem, Run, Tag
from lexfit_services.queries import PAGE_SIZE, find
from lexfit_services.storage.database import Database

ItemT = TypeVar("ItemT")
Rows: TypeAlias = "Select[*tuple[Any, ...]]"

# PostgreSQL raises an error where a sum or an average overflows, and R² has no lower bound.
_HEADROOM = 2.0**30


def aggregate_runs(
    database: Database,
    experiment_id: UUID,
    by: Sequence[Facet],
    wanted: RunFilter,
    after: int | None = None,
    limit: int = PAGE_SIZE,
) -> Page[Aggregate]:
    """In the order of the facets. A run counts under each of its data set's tags."""
    by = list(dict.fromkeys(by))
    is_running = (Run.state == JobState.QUEUED) & Run.number.in_(running_in(experiment_id))
    facets: dict[Facet, Any] = {
        "dataset": Run.dataset,
        "config": Run.config,
        "seed": Run.seed,
        "tag": Tag.tag,
        "state": case((is_running, JobState.RUNNING.value), else_=Run.state),
    }
    keys = [facets[facet].label(f"by_{facet}") for facet in by]
    query = select(*keys, *_figures()).select_from(Run).where(*matching(experiment_id, wanted))
    query = query.join(Tag, OF_TAG) if "tag" in by else query
    with database.read() as session:
        find(session, Experiment, experiment_id)
        names = {
            "dataset": names_of(session, Problem, experiment_id),
            "config": names_of(session, Config, experiment_id),
        }

        def show(row: Any) -> Aggregate:
            values = zip(by, row, strict=False)
            key = {facet: names[facet][at] if facet in names else at for facet, at in values}
            return Aggregate(key=key, **row._asdict())

        return _page(session, query.group_by(*keys).order_by(*keys), show, after, limit)


def list_formulas(
    database: Database,
    experiment_id: UUID,
    wanted: RunFilter,
    after: int | None = None,
    limit: int = PAGE_SIZE,
) -> Page[Recurrence]:
    """By data set and configuration, and then the commonest first."""
    counted = recurrences(experiment_id, wanted).subquery()
    names = Problem.name.label("dataset"), Config.name.label("config")
    query = select(*names, counted.c.form, counted.c.runs, counted.c.run).select_from(counted)
    first = (Run.experiment_id == experiment_id) & (Run.number == counted.c.run)
    query = query.join(Run, first).join(Problem, OF_PROBLEM).join(Config, OF_CONFIG)
    query = query.order_by(counted.c.dataset, counted.c.config, counted.c.place)
    with database.read() as session:
        find(session, Experiment, experiment_id)
        return _page(session, query, Recurrence.model_validate, after, limit)


def recurrences(experiment_id: UUID, wanted: RunFilter) -> Rows:
    """Each distinct form of each data set and configuration, with its place among the others."""
    cell = Run.dataset, Run.config
    runs, first = func.count().label("runs"), func.min(Run.number).label("run")
    place = func.row_number().over(partition_by=cell, order_by=[runs.desc(), first]).label("place")
    rivals = func.count().over(partition_by=cell).label("forms")
    query = select(*cell, Run.form, runs, first, place, rivals).group_by(*cell, Run.form)
    return query.where(*matching(experiment_id, wanted), Run.form.is_not(None))


def names_of(session: Session, table: type[Problem | Config], experiment_id: UUID) -> list[str]:
    names = select(table.name).where(table.experiment_id == experiment_id)
    return list(session.scalars(names.order_by(table.position)))


def _figures() -> list[ColumnElement[Any]]:
    ends = [state for state in JobState if state.is_final]
    mean_score = func.sum(Run.score / _HEADROOM) / func.count(Run.score) * _HEADROOM
    return [
        func.count().label("runs"),
        *(func.count().filter(Run.state == state).label(state.value) for state in ends),
        func.count().filter(Run.recovered.is_(True)).label("recovered"),
        mean_score.label("mean_score"),
        func.min(Run.score).label("min_score"),
        func.max(Run.score).label("max_score"),
        func.avg(Run.size).label("mean_size"),
        func.sum(Run.seconds).label("seconds"),
    ]


def _page(
    session: Session,
    query: Rows,
    show: Callable[[Any], ItemT],
    after: int | None,
    limit: int,
) -> Page[ItemT]:
    """Groups are made anew for each page, so here the cursor counts those already seen."""
    rows = session.execute(query.offset(after).limit(limit + 1)).all()
    cursor = (after or 0) + limit if len(rows) > limit else None
    return Page(items=[show(row) for row in rows[:limit]], next=cursor)
