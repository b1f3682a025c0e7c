"""The one way back from every fault: lapsed leases become ready, and idle workers are woken.

Each step is a statement of its own, so a sweeper that freezes or is cut off holds no lock.
"""

import logging
from contextlib import AbstractContextManager, suppress

from sqlalchemy import Double, bindparam, case, delete, select, update

from lexfit_services.scheduling.leases import LEASE_COLUMNS, Lease, LeaseLost, fail
from lexfit_services.scheduling.periodic import repeating
from lexfit_services.scheduling.presence import count_idle
from lexfit_services.scheduling.queue import IS_LEASED, count_ready
from lexfit_services.scheduling.versions import pass_on_orphans
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Batch, BatchState, Sweep, Worker

MOST_DEATHS = 3
SWEEPS_PER_LEASE = 10
BATCH_HISTORY = 86400  # seconds

log = logging.getLogger("lexfit.service")

_RECENT = Sweep.started_at.between(Clock(-bindparam("within", type_=Double)), Clock())
_TAKE_TURN = (
    update(Sweep)
    .where(Sweep.started_at.is_(None) | ~_RECENT)
    .values(started_at=Clock())
    .returning(Sweep.succeeded_at > Clock(-bindparam("steady", type_=Double)))
)
_SUCCEED = update(Sweep).values(succeeded_at=Clock())

_LAPSED = select(Batch.id).where(IS_LEASED, Batch.leased_until < Clock())
_DEATHS = Batch.deaths + bindparam("blame")
_RELEASE = (
    update(Batch)
    .where(Batch.id.in_(_LAPSED.with_for_update(skip_locked=True).correlate(None)))
    .values(deaths=_DEATHS)
    .values(state=case((_DEATHS < MOST_DEATHS, BatchState.READY.value), else_=Batch.state))
    .returning(*LEASE_COLUMNS, Batch.deaths)
)
_OLD = select(Batch.id).where(Batch.finished_at < Clock(-BATCH_HISTORY), Batch.result.is_(None))
_OLD = _OLD.order_by(Batch.finished_at).limit(10_000).with_for_update(skip_locked=True)
_FORGET = (
    delete(Worker).where(Worker.alive_until < Clock()),
    delete(Batch).where(Batch.id.in_(_OLD.correlate(None))),
)


def sweeping(service: Service) -> AbstractContextManager[None]:
    """Sweep until the block ends. Any number of processes may: they take turns."""
    interval = service.settings.lease_seconds / SWEEPS_PER_LEASE
    return repeating("sweeper", interval, lambda: sweep(service, unless_within=interval / 2))


def sweep(service: Service, unless_within: float = 0.0) -> None:
    database, lease_seconds = service.database, service.settings.lease_seconds
    with database.at_once() as connection:
        spans = {"within": unless_within, "steady": lease_seconds / 2}
        if (turn := connection.execute(_TAKE_TURN, spans).first()) is None:
            return
    # If nobody could sweep, nobody could renew: the database was down, or the machine asleep.
    _release_lapsed(database, blame=bool(turn[0]))
    pass_on_orphans(database, lease_seconds)
    with database.at_once() as connection:
        for statement in (*_FORGET, _SUCCEED):
            connection.execute(statement)
        # A worker that wakes keeps claiming, so a busy one needs no ring.
        ready = count_ready(connection, most=max(1, count_idle(connection)))
    if ready:
        service.doorbell.ring(ready)


def _release_lapsed(database: Database, *, blame: bool) -> None:
    """Make lapsed batches ready, but fail the job of one that keeps killing its workers."""
    with database.at_once() as connection:
        lapsed = connection.execute(_RELEASE, {"blame": int(blame)}).all()
    for batch in lapsed:
        ids = {"job_id": batch.job_id, "batch_id": batch.id, "worker": batch.worker}
        log.warning("A lease has lapsed", extra=ids)
        if batch.deaths >= MOST_DEATHS:
            reason = f"{MOST_DEATHS} workers died on one of its batches, perhaps for lack of memory"
            with suppress(LeaseLost):
                fail(database, Lease.on(batch), reason)
                log.error("A job has failed: %s", reason, extra=ids)
