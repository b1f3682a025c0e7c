"""The one way back from every fault: lapsed leases become ready, and idle workers are woken."""

import logging
from contextlib import AbstractContextManager, suppress

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from lexfit_services.scheduling.leases import Lease, LeaseLost, fail
from lexfit_services.scheduling.periodic import repeating
from lexfit_services.scheduling.queue import count_ready
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.rows import Batch, BatchState, Sweep, Worker

MOST_DEATHS = 3
MOST_RINGS = 64  # A worker that wakes keeps claiming, so more would only flood the broker.
SWEEPS_PER_LEASE = 10
BATCH_HISTORY = 86400  # seconds

log = logging.getLogger("lexfit.service")


def sweeping(service: Service) -> AbstractContextManager[None]:
    """Sweep until the block ends. Any number of processes may: they take turns."""
    interval = service.settings.lease_seconds / SWEEPS_PER_LEASE
    return repeating("sweeper", interval, lambda: sweep(service, unless_within=interval / 2))


def sweep(service: Service, unless_within: float = 0.0) -> None:
    with service.database.begin() as session:
        # If nobody could sweep, nobody could renew: the database was down, or the machine asleep.
        steady = Sweep.succeeded_at > Clock(-service.settings.lease_seconds / 2)
        due = Sweep.started_at.is_(None) | ~Sweep.started_at.between(Clock(-unless_within), Clock())
        turn = update(Sweep).where(due).values(started_at=Clock()).returning(steady)
        if (taken := session.execute(turn).first()) is None:
            return
        deadly = _release_lapsed(session, blame=bool(taken[0]))
        _forget(session)
        ready = count_ready(session, most=MOST_RINGS)
    for lease in deadly:
        reason = f"{MOST_DEATHS} workers died on one of its batches, perhaps for lack of memory"
        with suppress(LeaseLost):
            fail(service.database, lease, reason)
    if ready:
        service.doorbell.ring(ready)
    with service.database.begin() as session:
        session.execute(update(Sweep).values(succeeded_at=Clock()))


def _release_lapsed(session: Session, *, blame: bool) -> list[Lease]:
    """Make lapsed batches ready, but for those that keep killing their workers: return those."""
    lapsed = select(Batch).where(Batch.state == BatchState.LEASED, Batch.leased_until < Clock())
    deadly = []
    for batch in session.scalars(lapsed.with_for_update(skip_locked=True)):
        log.warning("Job %s: the lease of worker %s has lapsed", batch.job_id, batch.worker)
        batch.deaths += blame
        if batch.deaths >= MOST_DEATHS:
            deadly.append(Lease.on(batch))
        else:
            batch.state = BatchState.READY
    return deadly


def _forget(session: Session) -> None:
    session.execute(delete(Worker).where(Worker.alive_until < Clock()))
    old = select(Batch.id).where(Batch.finished_at < Clock(-BATCH_HISTORY), Batch.result.is_(None))
    session.execute(delete(Batch).where(Batch.id.in_(old.limit(10_000).correlate(None))))
