"""The claim loop. Celery, the embedded pool and `lexfit fit` differ only in what wakes it."""

import logging
import os
import secrets
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from math import inf
from time import perf_counter
from typing import Any
from uuid import UUID

from sqlalchemy.exc import DBAPIError

from lexfit.search import wire
from lexfit.search.protocol import Plan
from lexfit.search.rounds import Progress, Search, one_blas_thread
from lexfit_services import logs
from lexfit_services.errors import NotFound
from lexfit_services.scheduling import checkpoints, leases, presence, versions
from lexfit_services.scheduling.checkpoints import Standing
from lexfit_services.scheduling.leases import Lease, LeaseLost
from lexfit_services.scheduling.periodic import repeating
from lexfit_services.service import Service
from lexfit_services.storage.database import is_outage
from lexfit_services.storage.rows import BatchKind
from lexfit_services.version import VERSION
from lexfit_worker.lead import Lead
from lexfit_worker.searches import Loaded, Searches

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
        self.searches = Searches(service)
        self._held: set[Lease] = set()
        self._dropped: set[Lease] = set()  # in an outage; handed back once the database answers
        self._is_retired = False  # Its jobs then pass to another version.
        self._free = 1  # workers, when they were last counted
        self._last_batch = perf_counter()

    @contextmanager
    def alive(self) -> Iterator[None]:
        """Renew this worker's leases, and count it among the workers, until the block ends."""
        interval = self.service.settings.lease_seconds / PULSES_PER_LEASE
        with one_blas_thread(), repeating("lease keeper", interval, self._pulse):
            yield
        with suppress(DBAPIError):
            self._hand_back_dropped()
            if self.job_id is None:
                presence.withdraw(self.service.database, self.name)

    def free_workers(self) -> int:
        self._free = presence.count_free(self.service.database)
        return self._free

    def run_round(self, search: Search, progress: Progress[Any], plan: Plan) -> Sequence[object]:
        """Run a round that does not fan out, and give its results in unit order."""
        return [search.run(progress, range(plan.units))]

    def drain(self, stopping: Callable[[], bool] = _never, seconds: float = inf) -> None:
        """Run batches until none is ready. To stop, it finishes a batch and queues the next."""
        deadline = perf_counter() + seconds
        lease = None
        try:
            while not stopping() and perf_counter() < deadline:
                if not (lease := lease or self._claim()):
                    return
                lease = self.run(lease, stopping)
            if lease:
                leases.hand_back(self.service.database, lease)
                lease = None
            self.service.doorbell.ring(1)
        except DBAPIError as error:
            log.error("Worker %s cannot use the database: %s", self.name, error.orig)
            if versions.is_outdated(self.service.database):
                log.error("Worker %s retires, as the tables are from a newer Lexfit", self.name)
                self._is_retired = True
        finally:
            if lease:  # or the process has been told to exit
                self._dropped.add(lease)

    def run(self, lease: Lease, stopping: Callable[[], bool] = _never) -> Lease | None:
        """Run one batch. The result is the job's next, if that has fallen to this worker."""
        self._held.add(lease)
        try:
            with logs.about(job_id=lease.job_id, batch_id=lease.batch_id, worker=self.name):
                return self._run_or_fail(lease, stopping)
        except (LeaseLost, NotFound):  # A data set is deleted only after its jobs.
            return None
        finally:
            self._held.discard(lease)
            self._last_batch = perf_counter()

    def _claim(self) -> Lease | None:
        if self._is_retired:
            return None
        favourite = self.searches.favourite
        lease = favourite and leases.claim(self.service, self.name, favourite)
        return lease or leases.claim(self.service, self.name, self.job_id)

    def _run_or_fail(self, lease: Lease, stopping: Callable[[], bool]) -> Lease | None:
        try:
            return self._run(lease, stopping)
        except (LeaseLost, NotFound):
            raise
        except MemoryError as error:
            if self.searches.clear(lease.job_id):
                return lease  # Other jobs' data was in the way.
            reason = f"a worker ran out of memory on one of its batches. {error}".strip()
            log.error("A job has failed: %s", reason)
        except Exception as error:
            is_refused = isinstance(error, DBAPIError)
            if is_outage(error) or (is_refused and versions.is_outdated(self.service.database)):
                raise
            # A search is deterministic, so another try would end alike.
            reason = f"{type(error).__name__}: {error}"
            log.exception("A job has failed")
        self.searches.ended(lease.job_id)
        leases.fail(self.service.database, lease, reason)
        return None

    def _run(self, lease: Lease, stopping: Callable[[], bool]) -> Lease | None:
        standing = checkpoints.open_batch(self.service.database, lease)
        if standing.version != VERSION:
            log.warning("Taking over a job of Lexfit %s", standing.version)
            return versions.adopt(self.service, lease)
        loaded = self.searches.of(lease.job_id, standing)
        if not (standing.checkpoint and lease.kind is BatchKind.RUN):
            return self._lead(lease, standing, loaded, stopping)
        search, began = loaded.search, perf_counter()
        result = search.run(search.load_progress(standing.checkpoint.progress), lease.units)
        seconds = perf_counter() - began
        return checkpoints.save_result(self.service, lease, wire.encode(result), seconds)

    def _lead(
        self, lease: Lease, standing: Standing, loaded: Loaded, stopping: Callable[[], bool]
    ) -> Lease | None:
        if standing.checkpoint is None:
            log.info("A job has started")
        search, began = loaded.search, perf_counter()
        lead = Lead(lease.job_id, search, standing.checkpoint)
        if lease.kind is BatchKind.MERGE:
            results, seconds = checkpoints.read_results(self.service.database, lease)
            lead.merge([search.load_result(result) for result in results], seconds)
        turn = lead.carry_on(self.free_workers, self.run_round, stopping)
        if loaded.bench and turn.report:
            verdict = loaded.bench.judge(turn.report) if turn.is_last else None
            turn = replace(turn, report=loaded.bench.with_ranges(turn.report), verdict=verdict)
        kept = checkpoints.save_turn(self.service, lease, standing, turn, perf_counter() - began)
        if turn.is_last:
            log.info("A job has succeeded")
            self.searches.ended(lease.job_id)
        elif not kept:  # This worker claims one batch itself.
            self.service.doorbell.ring(max(1, min(len(turn.batches), self._free) - 1))
        return kept

    def _pulse(self) -> None:
        for lease in self._held.copy():
            leases.renew(self.service, lease)
        self._hand_back_dropped()
        if self.job_id is None and not self._is_retired:
            presence.announce(self.service, self.name)
            is_idle = perf_counter() - self._last_batch > self.service.settings.lease_seconds
            if is_idle and not self._held:
                self.searches.rest()

    def _hand_back_dropped(self) -> None:
        for lease in self._dropped.copy():
            leases.hand_back(self.service.database, lease)
            self._dropped.discard(lease)
