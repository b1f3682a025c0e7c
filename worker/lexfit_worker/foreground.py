"""Working one job in this process, which spares `lexfit fit` starting a pool of workers."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any
from uuid import UUID

from lexfit import schemas
from lexfit.search.crew import Crew
from lexfit.search.protocol import Plan
from lexfit.search.rounds import Progress, Search
from lexfit_services import jobs
from lexfit_services.scheduling import checkpoints
from lexfit_services.scheduling.sweeper import sweeping
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from lexfit_services.version import VERSION
from lexfit_worker.lead import Lead
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker


class Foreground(Worker):
    """Submit a job to its `service`, and then call `finish`.

    To the database it is one worker. It shares rounds among a crew, as an estimator does.
    """

    _crew: Crew

    def __init__(self, settings: Settings, database: Database, workers: int) -> None:
        self._bell = LocalBell(threading.BoundedSemaphore())
        super().__init__(Service(settings, database, self._bell))
        self._workers = workers
        self._stopping = threading.Event()
        self._drained = threading.Event()

    def free_workers(self) -> int:
        return 1

    def run_round(self, search: Search, progress: Progress[Any], plan: Plan) -> Sequence[object]:
        return self._crew.run_round(progress, plan)

    def finish(self, job_id: UUID, show: Callable[[schemas.Job], None]) -> schemas.Job:
        """Work the job to its end. Ctrl-C cancels it, with the best found so far."""
        self.job_id = job_id
        try:
            with suppress(KeyboardInterrupt), self.alive(), sweeping(self.service):
                # Loaded here, where Ctrl-C can interrupt a first compilation.
                if standing := checkpoints.read_standing(self.service.database, job_id):
                    self._crew = Crew(self.searches.of(job_id, standing).search, self._workers)
                    if not self._watch(job_id, show):
                        self._conclude(job_id)
        finally:
            self._stopping.set()
            job = jobs.cancel_job(self.service.database, job_id)  # unless it has ended
        return job

    def _watch(self, job_id: UUID, show: Callable[[schemas.Job], None]) -> bool:
        """Work on a thread until the job ends, or else until Ctrl-C, and say whether it ended."""
        ended = False
        (thread := threading.Thread(target=self._work, daemon=True)).start()
        with suppress(KeyboardInterrupt):
            while not ended:
                self._drained.wait(0.2)
                self._drained.clear()
                show(job := jobs.get_job(self.service.database, job_id))
                ended = job.state.is_final
        self._stopping.set()
        self._bell.ring(1)
        thread.join()
        return ended

    def _conclude(self, job_id: UUID) -> None:
        standing = checkpoints.read_standing(self.service.database, job_id)
        if standing and standing.checkpoint and standing.version == VERSION:
            search = self.searches.of(job_id, standing).search
            turn = Lead(job_id, search, standing.checkpoint).conclude()
            checkpoints.save_last_turn(self.service.database, job_id, standing, turn)

    def _work(self) -> None:
        with closing(self._crew):
            while not self._stopping.is_set():
                self.drain(self._stopping.is_set)
                self._drained.set()
                self._bell.wait()
