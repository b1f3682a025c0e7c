"""The searches and data that a worker keeps in memory, so that a data set travels to it once."""

import json
import threading
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any
from uuid import UUID

from lexfit import tables
from lexfit.data import Data
from lexfit.experiments.recovery import Truth
from lexfit.search.rounds import Search
from lexfit.search.spec import Spec
from lexfit_services.datasets import load_table
from lexfit_services.experiments.bench import JOB_WITH_ROLE, Bench, testing_data
from lexfit_services.scheduling.checkpoints import Standing
from lexfit_services.scheduling.leases import LeaseLost
from lexfit_services.service import Service
from lexfit_worker.memory import Memory

KEPT = 4  # searches. Each has caches of its own, whatever the size of its data.
COPIES = 3  # of its rows that a search may hold: all of them, those searched, and the method's
STAY = 10  # times as long as a job took to load, for which it is not dropped for another


@dataclass(frozen=True)
class Loaded:
    search: Search
    bench: Bench | None  # if the job is part of an experiment
    source: Hashable  # the key of its data

    @property
    def size(self) -> int:
        test = self.bench and self.bench.test
        return COPIES * _size(self.search.data) + (_size(test) if test else 0)


class Searches:
    """Jobs that select the same columns share their data."""

    def __init__(self, service: Service) -> None:
        self._database = service.database
        self._memory = Memory(int(service.settings.cache_mb * 10**6))
        self._loading = threading.Lock()
        self._recent: dict[UUID, None] = {}  # jobs, the latest last
        self._stay: tuple[UUID | None, float] = None, 0.0

    @property
    def favourite(self) -> UUID | None:
        """A job too large to keep beside another. Taking turns would mostly be loading."""
        job_id, until = self._stay
        return job_id if perf_counter() < until else None

    def of(self, job_id: UUID, standing: Standing) -> Loaded:
        with self._loading:
            self._recent.pop(job_id, None)
            self._recent[job_id] = None
            for old in [*self._recent][:-KEPT]:
                self._forget(old)
            loaded = self._get(job_id)
            spec = loaded.search.spec
            if (spec.max_time, spec.max_work) == (standing.max_time, standing.max_work):
                return loaded
            self._memory.forget(job_id)  # It has been continued since.
            return self._get(job_id)

    def ended(self, job_id: UUID) -> None:
        """Its data stays if there is room, as the next job may well use it."""
        with self._loading:
            self._forget(job_id)

    def rest(self) -> None:
        """With no job to come back to, keep only what there is room for."""
        if self._loading.acquire(blocking=False):  # The thread that renews leases must not wait.
            try:
                self._memory.trim()
            finally:
                self._loading.release()

    def clear(self, job_id: UUID) -> bool:
        """Free everything, and say whether other jobs had any of it."""
        with self._loading:
            return self._memory.clear(job_id)

    def _forget(self, job_id: UUID) -> None:
        self._recent.pop(job_id, None)
        self._memory.forget(job_id)

    def _get(self, job_id: UUID) -> Loaded:
        loaded: Loaded | None = self._memory.find(job_id, job_id)
        if loaded is None:
            began, loaded = perf_counter(), self._load(job_id)
            self._memory.keep(job_id, job_id, loaded, loaded.size)
            self._memory.trim(job_id)
            if self._memory.is_over:
                self._stay = job_id, began + STAY * (perf_counter() - began)
        self._memory.find(loaded.source, job_id)  # which is in use too
        return loaded

    def _load(self, job_id: UUID) -> Loaded:
        with self._database.reader.connect() as connection:
            job: Any = connection.execute(JOB_WITH_ROLE, {"job": job_id}).first()
        if job is None:
            raise LeaseLost
        budget = job.max_time, job.max_work
        spec = Spec(job.method, job.seed, *budget, job.settings, job.holdout, tuple(job.formulas))
        source = job.dataset_id, json.dumps(job.selection)
        data = self._memory.get(source, job_id, partial(self._selected, job), _size)
        if job.protocol is None:
            return Loaded(Search(data, spec), None, source)
        test = truth = None
        if job.rung is None and job.test_dataset_id:
            testing = partial(self._testing, job)
            test = self._memory.get((*source, job.test_dataset_id), job_id, testing, _size)
        if job.rung is None and job.truth:
            parsed = partial(Truth, job.truth, data)
            truth = self._memory.get((*source, job.truth), job_id, parsed, lambda _: 0)
        bench = Bench.of(job, data, test, truth)
        return Loaded(Search(bench.train, spec), bench, source)

    def _selected(self, job: Any) -> Data:
        return tables.select(load_table(self._database, job.dataset_id), **job.selection).data

    def _testing(self, job: Any) -> Data:
        return testing_data(load_table(self._database, job.test_dataset_id), job)


def _size(data: Data) -> int:
    return data.columns.nbytes + 3 * data.y.nbytes  # with its weights and their roots
