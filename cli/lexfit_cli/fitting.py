"""`lexfit fit`: one job, in the embedded store or on a server."""

import json
import os
import signal
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexfit.errors import InputError
from lexfit.schemas import FileOptions, Job, JobOptions, JobState, Model
from lexfit_cli.showing import Outcome, print_outcome, progress_bar
from lexfit_cli.terminal import CANCELLED, FAILED, Failure, read_file, unreadable, warn

Show = Callable[[Job], None]


@dataclass(frozen=True)
class Wish:
    """What to do with the result."""

    pick: int | None
    save: Path | None
    as_json: bool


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
    threads: int,
    server: str | None,
    wish: Wish,
) -> int:
    """Run the job, print it, and give the exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if wish.save:
        _check_destination(wish.save, file)
    with progress_bar() as show:
        outcome = (
            _on_server(server, file, reading, options, show, wish)
            if server
            else _here(file, reading, options, threads, show, wish)
        )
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


def _check_destination(path: Path, table: Path) -> None:
    """Before the search, which may be long."""
    path = path.resolve()
    if path == table.resolve():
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


def _chosen(job: Job, front: list[Model], pick: int | None) -> Model | None:
    return front[pick] if pick is not None and pick < len(front) else job.best


def _here(
    file: Path, reading: FileOptions, options: JobOptions, threads: int, show: Show, wish: Wish
) -> Outcome:
    from lexfit.tables import read_table
    from lexfit_cli.operating import needing_database
    from lexfit_services import datasets, jobs, results
    from lexfit_services.queries import LARGEST_PAGE
    from lexfit_services.settings import Settings
    from lexfit_services.storage.schema import open_database
    from lexfit_worker.attendance import attending, cancel_abandoned
    from lexfit_worker.foreground import Foreground

    settings = Settings.from_environment().model_copy(update={"database_url": None})
    limits = settings.limits
    table = read_table(read_file(file, limits.size), limits=limits, **reading.model_dump())
    with needing_database():
        database = open_database(settings)
        worker = Foreground(settings, database, threads)
        job = jobs.submit_table(worker.service, file.name, table, options)
        del table  # The search may be long, and has its own copy.
        with attending(worker.service, job.id):
            for abandoned in cancel_abandoned(worker.service):
                warn(f"Cancelled job {abandoned}, whose command was killed. It keeps its models.")
            job = worker.finish(job.id, show)
        front = results.list_results(database, Model, job.id, limit=LARGEST_PAGE).items
        outcome = Outcome(datasets.get_dataset(database, job.dataset_id), job, front)
        if chosen := _chosen(job, front, wish.pick):
            predictor = results.load_predictor(database, chosen.id)
            outcome.chosen, outcome.behaviour = chosen, predictor.behaviour()
            outcome.model_file = predictor.export("json") if wish.save else None
        return outcome


def _on_server(
    url: str, file: Path, reading: FileOptions, options: JobOptions, show: Show, wish: Wish
) -> Outcome:
    from lexfit.client import Client, ServiceError

    try:
        with Client(url) as client:
            dataset = client.upload(file, **reading.model_dump(exclude_none=True))
            job = client.submit(dataset.id, **options.model_dump(exclude_defaults=True))
            job_id = job.id
            try:
                for job in client.watch(job_id):
                    show(job)
            except KeyboardInterrupt:
                job = client.cancel(job_id)
            except ServiceError as error:
                raise Failure(f"{error}. The job's id is {job_id}, and it may still run") from None
            outcome = Outcome(dataset, job, client.models(job_id))
            if chosen := _chosen(job, outcome.front, wish.pick):
                outcome.chosen, outcome.behaviour = chosen, client.behaviour(chosen.id)
                outcome.model_file = client.export(chosen.id) if wish.save else None
            return outcome
    except ServiceError as error:
        raise Failure(str(error)) from None
    except OSError as error:
        raise unreadable(file, error) from None
