"""What a page costs with few runs stored and with many, on both databases.

python -m benchmarks.experiments_scale [--few 1000] [--many 100000] [--summary 12000]

Each store holds one experiment, so every query on runs faces all of them. The runs are made up,
each with a job, a model and a point of its curve. A page's cost is the least of several timings of
its use case, turn about with its twin's; HTTP would add the same to both.
"""

import argparse
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import delete, event, insert, select, text, update

from lexfit.experiments.design import ExperimentRequest
from lexfit.experiments.schemas import RunFilter, RunQuery
from lexfit.schemas import JobState
from lexfit.schemas import Metric as Point
from lexfit.schemas import Model as Front
from lexfit.tables import table_of
from lexfit_services import datasets, jobs, results
from lexfit_services.experiments import aggregates, progress, runs, submitting, summary
from lexfit_services.experiments.rows import Experiment, Run, Trial
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.columns import new_id
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Job, Metric, Model
from lexfit_services.storage.schema import open_database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker
from tests.service.servers import Postgres

CONFIGS, PAGE = 10, 50
Pages = dict[str, Callable[[], object]]


def store(settings: Settings, problems: int, count: int) -> tuple[Database, UUID]:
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
    _fill(database, experiment.id, experiment.progress.runs, worker.job_id)
    return database, experiment.id


def _fill(database: Database, experiment: UUID, count: int, real: UUID) -> None:
    with database.begin() as session:
        copied = {
            table: session.execute(select(table.__table__).where(key == real)).first()._asdict()
            for table in (Job, Model, Metric, Trial)
            for key in [table.id if table is Job else table.job_id]
        }
        session.execute(delete(Job))
        ended = {"succeeded": count - 1, "waiting": 1, "open_jobs": 0}
        session.execute(update(Experiment).values(ended))
    numbers, rng = iter(range(count - 1)), random.Random(0)
    while ids := {number: new_id() for number in islice(numbers, 5000)}:
        own: dict[Any, list[dict]] = {
            Job: [{"id": job} for job in ids.values()],
            Model: [{"id": new_id(), "job_id": job, "recommended": True} for job in ids.values()],
            Metric: [{"job_id": job} for job in ids.values()],
            Trial: [{"job_id": job, "run": number} for number, job in ids.items()],
        }
        with database.begin() as session:
            for table, rows in own.items():
                session.execute(insert(table.__table__), [copied[table] | row for row in rows])
            made_up = [
                _outcome(rng) | {"experiment_id": experiment, "number": number, "job_id": job}
                for number, job in ids.items()
            ]
            session.execute(update(Run), made_up)
    if not database.is_embedded:  # as its autovacuum would
        with database.at_once() as direct:
            direct.execute(text("VACUUM ANALYZE"))


def _outcome(rng: random.Random) -> dict[str, Any]:
    formula = " + ".join(f"{rng.random()}*x**{power}" for power in range(rng.randint(1, 12)))
    scores = {name: rng.random() for name in ("train_r2", "train_rmse", "test_rmse", "seconds")}
    score = rng.choices([rng.random(), -5e13, None], [98, 1, 1])[0]
    return scores | {
        "state": JobState.SUCCEEDED,
        "open_jobs": 0,
        "score": score,
        "test_r2": score,
        "size": rng.randint(1, 80),
        "formula": formula,
        "form": formula[: len(formula) // 2],
        "finished_at": datetime.now(UTC),
    }


def pages_of(database: Database, experiment: UUID) -> tuple[Pages, Pages]:
    """Lists and job pages, and then the queries that may have to read every run."""
    count = progress.get_experiment(database, experiment).progress.runs
    job = runs.get_run(database, experiment, count // 2).job_id

    def listing(after: int | None = None, **query: Any) -> Callable[[], object]:
        return lambda: runs.list_runs(database, experiment, RunQuery(**query), after, PAGE)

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
    }
    scanning: Pages = {
        "runs of a data set by seconds": listing(dataset="d_9", sort="seconds"),
        "a filter that no run meets": listing(recovered=True, sort="score"),
        "aggregates by configuration": lambda: aggregates.aggregate_runs(
            database, experiment, ["config"], RunFilter()
        ),
        "recurring formulas": lambda: aggregates.list_formulas(database, experiment, RunFilter()),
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
    print(f"\n{name:36}{options.few:>9,}{options.many:>9,}  runs; milliseconds")
    kinds = ("Worst list or job page (target 2x)", 15), ("Worst query of all", 3)
    for (kind, repeats), small, large in zip(kinds, pages_of(*few), pages_of(*many), strict=True):
        times = {page: least([small[page], large[page]], repeats) for page in small}
        for page, (before, after) in times.items():
            print(f"  {page:34}{before:9.1f}{after:9.1f}{after / before:7.1f}x")
        worst = max(times, key=lambda page: times[page][1] / times[page][0])
        print(f"    {kind}: {worst}")
        print_plan(many[0], large[worst])
    medium = store(settings("medium"), options.summary // 100, options.summary)
    for count, (database, experiment) in (options.summary, medium), (options.many, many):
        (took,) = least(
            [lambda d=database, e=experiment: summary.summarise(d, e).model_dump_json()], 3
        )
        print(f"  A summary of {count:,} runs, as JSON: {took:.0f} ms")
    for database, _ in few, many, medium:
        database.close()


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
