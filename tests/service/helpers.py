"""A small table, and how to run the toy method on it."""

import threading
from contextlib import contextmanager

import uvicorn
from sqlalchemy import text

from lexfit.schemas import JobOptions
from lexfit.search.local import search_locally
from lexfit.search.spec import Spec
from lexfit.tables import select, table_of
from lexfit_api.app import create_app
from lexfit_services import jobs
from tests.service.servers import free_port, until

LINE = {"x": [1.0, 2.0, 3.0, 4.5, 6.0], "y": [3.0, 6.0, 9.0, 13.5, 18.0]}


def submit(service, max_time=None, max_work=None, **settings):
    budget = {"max_time": max_time, "max_work": max_work}
    options = JobOptions(target="y", method="toy", settings=settings, **budget)
    return jobs.submit_table(service, "line", table_of(LINE), options).id


def assert_undisturbed(job):
    """The job has the result that one thread gives, with no service."""
    settings = job.settings | {"sleep": 0, "gate": "", "fault": ""}
    spec = Spec.checked("toy", seed=job.seed, max_work=job.progress.work, settings=settings)
    outcome = search_locally(select(table_of(LINE), "y").data, spec)
    assert job.best.formula == str(outcome.report.best.formula)
    assert job.traits["trail"] == outcome.report.traits["trail"]
    assert job.traits["report"] == "final"


def sql(database, query):
    """The first column of what the query returns."""
    with database.begin() as session:
        result = session.connection().execute(text(query))
        return result.scalars().all() if result.returns_rows else None


@contextmanager
def serving(service):
    """The API on a thread of this process. It gives its URL."""
    config = uvicorn.Config(create_app(service), port=free_port(), log_config=None)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        until(lambda: server.started)
        yield f"http://127.0.0.1:{config.port}"
    finally:
        server.should_exit = True
        thread.join()
