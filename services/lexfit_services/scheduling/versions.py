"""Jobs that outlast an upgrade.

Only workers of a submission's version claim its batches. When none is left, the submission passes
to a version that has workers. They cannot trust its checkpoints, so they start its jobs again.
"""

from contextlib import suppress

from sqlalchemy import Double, bindparam, delete, exists, select, text, update
from sqlalchemy.exc import DBAPIError

from lexfit_migrations import HEAD
from lexfit_services.scheduling.leases import Lease, finish, lease_next
from lexfit_services.scheduling.presence import IS_ALIVE
from lexfit_services.scheduling.queue import IS_LEASED
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import (
    Batch,
    BatchKind,
    Checkpoint,
    Job,
    Metric,
    Submission,
    Worker,
)
from lexfit_services.version import VERSION

GRACE_LEASES = 4  # for which workers of the submission's own version may be restarting

_HEIR = select(Worker.version).where(IS_ALIVE).order_by(Worker.alive_until.desc()).limit(1)
_ORPHANED = (
    select(Submission.id)
    .where(Submission.version.not_in(select(Worker.version).where(IS_ALIVE)), _HEIR.exists())
    .where(Submission.served_at < Clock(-bindparam("grace", type_=Double)))
    .where(~exists().where(IS_LEASED, Batch.submission_id == Submission.id))
    .with_for_update(skip_locked=True)
    .correlate(None)
)
_PASS_ON = update(Submission).where(Submission.id.in_(_ORPHANED))
_PASS_ON = _PASS_ON.values(version=_HEIR.scalar_subquery())


def pass_on_orphans(database: Database, lease_seconds: float) -> None:
    with database.at_once() as connection:
        connection.execute(_PASS_ON, {"grace": GRACE_LEASES * lease_seconds})


def is_outdated(database: Database) -> bool:
    """Whether a newer Lexfit has migrated the tables since this process started."""
    with suppress(DBAPIError), database.reader.connect() as connection:
        return bool(connection.scalar(text("SELECT version_num FROM alembic_version")) > HEAD)
    return False


def adopt(service: Service, lease: Lease) -> Lease:
    """Make another version's job this one's, from its start. It may raise LeaseLost."""
    with service.database.begin() as session:
        job = session.get(Job, lease.job_id, with_for_update=True)
        finish(session.connection(), lease)
        assert job  # or its batch would have gone with it
        for table in Batch, Checkpoint, Metric:
            session.execute(delete(table).where(table.job_id == job.id))
        how = "started it again" if job.round else "took it"
        note = f"No worker of Lexfit {job.version} was left, so Lexfit {VERSION} {how}."
        job.notes, job.version = [*job.notes, note], VERSION
        job.round = job.work = job.open_batches = 0
        job.seconds = job.share = 0.0
        return lease_next(service, session.connection(), lease, 0, BatchKind.ADVANCE)
