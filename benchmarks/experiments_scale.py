"""What a page costs with few runs stored and with many, on both databases.

python -m benchmarks.experiments_scale [--few 1000] [--many 100000] [--summary 12000]

Each store holds one experiment, so every query on runs faces all of them. The runs are made up,
each with a job, a batch, a model and a point of its curve. One job in ten is listed as standing
alone. A page's cost is the least of several timings, turn about with its twin's. The API's pages
are timed as use cases, and the dashboard's as whole requests, in this process.
"""

import argparse
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
from fastapi.testclient import TestClient
from sqlalchemy import (
    Double,
    Integer,
    Text,
    Uuid,
    case,
    cast,
    delete,
    event,
    func,
    insert,
    select,
    text,
    update,
)

from lexfit.experiments.design import ExperimentRequest
from lexfit.experiments.schemas import RunFilter, RunQuery
from lexfit.schemas import JobState
from lexfit.schemas import Metric as Point
from lexfit.schemas import Model as Front
from lexfit.tables import table_of
from lexfit_api.app import create_app
from lexfit_services import datasets, jobs, results
from lexfit_services.experiments import aggregates, progress, runs, submitting, summary
from lexfit_services.experiments.rows import Experiment, Run, Trial
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Batch, Job, Metric, Model
from lexfit_services.storage.schema import open_database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker
from tests.service.servers import Postgres

CONFIGS, PAGE = 10, 50
Pages = dict[str, Callable[[], object]]


def store(settings: Settings, problems: int, count: int) -> tuple[Service, UUID]:
    """An experiment of about this many runs, all but the last ended."""
    database = open_database(settings)
    service = Service(settings, database, LocalBell(threading.BoundedSemaphore()))
    x = np.linspace(1, 2, 20)
    table = datasets.add_dataset(database, "d", table_of({"x": x, "y": x * x})).id
    request = ExperimentRequest(
        datasets=[{"dataset_id": table, "tags": [f"tag {i % 2}"]} for i in range(problems)],
        target="y",
        configs=[{"name": f"c{i}", "method": "mgp"} for i in range(CONFIGS)],
        seeds=[*range(count // problems // CONFIGS)],
    )
    experiment = submitting.submit_experiment(service, request)
    worker = Worker(service)
    worker.job_id = runs.get_run(database, experiment.id, 0).job_id
    worker.drain()  # One real job, for the others to copy.
    _fill(database, experiment.progress.runs, worker.job_id)
    if not database.is_embedded:  # as its autovacuum would
        with database.at_once() as direct:
            direct.execute(text("VACUUM ANALYZE"))
    return service, experiment.id


def _fill(database: Database, count: int, real: UUID) -> None:
    """The database makes every row, so that none passes through Python."""
    if database.is_embedded:
        new = func.printf("%032x", Run.number)
    else:
        new = cast(func.lpad(func.to_hex(Run.number), 32, "0"), Uuid)
    made_up = Run.number < count - 1
    copies = [
        (Job, Job.id == real, {"id": new, "standalone": Run.number % 10 == 0}),
        (Batch, Batch.job_id == real, {"id": new, "job_id": new}),
        (Model, (Model.job_id == real) & Model.recommended, {"id": new, "job_id": new}),
        (Metric, (Metric.job_id == real) & (Metric.position == 0), {"job_id": new}),
        (Trial, Trial.job_id == real, {"job_id": new, "run": Run.number}),
    ]
    with database.writer.begin() as connection:
        connection.execute(delete(Job).where(Job.id != real))
        for table, original, own in copies:
            columns = table.__table__.columns
            values = select(*(own.get(column.name, column) for column in columns))
            values = values.select_from(table).join(Run, made_up).where(original)
            connection.execute(insert(table).from_select(list(columns), values))
        connection.execute(delete(Job).where(Job.id == real))
        connection.execute(update(Run).where(made_up).values(job_id=new, **_outcome()))
        connection.execute(update(Experiment).values(succeeded=count - 1, waiting=1, open_jobs=0))


def _outcome() -> dict[str, Any]:
    """Values that are scattered by each run's number. One score in 50 is vast, or missing."""

    def scattered(salt: int) -> Any:
        return (
            cast((Run.number + salt) * (Run.number + 7919 * salt) % 1_000_003, Double) / 1_000_003
        )

    terms = " + ".join(f"0.{power}8364519027364512*x**{power}" for power in range(12))
    formula = cast(scattered(1), Text) + func.substr(terms, 1, cast(scattered(2) * 300, Integer))
    score = case((Run.number % 100 == 3, -5e13), (Run.number % 100 != 7, scattered(3)))
    names = "train_r2", "train_rmse", "test_rmse", "seconds"
    return {name: scattered(salt) for salt, name in enumerate(names, start=4)} | {
        "state": JobState.SUCCEEDED,
        "open_jobs": 0,
        "score": score,
        "test_r2": score,
        "size": 1 + cast(scattered(8) * 79, Integer),
        "formula": formula,
        "form": func.substr(formula, 1, 75),
        "finished_at": Clock(),
    }


def pages_of(service: Service, experiment: UUID) -> tuple[Pages, Pages]:
    """Lists and job pages, and then the queries that may have to read every run."""
    database = service.database
    browser = TestClient(create_app(service), "http://127.0.0.1", headers={"Accept": "text/html"})
    count = progress.get_experiment(database, experiment).progress.runs
    job = runs.get_run(database, experiment, count // 2).job_id

    def listing(after: int | None = None, **query: Any) -> Callable[[], object]:
        return lambda: runs.list_runs(database, experiment, RunQuery(**query), after, PAGE)

    def visit(path: str) -> Callable[[], object]:
        return lambda: browser.get(path).raise_for_status()

    def job_page() -> object:
        found = [results.list_results(database, kind, job) for kind in (Front, Point)]
        return jobs.get_job(database, job), found

    bounded: Pages = {
        "jobs": lambda: jobs.list_jobs(database, limit=PAGE),
        "jobs, from the middle": lambda: jobs.list_jobs(database, after=job, limit=PAGE),
        "jobs that failed": lambda: jobs.list_jobs(database, JobState.FAILED, limit=PAGE),
        "a job with its results": job_page,
        "experiments": lambda: progress.list_experiments(database),
        "a run": lambda: runs.get_run(database, experiment, count // 2),
        "runs": listing(),
        "runs, from the middle": listing(count // 2),
        "runs that failed": listing(state="failed"),
        "runs that are running": listing(state="running"),
        "runs of a data set": listing(dataset="d_9"),
        "runs of a configuration": listing(config="c9"),
        "runs by score": listing(sort="score", descending=True),
        "runs by score, from the middle": listing(count // 2, sort="score"),
        "runs of a configuration by size": listing(config="c9", sort="size"),
        "dashboard: first page": visit("/"),
        "dashboard: jobs": visit("/jobs"),
        "dashboard: jobs that failed": visit("/jobs?state=failed"),
        "dashboard: jobs by a word": visit("/jobs?search=mgp"),
        "dashboard: a job": visit(f"/jobs/{job}"),
        "dashboard: data sets": visit("/datasets"),
        "dashboard: a data set": visit(f"/datasets/{jobs.get_job(database, job).dataset_id}"),
        "dashboard: experiments": visit("/experiments"),
        "dashboard: an experiment": visit(f"/experiments/{experiment}"),
        "dashboard: its runs": visit(f"/experiments/{experiment}/runs"),
        "dashboard: its runs by score": visit(f"/experiments/{experiment}/runs?sort=score"),
    }
    scanning: Pages = {
        "runs of a data set by seconds": listing(dataset="d_9", sort="seconds"),
        "a filter that no run meets": listing(recovered=True, sort="score"),
        "aggregates by configuration": lambda: aggregates.aggregate_runs(
            database, experiment, ["config"], RunFilter()
        ),
        "recurring formulas": lambda: aggregates.list_formulas(database, experiment, RunFilter()),
        "dashboard: a word that no job has": visit("/jobs?search=nothing"),
        "dashboard: workers, every run fresh": visit("/workers"),
    }
    return bounded, scanning


def least(calls: list[Callable[[], object]], repeats: int) -> list[float]:
    """Milliseconds."""
    times = np.zeros((repeats, len(calls)))
    for turn, which in np.ndindex(times.shape):
        start = time.perf_counter()
        calls[which]()
        times[turn, which] = time.perf_counter() - start
    return [*1000 * times.min(axis=0)]


def print_plan(database: Database, page: Callable[[], object]) -> None:
    """Of the slowest statement that the page makes."""
    with _statements(database) as made:
        page()
    with database.engine.connect() as connection:
        times = least([lambda one=one: connection.exec_driver_sql(*one).all() for one in made], 1)
        statement, parameters = made[np.argmax(times)]
        explain = "EXPLAIN QUERY PLAN" if database.is_embedded else "EXPLAIN ANALYZE"
        for row in connection.exec_driver_sql(f"{explain} {statement}", parameters):
            print(f"      {row[-1][:150]}")


@contextmanager
def _statements(database: Database) -> Iterator[list[tuple[str, Any]]]:
    made = []

    def note(_: Any, __: Any, statement: str, parameters: Any, *___: Any) -> None:
        if statement.startswith("SELECT"):
            made.append((statement, parameters))

    event.listen(database.engine, "before_cursor_execute", note)
    yield made
    event.remove(database.engine, "before_cursor_execute", note)


def measure(name: str, settings: Callable[[str], Settings], options: argparse.Namespace) -> None:
    few, many = store(settings("few"), 10, options.few), store(settings("many"), 10, options.many)
    print(f"\n{name:38}{options.few:>9,}{options.many:>9,}  runs; milliseconds")
    kinds = ("Worst list or job page (target 2x)", 15), ("Worst query of all", 3)
    for (kind, repeats), small, large in zip(kinds, pages_of(*few), pages_of(*many), strict=True):
        times = {page: least([small[page], large[page]], repeats) for page in small}
        for page, (before, after) in times.items():
            print(f"  {page:36}{before:9.1f}{after:9.1f}{after / before:7.1f}x")
        worst = max(times, key=lambda page: times[page][1] / times[page][0])
        print(f"    {kind}: {worst}")
        print_plan(many[0].database, large[worst])
    aim = " (target 1,000)"
    medium = store(settings("medium"), options.summary // 100, options.summary)
    for count, (service, experiment) in (options.summary, medium), (options.many, many):
        (took,) = least(
            [lambda d=service.database, e=experiment: summary.summarise(d, e).model_dump_json()], 3
        )
        print(
            f"  A summary of {count:,} runs, as JSON: {took:.0f} ms"
            + aim * (count == options.summary)
        )
    for service, _ in few, many, medium:
        service.database.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--few", type=int, default=1000)
    parser.add_argument("--many", type=int, default=100_000)
    parser.add_argument("--summary", type=int, default=12_000, help="100 runs to a data set")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        measure("SQLite", lambda name: Settings(home=Path(home, name), database_url=None), options)
    with Postgres() as server:
        measure("PostgreSQL", lambda n: Settings(database_url=server.create_database(n)), options)


if __name__ == "__main__":
    main()
