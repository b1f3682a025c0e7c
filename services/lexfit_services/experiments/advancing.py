"""From runs to jobs, and from each job's end to what follows it.

An experiment keeps only enough jobs in the queue to fill every worker, so that submitting and
cancelling take moments however many runs it has.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import inf

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from lexfit.schemas import JobState
from lexfit_services.experiments.new_jobs import NewJobs
from lexfit_services.experiments.queries import OF_TRIAL
from lexfit_services.experiments.rows import Experiment, Run, Trial
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.rows import Job, Worker

SPARE_JOBS = 64  # in the queue, beyond two for each worker
REFILL = 32  # jobs end between two refills

# Built once, as they run at the end of every job. A run is read only once its experiment is locked.
_TRIAL = (
    select(Trial, Experiment)
    .join(Experiment, Experiment.id == Trial.experiment_id)
    .where(Trial.job_id == bindparam("job_id"), Trial.ended.is_(None))
    .with_for_update(of=Experiment)
)
_RUN = select(Run).join(Trial, OF_TRIAL).where(Trial.job_id == bindparam("job_id"))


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


def job_ended(session: Session, job: Job, verdict: Verdict | None) -> None:
    """Carry the job's run forward, if it has one, in the transaction that ends the job."""
    if (found := session.execute(_TRIAL, {"job_id": job.id}).first()) is None:
        return
    trial, experiment = found
    run = session.scalars(_RUN, {"job_id": job.id}).one()
    trial.ended, trial.seconds = job.state, job.seconds
    trial.score = verdict.score if verdict else None
    experiment.open_jobs -= 1
    run.open_jobs -= 1
    if not run.state.is_final:  # or else its experiment was cancelled
        run.error = run.error or job.error
        if not run.open_jobs:
            _advance(session, experiment, run, trial, job, verdict)
    if experiment.waiting and experiment.open_jobs % REFILL == 0:
        refill(session, experiment)


def refill(session: Session, experiment: Experiment) -> int:
    """Start waiting runs of a locked experiment, and say how many jobs that made."""
    workers = session.scalars(select(func.count()).where(Worker.alive_until > Clock())).one()
    room = SPARE_JOBS + 2 * workers - experiment.open_jobs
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


def _advance(
    session: Session,
    experiment: Experiment,
    run: Run,
    trial: Trial,
    job: Job,
    verdict: Verdict | None,
) -> None:
    """The run's last open job has ended: its final fit, or the last fold of a rung."""
    ours = Trial.experiment_id == experiment.id, Trial.run == run.number
    if trial.rung is None:
        if verdict:
            for name, value in asdict(verdict).items():
                setattr(run, name, value)
            run.work, run.seconds = job.work, (run.seconds or 0.0) + job.seconds
        return _end(experiment, run, job.state)

    on_rung = Trial.attempt == run.attempts, Trial.rung == trial.rung
    trials = session.scalars(select(Trial).where(*ours, *on_rung).order_by(Trial.fold)).all()
    # A choice that overlooked a fold would differ from an undisturbed run's.
    for state in (JobState.CANCELLED, JobState.FAILED):
        if any(each.ended is state for each in trials):
            return _end(experiment, run, state)
    run.seconds = (run.seconds or 0.0) + sum(each.seconds or 0.0 for each in trials)
    jobs = NewJobs(session, experiment)
    jobs.add(run, jobs.halving(run).survivors(_mean_scores(trials)), trial.rung + 1)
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
