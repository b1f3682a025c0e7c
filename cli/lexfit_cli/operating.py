"""`lexfit migrate` and `lexfit worker`."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from lexfit_cli.terminal import FAILED, Failure, say
from lexfit_services.scheduling.presence import count_alive
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from lexfit_services.storage.schema import open_database


@contextmanager
def needing_database() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise Failure(f"cannot use the database: {' '.join(str(error.orig).split())}") from None


@needing_database()
def migrate() -> None:
    open_database(Settings.from_environment(), upgrade=True).close()
    say("The database is up to date.")


@needing_database()
def work(concurrency: int) -> None:
    from lexfit_worker.cluster import run_celery

    ready = f"The worker is ready (concurrency {concurrency}). Ctrl-C stops it."
    run_celery(Settings.from_environment(), concurrency, on_ready=lambda: say(ready))


@needing_database()
def check_worker() -> int:
    with Database.of(Settings.from_environment()).read() as session:
        alive = count_alive(session, socket.gethostname())
    say(f"Live workers on this host: {alive}")
    return 0 if alive else FAILED
