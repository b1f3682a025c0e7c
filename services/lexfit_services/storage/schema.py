"""Bringing a database's tables up to this version."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock
from sqlalchemy import Connection, inspect, text

import lexfit_migrations
from lexfit.errors import InputError
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from lexfit_services.storage.space import allow_shrinking

_MIGRATION_LOCK = 0x1E8F17


def open_database(settings: Settings, *, upgrade: bool = False) -> Database:
    """Connect, and see that the tables are this version's.

    An empty database and the embedded store are migrated here. A cluster's existing tables are
    changed only if `upgrade` says so, since processes of the older version may still use them.
    """
    database = Database.of(settings)
    with _alone_with(database) as connection:
        revision = _revision(connection)
        if revision == lexfit_migrations.HEAD:
            return database
        if revision and revision > lexfit_migrations.HEAD:
            raise InputError("database", "its tables are from a newer Lexfit; upgrade this one")
        if revision and not (upgrade or database.is_embedded):
            raise InputError("database", "its tables are from an older Lexfit; run lexfit migrate")
        lexfit_migrations.upgrade(connection)
    return database


@contextmanager
def _alone_with(database: Database) -> Iterator[Connection]:
    """A transaction that no other process's migration overlaps."""
    if database.is_embedded:
        # SQLite does not wait for its locks while a new file turns to write-ahead logging.
        with FileLock(f"{database.engine.url.database}.lock"):
            allow_shrinking(database)
            with database.writer.begin() as connection:
                yield connection
    else:
        with database.writer.begin() as connection:
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
            yield connection


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
