import threading

import pytest

from lexfit.search.methods import METHODS
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.schema import open_database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker
from tests.service.toy import TOY


@pytest.fixture(autouse=True)
def _toy_method(monkeypatch):
    monkeypatch.setitem(METHODS, "toy", TOY)


@pytest.fixture(params=["sqlite", "postgresql"])
def service(request, tmp_path):
    """An empty service on each database, with no workers."""
    url = request.getfixturevalue("database_url") if request.param == "postgresql" else None
    settings = Settings(home=tmp_path, database_url=url)
    database = open_database(settings)
    yield Service(settings, database, LocalBell(threading.BoundedSemaphore()))
    database.close()


@pytest.fixture
def worker(service):
    """A worker that runs only when the test drains it."""
    worker = Worker(service)
    with worker.alive():
        yield worker
