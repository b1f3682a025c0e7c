"""Which workers are alive."""

import socket

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from lexfit_services.scheduling.queue import count_ready
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database, upsert
from lexfit_services.storage.rows import Worker


def announce(service: Service, name: str) -> None:
    """Count this worker as alive for one more lease."""
    alive = {"alive_until": Clock(service.settings.lease_seconds)}
    with service.database.begin() as session:
        worker = upsert(session, Worker).values(name=name, host=socket.gethostname(), **alive)
        session.execute(worker.on_conflict_do_update(index_elements=["name"], set_=alive))


def withdraw(database: Database, name: str) -> None:
    with database.begin() as session:
        session.execute(delete(Worker).where(Worker.name == name))


def count_alive(session: Session, host: str | None = None) -> int:
    alive = select(func.count()).where(Worker.alive_until > Clock())
    return session.execute(alive.where(Worker.host == host) if host else alive).scalar_one()


def count_free(database: Database) -> int:
    """How many workers could share a new round: those that no waiting batch will occupy."""
    with database.read() as session:
        alive = count_alive(session)
        return alive - count_ready(session, most=alive)
