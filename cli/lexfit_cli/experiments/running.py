"""Starting or finding an experiment, waiting for it, and saying how it went."""

from __future__ import annotations

import shlex
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args
from uuid import UUID

from lexfit.client import Client
from lexfit.errors import InputError
from lexfit.experiments.design import SuiteName
from lexfit.experiments.schemas import Experiment
from lexfit.schemas import JobState
from lexfit_cli.experiments.files import read_design
from lexfit_cli.experiments.showing import print_summary, progress_bar
from lexfit_cli.stores import opened
from lexfit_cli.terminal import CANCELLED, FAILED, Failure, warn

if TYPE_CHECKING:  # It loads the numeric libraries, which a server's client does without.
    from lexfit_cli.embedded import Embedded


@dataclass(frozen=True)
class Options:
    server: str | None
    workers: int
    csv: Path | None
    as_json: bool
    wait: bool
    retry: bool
    cancel: bool
    replay: int | None


def run(source: str, options: Options) -> int:
    """Print the summary, and give the exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if options.csv and (options.csv.is_dir() or not options.csv.parent.is_dir()):
        raise InputError("--csv", f"{options.csv} must be a file in a folder that exists")
    with opened(options.server, options.workers) as store:
        experiment = _begin(store, source, options)
        server = ["--server", options.server] if options.server else []
        again = shlex.join(["lexfit", "experiment", str(experiment.id), *server])
        if not experiment.state.is_final:
            with _until_interrupted(options):
                warn(f"To come back to it: {again}")
                if options.wait:
                    _wait(store, experiment)
        summary = store.summary(experiment.id)
        if options.as_json:
            print(summary.model_dump_json(indent=2, ensure_ascii=True))
        else:
            print_summary(summary)
        if options.csv:
            _save(store, experiment.id, options.csv)
    state = summary.experiment.state
    if any(group.comparison for group in summary.groups):
        where = "on the server" if options.server else "of `lexfit serve`"
        warn(f"The critical-difference diagram is in the dashboard {where}, under Experiments.")
    if summary.experiment.progress.failed:
        warn(f"To retry the runs that failed: {again} --retry")
    if state is JobState.SUCCEEDED or options.cancel or not (options.wait or state.is_final):
        return 0
    return FAILED if state is JobState.FAILED else CANCELLED


def _begin(store: Client | Embedded, source: str, options: Options) -> Experiment:
    changes = options.retry + options.cancel + (options.replay is not None)
    if changes > 1:
        raise InputError("options", "give only one of --retry, --cancel and --replay")
    try:
        experiment_id = UUID(source)
    except ValueError:
        if changes:
            raise InputError("ID", "--retry, --cancel and --replay need an experiment's") from None
        if source in get_args(SuiteName):
            return store.submit_experiment(suite=source)
        design = read_design(Path(source), store.upload)
        return store.submit_experiment(**design.model_dump(mode="json", exclude_unset=True))
    if options.retry:
        return store.retry_experiment(experiment_id)
    if options.cancel:
        return store.cancel_experiment(experiment_id)
    if options.replay is not None:
        return store.replay(experiment_id, options.replay)
    return store.experiment(experiment_id)


def _wait(store: Client | Embedded, experiment: Experiment) -> None:
    with progress_bar() as show, closing(store.watch_experiment(experiment.id)) as watched:
        for seen in watched:
            show(seen)


@contextmanager
def _until_interrupted(options: Options) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        goes_on = "The server carries on" if options.server else "It is paused"
        warn(f"{goes_on}. To stop it for good, come back with --cancel.")


def _save(store: Client | Embedded, experiment_id: UUID, path: Path) -> None:
    try:
        store.download_runs(experiment_id, path)
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from None
