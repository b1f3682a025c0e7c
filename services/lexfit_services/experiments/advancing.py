"""From runs to jobs, and from each job's end to what follows it.

An experiment keeps only enough jobs in the queue to fill every worker, so that submitting and
cancelling take moments however many runs it has.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf
from uuid import UUID

from sqlalchemy import Connection, bindparam, case, func, select, update
from sqlalchemy.orm import Session

from lexfit.schemas import JobState
from lexfit_services.experiments.new_jobs import NewJobs
from lexfit_services.experiments.rows import Experiment, Run, Trial
from lexfit_services.storage.columns import Clock, InLine
from lexfit_services.storage.rows import Worker

SPARE_JOBS = 64  # in the queue, beyond two for each worker
REFILL = 32  # jobs end between two refills

# Built once, as they run at the end of every job. Parameters named for columns are set too.
_END_TRIAL = (
    update(Trial)
    .where(Trial.job_id == bindparam("job"), Trial.ended.is_(None))
    .returning(Trial.experiment_id, Trial.run, Trial.rung)
)
_EXPERIMENT = update(Experiment).where(Experiment.id == bindparam("experiment"))
_CLOSE_JOB = _EXPERIMENT.where(InLine(Experiment.id)).values(open_jobs=Experiment.open_jobs - 1)
_CLOSE_JOB = _CLOSE_JOB.returning(Experiment.waiting, Experiment.open_jobs)
_UNFINISHED = Experiment.runs - Experiment.succeeded - Experiment.failed - Experiment.cancelled
_COUNT = {
    state: _EXPERIMENT.values({state.value: getattr(Experiment, state.value) + 1}).values(
        finished_at=case((_UNFINISHED == 1, Clock()))
    )
    for state in JobState
    if state.is_final
}
_RUN = update(Run).where(
    Run.experiment_id == bindparam("experiment"), Run.number == bindparam("run")
)
_CLOSE_RUN_JOB = _RUN.values(open_jobs=Run.open_jobs - 1)
_END_RUN = _CLOSE_RUN_JOB.where(Run.state == JobState.QUEUED).values(
    finished_at=Clock(),
    seconds=func.coalesce(Run.seconds + bindparam("spent"), bindparam("spent"), Run.seconds),
)


@dataclass(frozen=True)
class Verdict:
    """What a run keeps of its final fit. The names are its columns'."""

    score: float
    train_r2: float
    train_rmse: float
    test_r2: float | None
    test_rmse: float | None
    recovered: bool | None
    size: int
    boosting_stages: int | None
    formula: str
    form: str
    versions: str


@dataclass(frozen=True)
class Ending:
    """How a job has ended."""

    job_id: UUID
    state: JobState
    work: int
    seconds: float
    error: str | None = None
    verdict: Verdict | None = None


def job_ended(connection: Connection, ending: Ending) -> None:
    """Carry the job's run forward, if it has one, in the transaction that ends the job."""
    score = ending.verdict.score if ending.verdict else None
    outcome = {"ended": ending.state, "seconds": ending.seconds, "score": score}
    if (trial := connection.execute(_END_TRIAL, outcome | {"job": ending.job_id}).first()) is None:
        return
    # This locks the experiment, and only then are its runs read or written.
    waiting, open_jobs = connection.execute(_CLOSE_JOB, {"experiment": trial.experiment_id}).one()
    if trial.rung is None:
        _fit_ended(connection, trial.experiment_id, trial.run, ending)
    needs_refill = waiting and open_jobs % REFILL == 0
    if trial.rung is None and not needs_refill:
        return
    with Session(connection, autoflush=False) as session:
        experiment = session.get_one(Experiment, trial.experiment_id)
        if trial.rung is not None:
            run = session.get_one(Run, (experiment.id, trial.run))
            _fold_ended(session, experiment, run, trial.rung, ending.error)
            session.flush()
        if needs_refill:
            refill(session, experiment)
            session.flush()


def refill(session: Session, experiment: Experiment) -> int:
    """Start waiting runs of a locked experiment, and say how many jobs that made."""
    workers = session.scalars(select(func.count()).where(Worker.alive_until > Clock())).one()
    room = ceil((SPARE_JOBS + 2 * workers) / REFILL) * REFILL - experiment.open_jobs
    waiting = select(Run).where(Run.experiment_id == experiment.id, Run.state == JobState.QUEUED)
    waiting = waiting.where(Run.open_jobs == 0).order_by(Run.number).limit(max(0, room))
    jobs = NewJobs(session, experiment)
    for run in session.scalars(waiting).all():
        if len(jobs) >= room:
            break
        experiment.waiting -= 1
        run.attempts += 1
        jobs.add(run, range(len(jobs.candidates(run))), rung=0)
    return jobs.enqueue()


def _fit_ended(connection: Connection, experiment_id: UUID, number: int, ending: Ending) -> None:
    """A run ends with its final fit, unless its experiment was cancelled first."""
    run = {"experiment": experiment_id, "run": number}
    outcome: dict[str, object] = {"state": ending.state, "error": ending.error, "spent": None}
    if ending.verdict:
        outcome |= vars(ending.verdict) | {"work": ending.work, "spent": ending.seconds}
    if connection.execute(_END_RUN, run | outcome).rowcount:
        connection.execute(_COUNT[ending.state], {"experiment": experiment_id})
    else:
        connection.execute(_CLOSE_RUN_JOB, run)


def _fold_ended(
    session: Session, experiment: Experiment, run: Run, rung: int, error: str | None
) -> None:
    """After the last fold of a rung, its best candidates go on."""
    run.open_jobs -= 1
    if run.state.is_final:  # Its experiment was cancelled.
        return None
    run.error = run.error or error
    if run.open_jobs:
        return None
    ours = Trial.experiment_id == experiment.id, Trial.run == run.number
    on_rung = Trial.attempt == run.attempts, Trial.rung == rung
    trials = session.scalars(select(Trial).where(*ours, *on_rung).order_by(Trial.fold)).all()
    # A choice that overlooked a fold would differ from an undisturbed run's.
    for state in (JobState.CANCELLED, JobState.FAILED):
        if any(each.ended is state for each in trials):
            return _end(experiment, run, state)
    run.seconds = (run.seconds or 0.0) + sum(each.seconds or 0.0 for each in trials)
    jobs = NewJobs(session, experiment)
    jobs.add(run, jobs.halving(run).survivors(_mean_scores(trials)), rung + 1)
    jobs.enqueue()
    return None


def _mean_scores(trials: Sequence[Trial]) -> dict[int, float]:
    scores = defaultdict(list)
    for trial in trials:
        scores[trial.candidate].append(-inf if trial.score is None else trial.score)
    return {candidate: sum(folds) / len(folds) for candidate, folds in scores.items()}


def _end(experiment: Experiment, run: Run, state: JobState) -> None:
    run.state, run.finished_at = state, Clock()
    experiment.count(state)
