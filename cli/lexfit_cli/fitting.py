"""`lexfit fit`: one job, in the embedded store or on a server."""

import json
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lexfit.errors import InputError
from lexfit.schemas import Dataset, FileOptions, Job, JobOptions, JobState, Model
from lexfit_cli.showing import print_outcome, progress_bar
from lexfit_cli.terminal import CANCELLED, FAILED, Failure, warn

Outcome = tuple[Dataset, Job, list[Model]]
Show = Callable[[Job], None]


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
    *,
    as_json: bool,
) -> int:
    """Run the job, print it, and give the exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with progress_bar() as show:
        dataset, job, models = (
            _on_server(server, file, reading, options, show)
            if server
            else _here(file, reading, options, threads, show)
        )
    if as_json:
        print(json.dumps(job.model_dump(mode="json"), indent=2))
    else:
        print_outcome(dataset, job, models)
    if job.state is JobState.FAILED:
        warn(f"Error: the job failed: {job.error}")
    return {JobState.SUCCEEDED: 0, JobState.CANCELLED: CANCELLED}.get(job.state, FAILED)


def _unreadable(file: Path, error: OSError) -> InputError:
    return InputError("file", f"cannot read {file}: {error.strerror}")


def _here(
    file: Path, reading: FileOptions, options: JobOptions, threads: int, show: Show
) -> Outcome:
    try:
        raw = file.read_bytes()
    except OSError as error:
        raise _unreadable(file, error) from None

    from lexfit.tables import read_table
    from lexfit_cli.operating import needing_database
    from lexfit_services import datasets, jobs, results
    from lexfit_services.queries import LARGEST_PAGE
    from lexfit_services.settings import Settings
    from lexfit_services.storage.schema import open_database
    from lexfit_worker.foreground import Foreground

    table = read_table(raw, **reading.model_dump())
    settings = Settings.from_environment().model_copy(update={"database_url": None})
    with needing_database():
        database = open_database(settings)
        worker = Foreground(settings, database, threads)
        job = jobs.submit_table(worker.service, file.name, table, options)
        del raw, table  # The search may be long, and has its own copy.
        job = worker.finish(job.id, show)
        models = results.list_results(database, Model, job.id, limit=LARGEST_PAGE).items
        return datasets.get_dataset(database, job.dataset_id), job, models


def _on_server(
    url: str, file: Path, reading: FileOptions, options: JobOptions, show: Show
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
            return dataset, job, client.models(job_id)
    except ServiceError as error:
        raise Failure(str(error)) from None
    except OSError as error:
        raise _unreadable(file, error) from None
