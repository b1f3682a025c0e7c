"""What a worker reads before a batch, and the one transaction in which it writes the outcome."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from lexfit.schemas import JobState
from lexfit_services.experiments.advancing import Verdict
from lexfit_services.reports import ReportRows
from lexfit_services.scheduling.leases import Lease, LeaseLost, finishing, lease_new
from lexfit_services.scheduling.queue import batch_of, count_ready, end_job
from lexfit_services.service import Service
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database, upsert
from lexfit_services.storage.rows import Batch, BatchKind, Checkpoint, Job, Metric


@dataclass(frozen=True)
class Turn:
    """What came of one worker's turn at leading a job."""

    progress: bytes
    round: int
    work: int
    seconds: float
    share: float
    stage: str
    metrics: list[dict[str, Any]]  # the new points of the curve, numbered
    points: int  # how many the curve now has
    report: ReportRows | None
    report_due: float
    ended: JobState | None = None
    batches: list[range] = field(default_factory=list)  # the next round, if it fans out


def open_checkpoint(database: Database, lease: Lease) -> Checkpoint | None:
    """The state that a batch starts from. A job with none yet is marked as running."""
    with database.read() as session:
        joined = select(Batch.id, Checkpoint).outerjoin(
            Checkpoint, Checkpoint.job_id == Batch.job_id
        )
        found = session.execute(joined.where(lease.is_held)).first()
    if found is None:
        raise LeaseLost
    checkpoint: Checkpoint | None = found.Checkpoint
    if checkpoint is None:
        queued = update(Job).where(Job.id == lease.job_id, Job.state == JobState.QUEUED)
        with database.begin() as session:
            session.execute(queued.values(state=JobState.RUNNING, started_at=Clock()))
    return checkpoint


def read_results(database: Database, lease: Lease) -> tuple[list[bytes], float]:
    """A round's results in unit order, and for how long at least one of its batches ran."""
    query = select(Batch.result, Batch.finished_at, Batch.seconds).order_by(Batch.first_unit)
    query = query.where(*_runs_of(lease))
    with database.read() as session:
        rows: list[Any] = list(session.execute(query))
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
    with finishing(service.database, lease, result=result, seconds=seconds) as (session, job):
        # Counted under the job's lock: two workers that counted rows could each see one left.
        job.open_batches -= 1
        if job.open_batches:
            return None
        return lease_new(service, session, job, BatchKind.MERGE, lease.worker)


def save_turn(
    service: Service, lease: Lease, turn: Turn, verdict: Verdict | None = None
) -> Lease | None:
    """Store a turn and queue what follows. The worker keeps the job unless others are waiting."""
    with finishing(service.database, lease) as (session, job):
        if lease.kind is BatchKind.MERGE:
            session.execute(update(Batch).where(*_runs_of(lease)).values(result=None))
        _write(session, job, turn)
        if turn.ended:
            end_job(session, job, turn.ended, verdict=verdict)
            return None
        if not turn.batches and not count_ready(session, most=1):
            return lease_new(service, session, job, BatchKind.ADVANCE, lease.worker)
        runs = [batch_of(job, BatchKind.RUN, units) for units in turn.batches]
        session.execute(insert(Batch), runs or [batch_of(job, BatchKind.ADVANCE)])
    service.doorbell.ring(max(1, len(runs) - 1))  # This worker claims one itself.
    return None


def last_checkpoint(database: Database, job_id: UUID) -> Checkpoint | None:
    with database.read() as session:
        return session.get(Checkpoint, job_id)


def save_last_turn(database: Database, job_id: UUID, turn: Turn) -> None:
    """Cancel a job with a finished report, unless it has since moved on or ended."""
    with database.begin() as session:
        job = session.get_one(Job, job_id, with_for_update=True)
        if not job.state.is_final:
            end_job(session, job, JobState.CANCELLED)
            if job.round == turn.round:
                _write(session, job, turn)


def _write(session: Session, job: Job, turn: Turn) -> None:
    job.round, job.work, job.seconds = turn.round, turn.work, turn.seconds
    job.share, job.stage, job.open_batches = turn.share, turn.stage or job.stage, len(turn.batches)
    if turn.report:
        turn.report.replace(session, job)
    if turn.metrics:
        session.execute(insert(Metric), turn.metrics)
    values = {"progress": turn.progress, "points": turn.points, "report_due": turn.report_due}
    new = upsert(session, Checkpoint).values(job_id=job.id, **values)
    replaced = {name: new.excluded[name] for name in values}
    session.execute(new.on_conflict_do_update(index_elements=["job_id"], set_=replaced))


def _runs_of(merge: Lease) -> list[Any]:
    return [Batch.job_id == merge.job_id, Batch.round == merge.round, Batch.kind == BatchKind.RUN]
