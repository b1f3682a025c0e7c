"""The jobs that runs are made of."""

from collections.abc import Sequence
from functools import cache
from typing import Any
from uuid import UUID

from sqlalchemy import insert
from sqlalchemy.orm import Session

from lexfit.experiments.design import Protocol
from lexfit.experiments.sampling import Halving
from lexfit.search.spec import Spec
from lexfit_services.experiments.rows import Config, Experiment, Problem, Run, Trial
from lexfit_services.storage.columns import new_id
from lexfit_services.storage.database import upsert
from lexfit_services.storage.rows import Batch, BatchKind, Job, Submission


class NewJobs:
    """Jobs for a locked experiment. They join its one submission, and are written together."""

    def __init__(self, session: Session, experiment: Experiment) -> None:
        self._session = session
        self._experiment = experiment
        self._jobs: list[dict[str, Any]] = []
        self._trials: list[dict[str, Any]] = []
        self._problem = cache(lambda at: session.get_one(Problem, (experiment.id, at)))
        self._config = cache(lambda at: session.get_one(Config, (experiment.id, at)))

    def __len__(self) -> int:
        return len(self._jobs)

    def candidates(self, run: Run) -> list[dict[str, Any]]:
        return self._config(run.config).candidates

    def halving(self, run: Run) -> Halving:
        return Halving.of(len(self.candidates(run)), Protocol(**self._experiment.protocol))

    def add(self, run: Run, candidates: Sequence[int], rung: int) -> None:
        """Every fold of these candidates or, when only one is left, the final fit."""
        rows = self._problem(run.dataset).train_rows
        if len(candidates) == 1:
            run.candidate, run.job_id = candidates[0], self._add(run, candidates[0], rows)
            return
        for fold, size in enumerate(sizes := self.halving(run).fold_sizes(rows, rung)):
            for candidate in candidates:
                self._add(run, candidate, sum(sizes) - size, rung, fold)

    def enqueue(self) -> int:
        if not self._jobs:
            return 0
        session, submission = self._session, self._experiment.id
        first = {"submission_id": submission, "round": 0, "kind": BatchKind.ADVANCE}
        batches = [first | {"job_id": job["id"]} for job in self._jobs]
        for table, rows in (Job, self._jobs), (Trial, self._trials), (Batch, batches):
            session.execute(insert(table), rows, execution_options={"render_nulls": True})
        new = upsert(session, Submission).values(id=submission, open_jobs=len(self))
        more = {"open_jobs": Submission.open_jobs + len(self)}
        session.execute(new.on_conflict_do_update(index_elements=["id"], set_=more))
        self._experiment.open_jobs += len(self)
        return len(self)

    def _add(
        self, run: Run, candidate: int, rows: int, rung: int | None = None, fold: int | None = None
    ) -> UUID:
        problem, job_id = self._problem(run.dataset), new_id()
        spec: dict[str, Any] = {**self.candidates(run)[candidate], "seed": run.seed}
        withheld, on_holdout = Spec(**spec).withheld(rows)
        part = "" if rung is None else f" (rung {rung}, fold {fold})"
        on_run = f"As run {run.number}{part} of {self._experiment.name}, it has {rows:,} rows."
        own = {
            "id": job_id,
            "submission_id": run.experiment_id,
            "dataset_id": problem.dataset_id,
            "holdout_rows": withheld,
            "notes": [*problem.job["notes"], on_run, on_holdout],
        }
        self._jobs.append(problem.job | spec | own)
        whose = {"job_id": job_id, "experiment_id": run.experiment_id, "run": run.number}
        place = {"attempt": run.attempts, "candidate": candidate, "rung": rung, "fold": fold}
        self._trials.append(whose | place)
        run.open_jobs += 1
        return job_id
