"""Whether the service can take jobs and finish them."""

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from lexfit.schemas import Health
from lexfit_services.scheduling.presence import count_alive
from lexfit_services.scheduling.queue import count_ready
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.rows import Sweep


def check_health(service: Service) -> Health:
    """Having no workers is not unhealthy: jobs wait, and workers may join at any time."""
    broker = service.doorbell.works()
    recent = Sweep.succeeded_at > Clock(-service.settings.lease_seconds)
    try:
        with service.database.read() as session:
            last_sweep, sweeper = session.execute(select(Sweep.succeeded_at, recent)).one()
            workers, ready = count_alive(session), count_ready(session)
    except SQLAlchemyError:
        return Health(healthy=False, database=False, broker=broker, sweeper=False)
    return Health(
        healthy=broker and bool(sweeper),
        database=True,
        broker=broker,
        sweeper=bool(sweeper),
        last_sweep=last_sweep,
        workers=workers,
        ready_batches=ready,
    )
