"""Whether the service can take jobs and finish them."""

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from lexfit.schemas import Health
from lexfit_services.probes import Probe
from lexfit_services.scheduling.presence import count_alive
from lexfit_services.scheduling.queue import count_ready
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.rows import Sweep


def check_health(service: Service) -> Health:
    """A server that hangs counts as down. Having no workers does not: they may join any time."""
    of_broker, of_database = Probe.of(_broker_works, service), Probe.of(_stored, service)
    broker = bool(of_broker.answer())
    if (stored := of_database.answer()) is None:
        return Health(healthy=False, database=False, broker=broker, sweeper=False)
    return stored.model_copy(update={"healthy": broker and stored.sweeper, "broker": broker})


def _broker_works(service: Service) -> bool:
    return service.doorbell.works()


def _stored(service: Service) -> Health | None:
    """The part that the database knows."""
    recent = Sweep.succeeded_at > Clock(-service.settings.lease_seconds)
    try:
        with service.database.read() as session:
            last_sweep, sweeper = session.execute(select(Sweep.succeeded_at, recent)).one()
            workers, ready = count_alive(session), count_ready(session)
    except SQLAlchemyError:
        return None
    return Health(
        healthy=False,
        database=True,
        broker=False,
        sweeper=bool(sweeper),
        last_sweep=last_sweep,
        workers=workers,
        ready_batches=ready,
    )
