"""Uploading a table, and starting a job on it."""

import re
from uuid import UUID

from fastapi import APIRouter, Request, Response

from lexfit.schemas import Dataset
from lexfit.search.methods import DEFAULT_METHOD, METHODS
from lexfit_api.dashboard.pages.parameters import Search
from lexfit_api.dashboard.rendering import ROWS, render
from lexfit_api.routes.parameters import AfterId, DatabaseDep, ServiceDep
from lexfit_services.browsing.search import search_jobs
from lexfit_services.datasets import get_dataset, list_datasets

router = APIRouter()

RECENT = 5  # jobs
_ERROR_BAR = re.compile(r"±|\+/-|σ|(?<![a-z])(sigma|err|error|sd|std|sem|uncertainty)(?![a-z])")


@router.get("/")
def new_job(request: Request, service: ServiceDep) -> Response:
    jobs = search_jobs(service.database, limit=RECENT)
    return render(request, "new.html", jobs=jobs, settings=service.settings)


@router.get("/datasets")
def show_datasets(
    request: Request, database: DatabaseDep, search: Search = "", after: AfterId = None
) -> Response:
    datasets = list_datasets(database, after, ROWS, search)
    return render(request, "datasets.html", datasets=datasets, search=search, after=after)


@router.get("/datasets/{dataset_id}")
def show_dataset(request: Request, dataset_id: UUID, database: DatabaseDep) -> Response:
    dataset = get_dataset(database, dataset_id)
    jobs = search_jobs(database, dataset_id=dataset_id, limit=RECENT)
    numeric = [c.name for c in dataset.columns if c.kind == "number" and not c.fault]
    return render(
        request,
        "dataset.html",
        dataset=dataset,
        jobs=jobs,
        numeric=numeric,
        target=jobs.items[0].target if jobs.items else _likely_target(dataset, numeric),
        methods=METHODS,
        default_method=DEFAULT_METHOD,
    )


def _likely_target(dataset: Dataset, numeric: list[str]) -> str | None:
    """A column that is named as one, or else the last that varies and is no error bar."""
    varying = [c.name for c in dataset.columns if c.name in numeric and c.minimum != c.maximum]
    named = [name for name in varying if name.lower() in ("y", "target")]
    measured = [name for name in varying if not _ERROR_BAR.search(name.lower())]
    return next(reversed(named or measured or varying or numeric), None)
