"""What a worker reads before a batch, and the one transaction in which it writes the outcome."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, Self
from uuid import UUID

from sqlalchemy import Connection, Executable, Row, bindparam, delete, func, select, update

from lexfit.schemas import JobState
from lexfit_services.experiments.advancing import Ending, Verdict
from lexfit_services.reports import ReportRows
from lexfit_services.scheduling.leases import IS_HELD, Lease, LeaseLost, finish, lease_next
from lexfit_services.scheduling.queue import batch_of, count_ready, end_job, leave
from lexfit_services.service import Service
from lexfit_services.storage.bulk import Values, insert_all
from lexfit_services.storage.columns import Clock, InLine
from lexfit_services.storage.database import Database, upsert
from lexfit_services.storage.rows import Batch, BatchKind, Checkpoint, Job, Metric

_STANDING = select(Job.version, Job.max_time, Job.max_work, Job.reason.is_not(None))
_STANDING = _STANDING.add_columns(Checkpoint.progress, Checkpoint.points, Checkpoint.report_due)
_STANDING = _STANDING.outerjoin_from(Job, Checkpoint)
_OPEN = _STANDING.join(Batch, Batch.job_id == Job.id).where(IS_HELD)

_RUNS = (
    Batch.job_id == bindparam("job"),
    Batch.round == bindparam("merged"),
    Batch.kind == BatchKind.RUN,
)
_RESULTS = select(Batch.result, Batch.finished_at, Batch.seconds).where(*_RUNS)
_RESULTS = _RESULTS.order_by(Batch.first_unit)
_DROP_RESULTS = update(Batch).where(*_RUNS).values(result=None)
_DROP_CHECKPOINT = delete(Checkpoint).where(Checkpoint.job_id == bindparam("job"))

# Each of these locks the job. Other parameters than "job" are further columns to set.
_JOB = update(Job).where(Job.id == bindparam("job"))
_COUNT_DOWN = _JOB.where(InLine(Job.id)).values(open_batches=Job.open_batches - 1)
_COUNT_DOWN = _COUNT_DOWN.returning(Job.open_batches)
_GO_ON = _JOB.values(started_at=func.coalesce(Job.started_at, Clock()))
_END = _GO_ON.values(finished_at=Clock())


class Saved(NamedTuple):
    """A row of `checkpoints`."""

    progress: bytes
    points: int  # how many the curve has
    report_due: float


@dataclass(frozen=True)
class Standing:
    """What may change in a job from one batch to the next."""

    version: str
    max_time: float | None
    max_work: int | None
    has_report: bool
    checkpoint: Saved | None

    @classmethod
    def of(cls, row: Row[*tuple[Any, ...]]) -> Self:
        version, max_time, max_work, has_report, *saved = row
        checkpoint = None if row.progress is None else Saved(*saved)
        return cls(version, max_time, max_work, has_report, checkpoint)


@dataclass(frozen=True)
class Turn:
    """What came of one worker's turn at leading a job."""

    checkpoint: Saved
    round: int
    work: int
    seconds: float
    share: float
    stage: str
    metrics: list[Values]  # the new points of the curve, numbered
    report: ReportRows | None
    is_last: bool = False
    batches: list[range] = field(default_factory=list)  # the next round, if it fans out
    verdict: Verdict | None = None  # on the last turn of an experiment's job


def open_batch(database: Database, lease: Lease) -> Standing:
    """The state that a batch starts from."""
    with database.reader.connect() as connection:
        if (row := connection.execute(_OPEN, lease.key).first()) is None:
            raise LeaseLost
    return Standing.of(row)


def read_results(database: Database, lease: Lease) -> tuple[list[bytes], float]:
    """A round's results in unit order, and for how long at least one of its batches ran."""
    with database.reader.connect() as connection:
        rows: list[Any] = list(connection.execute(_RESULTS, _round_of(lease)))
    if not rows or any(row.result is None for row in rows):
        raise LeaseLost
    ends = ((row.finished_at.timestamp(), row.seconds) for row in rows)
    busy = reached = 0.0
    for start, end in sorted((end - seconds, end) for end, seconds in ends):
        busy += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return [row.result for row in rows], busy


def save_result(service: Service, lease: Lease, result: bytes, seconds: float) -> Lease | None:
    """Store a batch's result. Whoever stores a round's last one gets the lease on its merge."""
    with service.database.writer.begin() as connection:
        # Counted under the job's lock: two workers that counted rows could each see one left.
        left = connection.scalar(_COUNT_DOWN, {"job": lease.job_id})
        finish(connection, lease, result=result, seconds=seconds)
        if left:
            return None
        return lease_next(service, connection, lease, lease.round, BatchKind.MERGE)


def save_turn(
    service: Service, lease: Lease, before: Standing, turn: Turn, seconds: float
) -> Lease | None:
    """Store a turn and queue what follows. The worker keeps the job unless others are waiting."""
    state = JobState.SUCCEEDED if turn.is_last else JobState.RUNNING
    job, submission = lease.job_id, lease.submission_id
    with service.database.writer.begin() as connection:
        columns = _columns(turn) | {"job": job, "state": state}
        connection.execute(_END if turn.is_last else _GO_ON, columns)
        finish(connection, lease, seconds=seconds)
        if lease.kind is BatchKind.MERGE:
            connection.execute(_DROP_RESULTS, _round_of(lease))
        _write(connection, job, before, turn)
        if turn.is_last:
            ending = Ending(job, state, turn.work, turn.seconds, verdict=turn.verdict)
            leave(connection, submission, ending)
            return None
        if not turn.batches and not count_ready(connection, most=1):
            return lease_next(service, connection, lease, turn.round, BatchKind.ADVANCE)
        kind = BatchKind.RUN if turn.batches else BatchKind.ADVANCE
        ready = [batch_of(job, submission, turn.round, kind, u) for u in turn.batches or [range(0)]]
        insert_all(connection, {Batch: ready})
    return None


def read_standing(database: Database, job_id: UUID) -> Standing | None:
    with database.reader.connect() as connection:
        row = connection.execute(_STANDING.where(Job.id == job_id)).first()
    return Standing.of(row) if row else None


def save_last_turn(database: Database, job_id: UUID, before: Standing, turn: Turn) -> None:
    """Cancel a job with a finished report, unless it has since moved on or ended."""
    with database.begin() as session:
        job = session.get(Job, job_id, with_for_update=True)
        if job and not job.state.is_final:
            end_job(session, job, JobState.CANCELLED)
            if job.round == turn.round and job.version == before.version:
                session.connection().execute(_JOB, _columns(turn) | {"job": job_id})
                _write(session.connection(), job_id, before, turn)


def _columns(turn: Turn) -> Values:
    """What a turn changes in its job's row."""
    columns: Values = {name: getattr(turn, name) for name in ("round", "work", "seconds", "share")}
    columns |= {"stage": turn.stage} if turn.stage else {}
    return columns | {"open_batches": len(turn.batches)} | (turn.report.job if turn.report else {})


def _write(connection: Connection, job_id: UUID, before: Standing, turn: Turn) -> None:
    if turn.report and before.has_report:
        ReportRows.remove(connection, job_id)
    insert_all(connection, {Metric: turn.metrics, **(turn.report.tables if turn.report else {})})
    if not turn.verdict:
        checkpoint = turn.checkpoint._asdict() | {"job_id": job_id}
        connection.execute(_keeping_checkpoint(connection.dialect.name), checkpoint)
    elif before.checkpoint:  # An experiment's job is never continued.
        connection.execute(_DROP_CHECKPOINT, {"job": job_id})


@cache
def _keeping_checkpoint(dialect: str) -> Executable:
    new = upsert(dialect, Checkpoint)
    replaced = {name: new.excluded[name] for name in Saved._fields}
    statement: Executable = new.on_conflict_do_update(index_elements=["job_id"], set_=replaced)
    return statement


def _round_of(merge: Lease) -> Values:
    return {"job": merge.job_id, "merged": merge.round}
