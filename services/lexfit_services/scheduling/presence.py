"""Which workers are alive."""

import socket
from functools import cache

from sqlalchemy import Connection, Executable, delete, func, select
from sqlalchemy.orm import Session

from lexfit_services.scheduling.leases import UNTIL
from lexfit_services.scheduling.queue import IS_LEASED, count_ready
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database, upsert
from lexfit_services.storage.rows import Batch, Worker
from lexfit_services.version import VERSION

IS_ALIVE = Worker.alive_until > Clock()

_COUNT = select(func.count()).where(IS_ALIVE)
_COUNT_PEERS = _COUNT.where(Worker.version == VERSION)
_COUNT_BUSY = select(func.count()).select_from(Batch).where(IS_LEASED)
_COUNT_IDLE = select(_COUNT.scalar_subquery() - _COUNT_BUSY.scalar_subquery())


def announce(service: Service, name: str) -> None:
    """Count this worker as alive for one more lease."""
    worker = {"name": name, "host": socket.gethostname(), "version": VERSION}
    term = {"lease_seconds": service.settings.lease_seconds}
    with service.database.at_once() as connection:
        connection.execute(_announcing(connection.dialect.name), worker | term)


@cache
def _announcing(dialect: str) -> Executable:
    new = upsert(dialect, Worker).values(alive_until=UNTIL)
    later = {"alive_until": new.excluded.alive_until}
    statement: Executable = new.on_conflict_do_update(index_elements=["name"], set_=later)
    return statement


def withdraw(database: Database, name: str) -> None:
    with database.at_once() as connection:
        connection.execute(delete(Worker).where(Worker.name == name))


def count_alive(session: Session, host: str | None = None) -> int:
    return session.execute(_COUNT.where(Worker.host == host) if host else _COUNT).scalar_one()


def count_idle(connection: Connection) -> int:
    return int(connection.execute(_COUNT_IDLE).scalar_one())


def count_free(database: Database) -> int:
    """How many workers could share a new round: those that no waiting batch will occupy."""
    with database.reader.connect() as connection:
        alive = connection.execute(_COUNT_PEERS).scalar_one()
        return alive - count_ready(connection, most=alive)
