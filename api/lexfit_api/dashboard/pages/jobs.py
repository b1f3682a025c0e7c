"""The list of jobs, and one job as it runs."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, Request, Response

from lexfit.errors import InputError
from lexfit.formats import ExportFormat
from lexfit.schemas import ArchiveMember, Job, Series
from lexfit_api.dashboard.pages.parameters import Search, State
from lexfit_api.dashboard.plots import fits, searches
from lexfit_api.dashboard.rendering import ROWS, render
from lexfit_api.routes.parameters import AfterId, DatabaseDep
from lexfit_services.browsing.curves import job_curve
from lexfit_services.browsing.fronts import Front, read_fit, read_front
from lexfit_services.browsing.origins import origin_of
from lexfit_services.browsing.search import search_jobs
from lexfit_services.datasets import get_dataset
from lexfit_services.jobs import get_job
from lexfit_services.results import list_results
from lexfit_services.storage.database import Database

router = APIRouter(prefix="/jobs")

# Each format's name, and the ending of its file.
EXPORTS: dict[ExportFormat, tuple[str, str]] = {
    "text": ("Text", "txt"),
    "python": ("Python", "py"),
    "latex": ("LaTeX", "tex"),
    "excel": ("Excel", "txt"),
    "c": ("C", "c"),
    "sympy": ("SymPy", "py"),
}
MOST_MEMBERS = 200  # of the archives


@router.get("")
def list_jobs(
    request: Request,
    database: DatabaseDep,
    search: Search = "",
    state: State = None,
    dataset: UUID | None = None,
    after: AfterId = None,
) -> Response:
    jobs = search_jobs(database, search, state, dataset, after, ROWS)
    of = get_dataset(database, dataset) if dataset else None
    return render(request, "jobs.html", jobs=jobs, search=search, state=state, of=of, after=after)


@router.get("/{job_id}")
def show_job(
    request: Request,
    job_id: UUID,
    database: DatabaseDep,
    model: UUID | None = None,
    export: ExportFormat = "text",
) -> Response:
    job = get_job(database, job_id)  # First: if it has ended, all that follows is final.
    front = read_front(database, job_id, model)
    series = list_results(database, Series, job_id).items
    return render(
        request,
        "job.html",
        job=job,
        dataset=get_dataset(database, job.dataset_id),
        origin=origin_of(database, job_id),
        front=front,
        asked=model,
        convergence=searches.convergence(job_curve(database, job_id)),
        series=searches.own_curves(series),
        archives=list_results(database, ArchiveMember, job_id, limit=MOST_MEMBERS),
        **(_findings(database, job, front) | _export(front, export) if front else {}),
    )


@router.get("/{job_id}/behaviour")
def show_behaviour(
    request: Request, job_id: UUID, database: DatabaseDep, model: UUID | None = None
) -> Response:
    """A part of the job's page, which loads by itself because its proofs can take a while."""
    front = read_front(database, job_id, model)
    return render(request, "behaviour.html", behaviour=front and front.predictor.behaviour())


def _findings(database: Database, job: Job, front: Front) -> dict[str, Any]:
    fit = read_fit(database, front)
    return {
        "fit": fit,
        "front_plot": searches.front(front, job.baseline),
        "curve_plot": fits.fitted_curve(fit, job.target),
        "parity_plot": fits.predicted_against_observed(fit, job.target),
        "residual_plot": fits.residuals(fit, job.target),
    }


def _export(front: Front, to: ExportFormat) -> dict[str, Any]:
    try:
        source, refusal = front.predictor.export(to), None
    except InputError as error:  # A spreadsheet's cell, for one, holds only so much.
        source, refusal = None, error.cause
    return {"exports": EXPORTS, "export": to, "source": source, "export_refusal": refusal}
