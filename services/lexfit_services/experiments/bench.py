"""A worker's side of a run: the rows that its job may see, and the verdict on what it found."""

import platform
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any, Self
from uuid import UUID

import msgspec
import numpy as np
from sqlalchemy import bindparam, func, select

from lexfit import tables
from lexfit.data import Data
from lexfit.errors import InputError
from lexfit.evidence.scores import scores_of
from lexfit.experiments.design import Protocol
from lexfit.experiments.recovery import Truth, form_of
from lexfit.experiments.sampling import Halving, split
from lexfit.formula.evaluation import evaluate
from lexfit.formula.formula import Formula
from lexfit_services.experiments.advancing import Verdict
from lexfit_services.experiments.queries import OF_CONFIG, OF_PROBLEM, OF_TRIAL
from lexfit_services.experiments.rows import Config, Experiment, Problem, Run, Trial
from lexfit_services.reports import ReportRows
from lexfit_services.storage.bulk import Values
from lexfit_services.storage.rows import Job, Model, Trait

# What it takes to set up a job's search. Outside an experiment, the role's columns are NULL.
JOB_WITH_ROLE = (
    select(Job.dataset_id, Job.target, Job.selection, Job.inputs, Job.method, Job.seed)
    .add_columns(Job.max_time, Job.max_work, Job.settings, Job.holdout, Job.formulas)
    .add_columns(Trial.rung, Trial.fold, Experiment.protocol, Problem.truth)
    .add_columns(Problem.test_dataset_id)
    .add_columns(func.json_array_length(Config.candidates).label("candidates"))
    .outerjoin_from(Job, Trial)
    .outerjoin(Run, OF_TRIAL)
    .outerjoin(Experiment, Experiment.id == Run.experiment_id)
    .outerjoin(Problem, OF_PROBLEM)
    .outerjoin(Config, OF_CONFIG)
    .where(Job.id == bindparam("job"))
)


@dataclass(frozen=True)
class Bench:
    """Only `train` reaches the search."""

    train: Data
    test: Data | None
    truth: Truth | None
    inputs: list[Values]  # the job's

    @classmethod
    def of(cls, job: Any, data: Data, test: Data | None, truth: Truth | None) -> Self:
        """From a row of `JOB_WITH_ROLE`. `test` is the data set's own, if it has one."""
        protocol = protocol_of(Protocol(**job.protocol), job.test_dataset_id)
        rows = split(data, protocol, job.seed)
        if job.rung is not None:
            halving = Halving.of(job.candidates, protocol)
            rows = halving.fold(rows.train, job.seed, job.rung, job.fold)
        return cls(rows.train, test or rows.test, truth, job.inputs)

    def with_ranges(self, report: ReportRows) -> ReportRows:
        """A job is queued with the whole table's ranges, but its models know only these rows."""
        ranges = zip(self.inputs, self.train.box.tolist(), strict=True)
        inputs = [one | {"range": span} for one, span in ranges]
        return replace(report, job=report.job | {"inputs": inputs})

    def judge(self, report: ReportRows) -> Verdict:
        tokens = next(model["tokens"] for model in report.tables[Model] if model["recommended"])
        formula = Formula.from_tokens(tokens, self.train.names)
        traits: dict[str, Any] = {row["name"]: row["number"] for row in report.tables[Trait]}
        train = scores_of(evaluate(formula.tree, self.train.columns), self.train)
        test = self.test and scores_of(evaluate(formula.tree, self.test.columns), self.test)
        return Verdict(
            score=(test or train).r2,
            train_r2=train.r2,
            train_rmse=train.rmse,
            test_r2=test.r2 if test else None,
            test_rmse=test.rmse if test else None,
            recovered=self.truth.is_recovered_by(formula.tree, self.train) if self.truth else None,
            size=formula.size,
            boosting_stages=traits.get("boosting_stages"),
            formula=str(formula),
            form=form_of(formula),
            versions=_versions(),
        )


def protocol_of(protocol: Protocol, test_dataset_id: UUID | None) -> Protocol:
    """A data set that brings its own test rows keeps none back."""
    return protocol.model_copy(update={"test_share": 0.0}) if test_dataset_id else protocol


def testing_data(table: tables.Table, job: Job) -> Data:
    """The rows of another table that have the job's target and all of its inputs."""
    inputs = msgspec.convert(job.inputs, list[tables.Input])
    columns = tables.input_columns(table, [*inputs, tables.Input(job.target, job.target)])
    matrix = np.column_stack([*columns.values()])
    matrix = matrix[~np.isnan(matrix).any(axis=1)]
    if len(matrix) < 2:
        raise InputError("table", "a test needs at least 2 complete rows")
    return Data.of(matrix[:, :-1], matrix[:, -1], tuple(one.name for one in inputs))


@cache
def _versions() -> str:
    packages = [f"{name} {version(name)}" for name in ("lexfit", "numpy", "scipy", "numba")]
    return ", ".join([*packages, f"Python {platform.python_version()}", platform.machine()])
