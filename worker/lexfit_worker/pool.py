"""The embedded pool: processes that are replaced if they die, and leave with their parent."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from lexfit.search.methods import compile_kernels
from lexfit_services.logs import configure_logging
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker

PATIENCE = 10.0  # seconds that workers get to finish their batches at shutdown

log = logging.getLogger("lexfit.worker")
_SPAWN = multiprocessing.get_context("spawn")  # The parent has threads, which a fork would break.


@contextmanager
def local_pool(settings: Settings, size: int, *, logs: bool = False) -> Iterator[LocalBell]:
    """Keep this many workers running until the block ends. Without `logs` they only warn."""
    bell = LocalBell(_SPAWN.BoundedSemaphore(max(1, size)))
    workers: list[BaseProcess] = []
    closing, changing = threading.Event(), threading.Lock()

    def supervise() -> None:
        compile_kernels()  # Once, here, rather than in every worker at the same time.
        while not closing.is_set():
            with changing:
                workers[:] = filter(_survives, workers)
                while len(workers) < size and not closing.is_set():
                    workers.append(_SPAWN.Process(target=_work, args=(settings, bell, logs)))
                    workers[-1].start()
            closing.wait(0.5)

    if size:
        threading.Thread(target=supervise, name="supervisor", daemon=True).start()
    try:
        yield bell
    finally:
        closing.set()
        with changing:
            _stop(workers)


def _survives(worker: BaseProcess) -> bool:
    if worker.exitcode is not None:
        log.warning("Worker %s ended with code %s; starting another", worker.pid, worker.exitcode)
    return worker.exitcode is None


def _stop(workers: list[BaseProcess]) -> None:
    deadline = time.monotonic() + PATIENCE
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join(max(0.0, deadline - time.monotonic()))
        worker.kill()  # If it is still there. Its batch runs again when the lease lapses.


def _work(settings: Settings, bell: LocalBell, logs: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us.
    if logs:
        configure_logging(settings)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    compile_kernels()
    terminated: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: terminated.append(number))
    worker = Worker(Service(settings, Database.of(settings, for_worker=True), bell))
    with worker.alive():
        while not terminated:
            worker.drain(lambda: bool(terminated))
            bell.wait()


def _leave_with_parent() -> None:
    """If the parent is killed, end this process as it would have, however long the batch."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    signal.raise_signal(signal.SIGTERM)
    time.sleep(PATIENCE)
    os._exit(1)
