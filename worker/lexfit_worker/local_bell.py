"""The doorbell of workers on one machine."""

from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import synchronize
from threading import BoundedSemaphore

LONGEST_WAIT = 0.5  # seconds. Another command on the same store cannot ring this bell.


@dataclass(frozen=True)
class LocalBell:
    """A semaphore, since a process that is killed while it waits on one blocks no other."""

    rings: BoundedSemaphore | synchronize.BoundedSemaphore

    def ring(self, workers: int) -> None:
        with suppress(ValueError):  # Each worker already has a ring waiting.
            for _ in range(workers):
                self.rings.release()

    def works(self) -> bool:
        return True

    def wait(self) -> None:
        self.rings.acquire(timeout=LONGEST_WAIT)
