"""`lexfit fit` and `lexfit continue`: one job, and what becomes of its result."""

import gc
import json
import os
import signal
from pathlib import Path
from typing import Any
from uuid import UUID

from lexfit.errors import InputError
from lexfit.schemas import Budget, FileOptions, JobOptions, JobState
from lexfit_cli import following
from lexfit_cli.following import Wish
from lexfit_cli.showing import Outcome, print_outcome, progress_bar
from lexfit_cli.terminal import CANCELLED, FAILED, Failure, warn


def parse_settings(pairs: list[str]) -> dict[str, Any]:
    """Each value is JSON if it can be, and otherwise text."""
    settings = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise InputError("--set", f"{pair!r} is not KEY=VALUE")
        try:
            settings[key] = json.loads(value)
        except ValueError:
            settings[key] = value
    return settings


def fit(
    file: Path,
    reading: FileOptions,
    options: JobOptions,
    workers: int,
    server: str | None,
    wish: Wish,
) -> int:
    """Run the job, print it, and give the exit code."""
    _prepare_process()
    if wish.save:
        _check_destination(wish.save, file)
    with progress_bar() as show:
        if server:
            outcome = following.fit_on_server(server, file, reading, options, show, wish)
        else:
            outcome = following.fit_here(file, reading, options, workers, show, wish)
    return _deliver(outcome, wish)


def carry_on(job_id: UUID, budget: Budget, workers: int, server: str | None, wish: Wish) -> int:
    """The same for a job that has ended."""
    _prepare_process()
    if wish.save:
        _check_destination(wish.save)
    with progress_bar() as show:
        if server:
            outcome = following.continue_on_server(server, job_id, budget, show, wish)
        else:
            outcome = following.continue_here(job_id, budget, workers, show, wish)
    return _deliver(outcome, wish)


def _prepare_process() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(100_000)  # The imports ahead make many objects, and next to no garbage.


def _deliver(outcome: Outcome, wish: Wish) -> int:
    job = outcome.job
    if wish.as_json:
        print(json.dumps(job.model_dump(mode="json"), indent=2))
    else:
        print_outcome(outcome)
    if wish.save and outcome.model_file:
        _save(outcome.model_file, wish.save)
    if job.state is JobState.FAILED:
        warn(f"Error: the job failed: {job.error}")
    elif outcome.chosen and wish.pick not in (None, outcome.chosen.position):
        last = len(outcome.front) - 1
        raise InputError("pick", f"the front's formulas are 0 to {last}; this is the recommended")
    return {JobState.SUCCEEDED: 0, JobState.CANCELLED: CANCELLED}.get(job.state, FAILED)


def _check_destination(path: Path, table: Path | None = None) -> None:
    """Before the search, which may be long."""
    path = path.resolve()
    if table and path == table.resolve():
        raise InputError("--save", "the model file would replace the table")
    if (path.exists() and not path.is_file()) or not (
        path.parent.is_dir() and os.access(path.parent, os.W_OK)
    ):
        raise InputError("--save", f"cannot write a file at {path}")


def _save(model_file: str, path: Path) -> None:
    from lexfit.predictor import Predictor

    try:
        Predictor.from_json(model_file).save(path)
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from None
