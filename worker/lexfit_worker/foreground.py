"""Working one job on threads of this process, which spares `lexfit fit` starting any other."""

import threading
from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

from lexfit import schemas
from lexfit_services import jobs
from lexfit_services.scheduling import checkpoints
from lexfit_services.scheduling.sweeper import sweeping
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from lexfit_worker.lead import Lead
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker


class Foreground(Worker):
    """Submit a job to its `service`, and then call `finish`."""

    def __init__(self, settings: Settings, database: Database, threads: int) -> None:
        self._bell = LocalBell(threading.BoundedSemaphore(threads))
        super().__init__(Service(settings, database, self._bell))
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(threads)]
        self._stopping = threading.Event()
        self._drained = threading.Event()
        self._gains_from_threads = False

    def free_workers(self) -> int:
        self._free = len(self._threads) if self._gains_from_threads else 1
        return self._free

    def finish(self, job_id: UUID, show: Callable[[schemas.Job], None]) -> schemas.Job:
        """Work the job to its end. Ctrl-C cancels it, with the best found so far."""
        self.job_id = job_id
        try:
            with suppress(KeyboardInterrupt), self.alive(), sweeping(self.service):
                # Loaded here, where Ctrl-C can interrupt a first compilation.
                if standing := checkpoints.read_standing(self.service.database, job_id):
                    method = self.searches.of(job_id, standing).search.method
                    self._gains_from_threads = method.gains_from_threads
                if not self._watch(job_id, show):
                    self._conclude(job_id)
        finally:
            self._stopping.set()
            job = jobs.cancel_job(self.service.database, job_id)  # unless it has ended
        return job

    def _watch(self, job_id: UUID, show: Callable[[schemas.Job], None]) -> bool:
        """Run the threads until the job ends, or else until Ctrl-C, and say whether it ended."""
        ended = False
        for thread in self._threads:
            thread.start()
        with suppress(KeyboardInterrupt):
            while not ended:
                self._drained.wait(0.2)
                self._drained.clear()
                show(job := jobs.get_job(self.service.database, job_id))
                ended = job.state.is_final
        self._stopping.set()
        self._bell.ring(len(self._threads))
        for thread in self._threads:
            thread.join()
        return ended

    def _conclude(self, job_id: UUID) -> None:
        standing = checkpoints.read_standing(self.service.database, job_id)
        if standing and standing.checkpoint:
            search = self.searches.of(job_id, standing).search
            turn = Lead(job_id, search, standing.checkpoint).conclude()
            checkpoints.save_last_turn(self.service.database, job_id, standing, turn)

    def _work(self) -> None:
        while not self._stopping.is_set():
            self.drain(self._stopping.is_set)
            self._drained.set()
            self._bell.wait()
