"""Connections and transactions, on PostgreSQL or SQLite."""

from contextlib import AbstractContextManager, closing
from math import ceil
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.orm import Session, sessionmaker

from lexfit.errors import InputError
from lexfit_services.settings import Settings

SILENCE = 60.0  # seconds after which PostgreSQL and a process that is no worker give each other up


class Database:
    """Make one in each process: connections do not survive a fork."""

    def __init__(self, url: URL, lease_seconds: float | None = None) -> None:
        self.is_embedded = url.get_backend_name() == "sqlite"
        self.engine = _sqlite(url) if self.is_embedded else _postgresql(url, lease_seconds)
        self.writer = self.engine.execution_options(writes=True)
        self.reader = self.engine.execution_options(at_once=True)
        self._at_once = self.engine.execution_options(writes=True, at_once=True)
        self._writing = sessionmaker(self.writer, expire_on_commit=False)

    @classmethod
    def of(cls, settings: Settings, *, for_worker: bool = False) -> Self:
        """The database at LEXFIT_DATABASE_URL, or else the embedded store."""
        if settings.database_url:
            url = _postgresql_url(settings.database_url.get_secret_value())
            return cls(url, settings.lease_seconds if for_worker else None)
        home = settings.home
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError("LEXFIT_HOME", f"cannot make {home}: {error.strerror}") from None
        return cls(URL.create("sqlite", database=str(home.resolve() / "lexfit.db")))

    def begin(self) -> AbstractContextManager[Session]:
        """A transaction that may write. On SQLite only one runs at a time, so keep it short."""
        return self._writing.begin()

    def at_once(self) -> AbstractContextManager[Connection]:
        """For writes that need no transaction. PostgreSQL commits each, and keeps no lock."""
        return self._at_once.begin()

    def read(self) -> Session:
        """On PostgreSQL each statement sees the latest commit, and no transaction is opened."""
        return Session(self.reader)

    def close(self) -> None:
        self.engine.dispose()


def is_outage(error: Exception) -> bool:
    """Whether the database was at fault rather than the statement, so that a retry may work."""
    if not isinstance(error, DBAPIError):
        return False
    is_too_large = (getattr(error.orig, "sqlstate", None) or "").startswith("54")
    return error.connection_invalidated or (
        isinstance(error, OperationalError) and not is_too_large
    )


def upsert(on: Session | str, table: Any) -> Any:
    """An INSERT that takes an ON CONFLICT clause, for a session or for a dialect by name."""
    if (on if isinstance(on, str) else on.get_bind().dialect.name) == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def _postgresql_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None  # The error's own message would show the password.
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        cause = "it must look like postgresql://USER:PASSWORD@HOST/DATABASE"
        raise InputError("LEXFIT_DATABASE_URL", cause)
    return url.set(drivername="postgresql+psycopg")


def _postgresql(url: URL, lease_seconds: float | None) -> Engine:
    """Neither end waits long for one that is frozen or cut off: a worker's for one lease."""
    silence = lease_seconds or SILENCE
    milliseconds, probe = round(1000 * silence), ceil(silence / 4)
    keepalives = {"keepalives_idle": probe, "keepalives_interval": probe, "keepalives_count": 3}
    client = {"connect_timeout": 5, "tcp_user_timeout": milliseconds, **keepalives}
    server = {f"tcp_{name}": value for name, value in keepalives.items()}
    server |= dict.fromkeys(
        ["tcp_user_timeout", "idle_in_transaction_session_timeout"], milliseconds
    )
    # A worker has a connection for batches and one for chores. After an error it just tries again.
    own = {"pool_size": 2, "max_overflow": 1, "pool_use_lifo": True}
    preparing = {"connect_args": {"prepare_threshold": 1}}  # It repeats a few statements.
    pool: dict[str, Any] = own | preparing if lease_seconds else {"pool_pre_ping": True}
    query = {name: str(value) for name, value in client.items()} | dict(url.query)
    engine = create_engine(url.set(query=query), hide_parameters=True, **pool)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("; ".join(f"SET {name} = {value}" for name, value in server.items()))
        connection.commit()

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # This saves two round trips, and the ROLLBACK at which psycopg forgets what it prepared.
        driver: Any = connection.connection.driver_connection
        options = connection.get_execution_options()
        at_once = "at_once" in options or options.get("isolation_level") == "AUTOCOMMIT"
        if driver.autocommit != at_once:
            driver.autocommit = at_once

    return engine


def _sqlite(url: URL) -> Engine:
    # With no isolation level the driver begins no transaction of its own.
    options = {"timeout": 60, "isolation_level": None}
    engine = create_engine(url, connect_args=options, hide_parameters=True, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        with closing(connection.cursor()) as cursor:
            cursor.execute("PRAGMA journal_mode = WAL")
            cursor.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # SQLite has no row locks. Taking its one write lock first stands in for FOR UPDATE.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
