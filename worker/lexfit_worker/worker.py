"""The claim loop. Celery, the embedded pool and `lexfit fit` differ only in what wakes it."""

import logging
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from math import inf
from time import perf_counter
from uuid import UUID

from sqlalchemy.exc import DBAPIError

from lexfit.search import wire
from lexfit.search.rounds import one_blas_thread
from lexfit_services.scheduling import checkpoints, leases, presence
from lexfit_services.scheduling.leases import Lease, LeaseLost
from lexfit_services.scheduling.periodic import repeating
from lexfit_services.service import Service
from lexfit_services.storage.database import is_outage
from lexfit_services.storage.rows import BatchKind
from lexfit_worker.lead import Lead
from lexfit_worker.searches import Searches

PULSES_PER_LEASE = 5

log = logging.getLogger("lexfit.worker")


def _never() -> bool:
    return False


class Worker:
    """Claims batches and runs them, inside `alive`. Several threads may drain one worker."""

    job_id: UUID | None = None  # If set, it takes no other job's batches.

    def __init__(self, service: Service) -> None:
        self.service = service
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.searches = Searches(service.database)
        self._held: set[Lease] = set()
        self._dropped: set[Lease] = set()  # in an outage; handed back once the database answers

    @contextmanager
    def alive(self) -> Iterator[None]:
        """Renew this worker's leases, and count it among the workers, until the block ends."""
        interval = self.service.settings.lease_seconds / PULSES_PER_LEASE
        with one_blas_thread(), repeating("lease keeper", interval, self._pulse):
            yield
        if self.job_id is None:
            with suppress(DBAPIError):
                presence.withdraw(self.service.database, self.name)

    def free_workers(self) -> int:
        return presence.count_free(self.service.database)

    def drain(self, stopping: Callable[[], bool] = _never, seconds: float = inf) -> None:
        """Run batches until none is ready. To stop, it finishes a batch and queues the next."""
        deadline = perf_counter() + seconds
        lease = None
        try:
            while not stopping() and perf_counter() < deadline:
                if not (lease := lease or leases.claim(self.service, self.name, self.job_id)):
                    return
                lease = self.run(lease, stopping)
            if lease:
                leases.hand_back(self.service.database, lease)
            self.service.doorbell.ring(1)
        except DBAPIError as error:
            log.error("Worker %s cannot use the database: %s", self.name, error.orig)
            if lease:
                self._dropped.add(lease)

    def run(self, lease: Lease, stopping: Callable[[], bool] = _never) -> Lease | None:
        """Run one batch. The result is the job's next, if that has fallen to this worker."""
        self._held.add(lease)
        try:
            return self._run(lease, stopping)
        except LeaseLost:
            pass
        except Exception as error:
            if is_outage(error):
                raise
            # A search is deterministic, so another try would end alike.
            log.exception("Job %s has failed", lease.job_id)
            with suppress(LeaseLost):
                leases.fail(self.service.database, lease, f"{type(error).__name__}: {error}")
        finally:
            self._held.discard(lease)
        return None

    def _run(self, lease: Lease, stopping: Callable[[], bool]) -> Lease | None:
        checkpoint = checkpoints.open_checkpoint(self.service.database, lease)
        search = self.searches.of(lease.job_id)
        if checkpoint and lease.kind is BatchKind.RUN:
            began = perf_counter()
            result = wire.encode(search.run(search.load_progress(checkpoint.progress), lease.units))
            return checkpoints.save_result(self.service, lease, result, perf_counter() - began)
        lead = Lead(lease.job_id, search, checkpoint)
        if lease.kind is BatchKind.MERGE:
            results, seconds = checkpoints.read_results(self.service.database, lease)
            lead.merge([search.load_result(result) for result in results], seconds)
        turn = lead.carry_on(self.free_workers, stopping)
        verdict = self.searches.judge(lease.job_id, turn.report) if turn.ended else None
        return checkpoints.save_turn(self.service, lease, turn, verdict)

    def _pulse(self) -> None:
        for lease in self._held.copy():
            leases.renew(self.service, lease)
        for lease in self._dropped.copy():
            leases.hand_back(self.service.database, lease)
            self._dropped.discard(lease)
        if self.job_id is None:
            presence.announce(self.service, self.name)
