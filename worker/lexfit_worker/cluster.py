"""A cluster's worker: Celery's pool, with the claim loop in each of its processes."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from billiard import active_children, pool
from celery import signals
from sqlalchemy.orm import configure_mappers

from lexfit.search.methods import compile_kernels
from lexfit_services.logs import configure_logging
from lexfit_services.scheduling.periodic import repeating
from lexfit_services.scheduling.queue import count_ready
from lexfit_services.scheduling.sweeper import sweeping
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from lexfit_services.storage.schema import open_database
from lexfit_worker.broker import STINT, TASK, CeleryBell, celery_app
from lexfit_worker.worker import Worker

LAST_CALL = 5.0  # seconds that an interrupted child gets to hand its batch back

log = logging.getLogger("lexfit.worker")


def run_celery(settings: Settings, concurrency: int, on_ready: Callable[[], None]) -> None:
    """Work until SIGTERM or Ctrl-C. This process only supervises, and holds no connection."""
    app = celery_app(settings)
    signals.setup_logging.connect(lambda **_: configure_logging(settings), weak=False)
    open_database(settings).close()
    compile_kernels()  # before the fork, so that a replacement child starts at once
    configure_mappers()
    gc.freeze()  # The children then neither scan nor copy what they inherit.
    # A child that leaves looks this often, 0.1 s apart, for its results to have been read. Celery
    # does not read those of tasks that it has lost track of, and ours hold nothing.
    pool.GUARANTEE_MESSAGE_CONSUMPTION_RETRY_LIMIT = 5
    child = _Child(settings)
    signals.worker_ready.connect(lambda **_: on_ready(), weak=False)
    signals.worker_process_init.connect(child.start)
    signals.worker_process_shutdown.connect(child.end)
    signals.worker_shutting_down.connect(child.ask_to_stop)

    def run_batches() -> None:
        child.drain()

    app.task(name=TASK, shared=False)(run_batches)
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--concurrency={concurrency}", *quiet])


def _see_out(patience: float) -> None:
    """End this process and its children, if Celery has not: it sets no limit on its own waits."""
    time.sleep(patience)
    try:
        for child in active_children():
            child.terminate()  # It then hands its batch back.
        time.sleep(LAST_CALL)
        log.warning("The worker has not stopped in %g s, and is ended now", patience + LAST_CALL)
        for child in active_children():
            with suppress(ProcessLookupError, ChildProcessError):  # Celery reaps them too.
                os.kill(child.pid, signal.SIGKILL)
                os.waitpid(child.pid, 0)
    finally:
        os._exit(0)


class _Child:
    """Made before the fork. Each child then has its own copy, but for the flag that they share."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stopping = multiprocessing.RawValue("b")  # A killed child could hold an Event's lock.
        self._chores = ExitStack()
        self._draining = threading.RLock()
        self._is_overdue = False  # A batch was ready at the last look, and no message has come.

    def start(self, **_: object) -> None:
        bell = CeleryBell(celery_app(self._settings))
        database = Database.of(self._settings, for_worker=True)
        self._worker = Worker(Service(self._settings, database, bell))
        self._chores.enter_context(self._worker.alive())
        self._chores.enter_context(sweeping(self._worker.service))
        self._chores.enter_context(repeating("lookout", self._settings.lease_seconds, self._look))

    def drain(self) -> None:
        with self._draining:
            self._worker.drain(lambda: bool(self._stopping.value), STINT)
            self._is_overdue = False

    def _look(self) -> None:
        """Work without a message if batches have waited a lease: Redis or Celery is then stuck."""
        if self._draining.acquire(blocking=False):
            try:
                if self._is_overdue:
                    self.drain()
                else:
                    with self._worker.service.database.read() as session:
                        self._is_overdue = count_ready(session, most=1) > 0
            finally:
                self._draining.release()

    def ask_to_stop(self, **_: object) -> None:
        if self._stopping.value:
            return
        self._stopping.value = 1
        threading.Thread(target=_see_out, args=[self._settings.lease_seconds], daemon=True).start()
        # Called in a signal handler, where print could wait for its own lock.
        os.write(1, b"The worker is stopping, once its batches are done.\n")

    def end(self, **_: object) -> None:
        handler = signal.signal(signal.SIGTERM, signal.SIG_IGN)  # It would cut the handing back.
        self._chores.close()
        signal.signal(signal.SIGTERM, handler)
