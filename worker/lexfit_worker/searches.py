"""The few searches that a worker keeps in memory, so that a data set travels to it once."""

import json
import threading
from dataclasses import replace
from functools import lru_cache
from uuid import UUID

from lexfit import tables
from lexfit.data import Data
from lexfit.search.rounds import Search
from lexfit.search.spec import Spec
from lexfit_services.datasets import load_table
from lexfit_services.experiments.advancing import Verdict
from lexfit_services.experiments.bench import Bench
from lexfit_services.queries import find
from lexfit_services.reports import ReportRows
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Job

KEPT = 4


class Searches:
    """The searches of the last few jobs. Jobs that select the same columns share their data."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._loading = threading.Lock()
        self._search = lru_cache(KEPT)(self._make_search)
        self._data = lru_cache(KEPT)(self._load_data)

    def of(self, job_id: UUID) -> Search:
        with self._loading:
            return self._search(job_id)[0]

    def judge(self, job_id: UUID, report: ReportRows | None) -> Verdict | None:
        """What an experiment keeps of a job's last report, if the job is part of one."""
        with self._loading:
            bench = self._search(job_id)[1]
        return bench.judge(report) if bench and report else None

    def _make_search(self, job_id: UUID) -> tuple[Search, Bench | None]:
        with self._database.read() as session:
            job = find(session, Job, job_id)
        budget = job.max_time, job.max_work
        spec = Spec(job.method, job.seed, *budget, job.settings, job.holdout, tuple(job.formulas))
        data = self._data(job.dataset_id, json.dumps(job.selection))
        bench = Bench.of(self._database, job, data)
        return Search(bench.train if bench else data, spec), bench

    def _load_data(self, dataset_id: UUID, selection: str) -> Data:
        wanted = json.loads(selection)
        data = tables.select(load_table(self._database, dataset_id), **wanted).data
        return replace(data, has_error_bars=wanted["error_bars"] is not None)
