"""Starting a job and following it to its end, in the embedded store or on a server.

Each way imports only what it needs: a server's client loads no numeric library.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from lexfit.errors import ServiceError
from lexfit.schemas import Budget, FileOptions, Job, JobOptions, Model
from lexfit_cli.showing import Outcome
from lexfit_cli.terminal import Failure, read_file, unreadable, warn

if TYPE_CHECKING:
    from lexfit.client import Client
    from lexfit_services.service import Service
    from lexfit_services.settings import Settings
    from lexfit_worker.foreground import Foreground

Show = Callable[[Job], None]


@dataclass(frozen=True)
class Wish:
    """What to do with the result."""

    pick: int | None
    save: Path | None
    as_json: bool

    def chosen(self, job: Job, front: list[Model]) -> Model | None:
        return front[self.pick] if self.pick is not None and self.pick < len(front) else job.best


def fit_here(
    file: Path, reading: FileOptions, options: JobOptions, workers: int, show: Show, wish: Wish
) -> Outcome:
    from lexfit.tables import read_table
    from lexfit_services import jobs
    from lexfit_services.settings import Settings
    from lexfit_worker.attendance import attending

    settings = Settings.embedded()
    limits = settings.limits
    table = read_table(read_file(file, limits.size), limits=limits, **reading.model_dump())
    with _foreground(settings, workers) as worker:
        job = jobs.submit_table(worker.service, file.name, table, options)
        del table  # The search may be long, and has its own copy.
        with attending(worker.service, job.id):
            return _work(worker, job.id, show, wish)


def continue_here(job_id: UUID, budget: Budget, workers: int, show: Show, wish: Wish) -> Outcome:
    from lexfit_services.continuing import continue_job
    from lexfit_services.settings import Settings
    from lexfit_worker.attendance import attending

    with _foreground(Settings.embedded(), workers) as worker, attending(worker.service, job_id):
        continue_job(worker.service, job_id, **dict(budget))
        return _work(worker, job_id, show, wish)


@contextmanager
def _foreground(settings: Settings, workers: int) -> Iterator[Foreground]:
    from lexfit_cli.operating import needing_database
    from lexfit_services.storage.schema import open_database
    from lexfit_worker.foreground import Foreground

    with needing_database():
        yield Foreground(settings, open_database(settings), workers)


def cancel_killed(service: Service) -> None:
    from lexfit_worker.attendance import cancel_abandoned

    for job_id in cancel_abandoned(service):
        warn(f"Cancelled job {job_id}, whose command was killed. lexfit continue resumes it.")


def _work(worker: Foreground, job_id: UUID, show: Show, wish: Wish) -> Outcome:
    from lexfit_services import datasets, results
    from lexfit_services.queries import LARGEST_PAGE

    cancel_killed(worker.service)
    job, database = worker.finish(job_id, show), worker.service.database
    front = results.list_results(database, Model, job.id, limit=LARGEST_PAGE).items
    outcome = Outcome(datasets.get_dataset(database, job.dataset_id), job, front)
    if chosen := wish.chosen(job, front):
        predictor = results.load_predictor(database, chosen.id)
        outcome.chosen, outcome.behaviour = chosen, predictor.behaviour()
        outcome.model_file = predictor.export("json") if wish.save else None
    return outcome


def fit_on_server(
    url: str, file: Path, reading: FileOptions, options: JobOptions, show: Show, wish: Wish
) -> Outcome:
    from lexfit_cli.stores import connected

    with connected(url) as client:
        try:
            dataset = client.upload(file, **reading.model_dump(exclude_none=True))
        except OSError as error:
            raise unreadable(file, error) from None
        job = client.submit(dataset.id, **options.model_dump(exclude_defaults=True))
        return _watch(client, job.id, show, wish)


def continue_on_server(url: str, job_id: UUID, budget: Budget, show: Show, wish: Wish) -> Outcome:
    from lexfit_cli.stores import connected

    with connected(url) as client:
        client.continue_job(job_id, **dict(budget))
        return _watch(client, job_id, show, wish)


def _watch(client: Client, job_id: UUID, show: Show, wish: Wish) -> Outcome:
    try:
        for job in client.watch(job_id):
            show(job)
    except KeyboardInterrupt:
        job = client.cancel(job_id)
    except ServiceError as error:
        raise Failure(f"{error}. The job's id is {job_id}, and it may still run") from None
    outcome = Outcome(client.dataset(job.dataset_id), job, client.models(job_id))
    if chosen := wish.chosen(job, outcome.front):
        outcome.chosen, outcome.behaviour = chosen, client.behaviour(chosen.id)
        outcome.model_file = client.export(chosen.id) if wish.save else None
    return outcome
