"""Whole services on real processes, for tests and benchmarks."""

import secrets
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from uuid import UUID

import psutil
from sqlalchemy.exc import OperationalError

from lexfit.schemas import Metric
from lexfit_services import jobs, results
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.schema import open_database
from lexfit_worker.broker import CeleryBell, celery_app
from tests.service.helpers import assert_undisturbed, sql
from tests.service.servers import TOY_LEXFIT, Postgres, Process, Redis, until
from tests.service.toy import Gate

BUSY = "SELECT worker FROM batches WHERE state = 'leased'"

# The database itself notes each write that ends a job, or that touches the end of one.
_ENDS = "NEW.finished_at IS NOT NULL"
_NOTE = "INSERT INTO endings VALUES (NEW.id, NEW.state);"
_TRIGGER = (
    f"CREATE TRIGGER note AFTER UPDATE OF state, finished_at ON jobs FOR EACH ROW WHEN ({_ENDS})"
)
_ON_SQLITE = [f"{_TRIGGER} BEGIN {_NOTE} END"]
_ON_POSTGRESQL = [
    f"CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {_NOTE} RETURN NULL; END'",
    f"{_TRIGGER} EXECUTE FUNCTION note()",
]


class Deployment(ExitStack):
    """A store, and the `lexfit` commands that are started on it. They end with the block."""

    def __init__(self, command=TOY_LEXFIT, lease=2.0, home=None):
        super().__init__()
        self._command, self._lease, self._home = command, lease, home

    def __enter__(self):
        with ExitStack() as undo:
            undo.push(self)
            self._scratch = self.enter_context(tempfile.TemporaryDirectory())
            given = {"home": self._home or self._scratch, "lease_seconds": self._lease}
            given |= self._servers()
            self.env = {f"LEXFIT_{name.upper()}": str(value) for name, value in given.items()}
            self.settings = Settings(**{"database_url": None, "broker_url": None} | given)
            self.database = open_database(self.settings)
            self.callback(self.database.close)
            undo.pop_all()
        return self

    def _servers(self):
        return {}

    def start(self, *words, env=None, prefix=()):
        command = [*prefix, *self._command, *words]
        return self.enter_context(Process(command, self.env | (env or {})))

    def serve(self, *words, port=0):
        return self.start("serve", "--port", port, *words)

    def gate(self):
        return Gate(Path(tempfile.mkdtemp(dir=self._scratch)))

    def sql(self, query):
        return sql(self.database, query)

    def job(self, job_id):
        return jobs.get_job(self.database, job_id)

    def ended(self, job_id, seconds=90):
        until(lambda: self.job(job_id).state.is_final, seconds)
        return self.job(job_id)

    def processes(self, query="SELECT name FROM workers"):
        """The processes of the workers that the query names."""
        return [psutil.Process(int(name.split("-")[-2])) for name in self.sql(query)]

    def await_workers(self, count, seconds=60):
        until(lambda: self.sql("SELECT count(*) FROM workers") == [count], seconds)

    def note_endings(self):
        self.sql("CREATE TABLE endings (job_id uuid, state text)")
        for statement in _ON_SQLITE if self.database.is_embedded else _ON_POSTGRESQL:
            self.sql(statement)

    def endings(self, job_id: UUID):
        return self.sql(f"SELECT state FROM endings WHERE job_id = '{job_id.hex}'")

    def assert_came_through(self, job_id):
        """A toy job succeeds once, with each round counted once, and as if nothing had happened."""
        job = self.ended(job_id)
        assert self.endings(job_id) == ["succeeded"], job.error
        units, rounds = job.settings["units"], job.settings["rounds"]
        curve = results.list_results(self.database, Metric, job_id, limit=rounds + 1).items
        assert [point.work for point in curve] == [units * done for done in range(1, rounds + 1)]
        assert_undisturbed(job)


class Cluster(Deployment):
    """The same on PostgreSQL and Redis. It starts and ends the servers that it is given."""

    def __init__(self, command=TOY_LEXFIT, lease=2.0, postgres=None, redis=None):
        super().__init__(command, lease)
        self.postgres, self.redis = postgres or Postgres(), redis or Redis()

    @classmethod
    def as_deployed(cls, command=TOY_LEXFIT, *settings):
        """For figures of speed: the default lease, and a PostgreSQL that flushes each commit."""
        lease = Settings.model_fields["lease_seconds"].default
        return cls(command, lease, Postgres(*settings, durable=True))

    def _servers(self):
        name = f"cluster_{secrets.token_hex(4)}"
        database_url = self.enter_context(self.postgres).create_database(name)
        return {"database_url": database_url, "broker_url": self.enter_context(self.redis).url}

    def service(self):
        """For calling use cases as an API process would. It does not sweep."""
        return Service(self.settings, self.database, CeleryBell(celery_app(self.settings)))

    def revive_postgresql(self):
        """With no room for its log it stops, and an operator would start it again."""

        def answers():
            if not self.postgres.is_running:
                self.postgres.start()
            with suppress(OperationalError):
                return self.sql("SELECT 1")

        until(answers)

    def worker(self, concurrency=1, **options):
        return self.start("worker", "--concurrency", concurrency, **options)


def another_version(folder, version):
    """The environment in which Lexfit finds itself installed as this version."""
    (record := Path(folder, f"lexfit-{version}.dist-info")).mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: lexfit\nVersion: {version}\n")
    return {"PYTHONPATH": str(folder)}
