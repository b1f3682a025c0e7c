"""Giving SQLite's free pages back to the disk. PostgreSQL's autovacuum reuses its own."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from lexfit_services.storage.database import Database

STEP_SECONDS = 0.25  # for which a long task holds SQLite's one write lock
PAUSE_SECONDS = 0.12  # A writer that waits for that lock tries again every 0.1 s.
PAGES_AT_ONCE = 250


def make_way(database: Database) -> None:
    """Between the steps of a long task, let those who wait to write do so."""
    if database.is_embedded:
        time.sleep(PAUSE_SECONDS)


def allow_shrinking(database: Database) -> None:
    """SQLite can shrink a file step by step only if it is told so while the file is empty."""
    with _direct(database, patience=60) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")


def shrink(database: Database) -> None:
    """If the store is too busy for it, later writes reuse the pages or a later call frees them."""
    if not database.is_embedded:
        return
    with suppress(sqlite3.OperationalError), _direct(database, patience=5) as connection:
        (free,) = connection.execute("PRAGMA freelist_count").fetchone()
        deadline = time.monotonic() + STEP_SECONDS
        for _ in range(0, free, PAGES_AT_ONCE):
            if time.monotonic() > deadline:
                make_way(database)
                deadline = time.monotonic() + STEP_SECONDS
            connection.executescript(f"PRAGMA incremental_vacuum({PAGES_AT_ONCE})")
        # Writers wait while this waits for readers, so it soon gives up.
        connection.executescript("PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _direct(database: Database, patience: float) -> Iterator[sqlite3.Connection]:
    """These statements cannot run in a transaction, which the engine always begins."""
    path = str(database.engine.url.database)
    with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as connection:
        yield connection
