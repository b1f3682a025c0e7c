"""The embedded pool: processes that are replaced if they die, and leave with their parent."""

import logging
import multiprocessing
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from lexfit.search.methods import compile_kernels
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker

PATIENCE = 10.0  # seconds that workers get to finish their batches at shutdown

log = logging.getLogger("lexfit.worker")
_SPAWN = multiprocessing.get_context("spawn")  # The parent has threads, which a fork would break.


@contextmanager
def local_pool(settings: Settings, size: int) -> Iterator[LocalBell]:
    """Keep this many workers running until the block ends."""
    bell = LocalBell(_SPAWN.BoundedSemaphore(max(1, size)))
    workers: list[BaseProcess] = []
    closing, changing = threading.Event(), threading.Lock()

    def supervise() -> None:
        compile_kernels()  # Once, here, rather than in every worker at the same time.
        while not closing.is_set():
            with changing:
                workers[:] = filter(_survives, workers)
                while len(workers) < size and not closing.is_set():
                    workers.append(_SPAWN.Process(target=_work, args=(settings, bell)))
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


def _work(settings: Settings, bell: LocalBell) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us.
    compile_kernels()
    terminated: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: terminated.append(number))

    def stopping() -> bool:
        return bool(terminated) or not parent.is_alive()

    worker = Worker(Service(settings, Database.of(settings), bell))
    with worker.alive():
        while not stopping():
            worker.drain(stopping)
            bell.wait()
