"""The embedded store, behind those of `Client`'s calls that the commands make."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import UUID

from lexfit.experiments.design import ExperimentRequest
from lexfit.experiments.schemas import Experiment, RunQuery, Summary
from lexfit.schemas import Dataset, Job, Page
from lexfit.tables import read_table
from lexfit_cli.following import cancel_killed
from lexfit_cli.terminal import read_file
from lexfit_services import datasets, deleting, jobs
from lexfit_services.experiments import progress, runs, submitting, summary
from lexfit_services.scheduling.sweeper import sweeping
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.schema import open_database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.pool import local_pool

ItemT = TypeVar("ItemT")


class Embedded:
    """Workers run only while an experiment is being watched."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._settings = Settings.embedded()
        self._database = open_database(self._settings)
        unheard = LocalBell(threading.BoundedSemaphore())
        self._service = Service(self._settings, self._database, unheard)

    def close(self) -> None:
        self._database.close()

    def upload(self, path: Path, **options: Any) -> Dataset:
        limits = self._settings.limits
        table = read_table(read_file(path, limits.size), limits=limits, **options)
        return datasets.add_dataset(self._database, path.name, table)

    def datasets(self) -> Iterator[Dataset]:
        return self._pages(datasets.list_datasets)

    def jobs(self, *, standalone: bool) -> Iterator[Job]:
        cancel_killed(self._service)  # so that none is shown as running
        return self._pages(partial(jobs.list_jobs, standalone=standalone))

    def experiments(self) -> Iterator[Experiment]:
        return self._pages(progress.list_experiments)

    def delete_dataset(self, dataset_id: UUID) -> None:
        deleting.delete_dataset(self._database, dataset_id)

    def delete_job(self, job_id: UUID) -> None:
        deleting.delete_job(self._database, job_id)

    def delete_experiment(self, experiment_id: UUID) -> None:
        deleting.delete_experiment(self._database, experiment_id)

    def submit_experiment(self, **design: Any) -> Experiment:
        return submitting.submit_experiment(self._service, ExperimentRequest(**design))

    def experiment(self, experiment_id: UUID) -> Experiment:
        return progress.get_experiment(self._database, experiment_id)

    def watch_experiment(self, experiment_id: UUID) -> Generator[Experiment]:
        with (
            local_pool(self._settings, self._workers) as bell,
            sweeping(Service(self._settings, self._database, bell)),
        ):
            while not (experiment := self.experiment(experiment_id)).state.is_final:
                yield experiment
                time.sleep(0.25)

    def cancel_experiment(self, experiment_id: UUID) -> Experiment:
        return progress.cancel_experiment(self._database, experiment_id)

    def retry_experiment(self, experiment_id: UUID) -> Experiment:
        return progress.retry_experiment(self._service, experiment_id)

    def replay(self, experiment_id: UUID, number: int) -> Experiment:
        return submitting.replay_run(self._service, experiment_id, number)

    def summary(self, experiment_id: UUID) -> Summary:
        return summary.summarise(self._database, experiment_id)

    def download_runs(self, experiment_id: UUID, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(runs.runs_csv(self._database, experiment_id, RunQuery()))

    def _pages(self, listing: Callable[..., Page[ItemT]]) -> Iterator[ItemT]:
        yield from (page := listing(self._database)).items
        while page.next is not None:
            yield from (page := listing(self._database, after=page.next)).items
