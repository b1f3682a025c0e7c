"""A throwaway cluster on loopback, for the benchmarks of experiments."""

from collections.abc import Iterator
from contextlib import contextmanager

from tests.service.servers import LEXFIT, Postgres, Process, Redis


@contextmanager
def cluster(workers: int, command: list[str] = LEXFIT) -> Iterator[tuple[str, str]]:
    """PostgreSQL, Redis, the API and a Celery worker. It gives the API's URL and the database's."""
    with Postgres() as postgres, Redis() as redis:
        database = postgres.create_database("benchmark")
        env = {"LEXFIT_DATABASE_URL": database, "LEXFIT_BROKER_URL": redis.url}
        with (
            Process([*command, "serve", "--port", 0], env) as api,
            Process([*command, "worker", "--concurrency", workers], env) as worker,
        ):
            worker.says("is ready", seconds=600)
            yield api.url, database
