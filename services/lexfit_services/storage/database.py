"""Connections and transactions, on PostgreSQL or SQLite."""

from contextlib import AbstractContextManager, closing
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.orm import Session, sessionmaker

from lexfit.errors import InputError
from lexfit_services.settings import Settings


class Database:
    """Make one in each process: connections do not survive a fork."""

    def __init__(self, url: URL) -> None:
        self.is_embedded = url.get_backend_name() == "sqlite"
        self.engine = _sqlite(url) if self.is_embedded else _postgresql(url)
        self.writer = self.engine.execution_options(writes=True)
        self._writing = sessionmaker(self.writer, expire_on_commit=False)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """The database at LEXFIT_DATABASE_URL, or else the embedded store."""
        if settings.database_url:
            return cls(_postgresql_url(settings.database_url.get_secret_value()))
        home = settings.home.expanduser()
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError("LEXFIT_HOME", f"cannot make {home}: {error.strerror}") from None
        return cls(URL.create("sqlite", database=str(home.resolve() / "lexfit.db")))

    def begin(self) -> AbstractContextManager[Session]:
        """A transaction that may write. On SQLite only one runs at a time, so keep it short."""
        return self._writing.begin()

    def read(self) -> Session:
        return Session(self.engine)

    def close(self) -> None:
        self.engine.dispose()


def is_outage(error: Exception) -> bool:
    """Whether the database was at fault rather than the statement, so that a retry may work."""
    cut_off = isinstance(error, DBAPIError) and error.connection_invalidated
    return cut_off or isinstance(error, OperationalError)


def upsert(session: Session, table: Any) -> Any:
    """An INSERT that takes an ON CONFLICT clause, which both databases spell alike."""
    if session.get_bind().dialect.name == "sqlite":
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
    return url.set(drivername="postgresql+psycopg", query={"connect_timeout": "5", **url.query})


def _postgresql(url: URL) -> Engine:
    engine = create_engine(url, pool_pre_ping=True, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A process that freezes inside a transaction must not hold its job's lock for ever.
        connection.execute("SET idle_in_transaction_session_timeout = '60s'")
        connection.commit()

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
