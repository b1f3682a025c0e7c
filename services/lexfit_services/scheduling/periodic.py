"""A chore that repeats on a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

log = logging.getLogger("lexfit.service")


@contextmanager
def repeating(name: str, seconds: float, chore: Callable[[], None]) -> Iterator[None]:
    """Do the chore now, and at this interval until the block ends. Errors are logged."""
    stopped = threading.Event()

    def attempt() -> None:
        try:
            chore()
        except OperationalError as error:
            log.error("The %s cannot use the database: %s", name, error.orig)
        except Exception:
            log.exception("The %s failed", name)

    def repeat() -> None:
        while not stopped.wait(seconds):
            attempt()

    attempt()
    thread = threading.Thread(target=repeat, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
