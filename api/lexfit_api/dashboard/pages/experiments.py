"""The list of experiments, and one experiment's statistics and runs."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response

from lexfit.experiments.schemas import Order, RunQuery
from lexfit_api.dashboard.pages.parameters import Name, Search, State
from lexfit_api.dashboard.plots import comparisons, ranks, searches
from lexfit_api.dashboard.rendering import ROWS, render
from lexfit_api.routes.parameters import AfterId, AfterPosition, DatabaseDep
from lexfit_services.browsing.curves import run_curves
from lexfit_services.experiments import progress, runs, summary

router = APIRouter(prefix="/experiments")

MOST_CELLS = 200  # on one page of the table by data set


@router.get("")
def list_experiments(
    request: Request, database: DatabaseDep, search: Search = "", after: AfterId = None
) -> Response:
    found = progress.list_experiments(database, search.strip(), after, ROWS)
    return render(request, "experiments.html", experiments=found, search=search, after=after)


@router.get("/{experiment_id}")
def show_experiment(request: Request, experiment_id: UUID, database: DatabaseDep) -> Response:
    experiment = progress.get_experiment(database, experiment_id)
    return render(request, "experiment.html", experiment=experiment)


@router.get("/{experiment_id}/summary")
def show_summary(
    request: Request,
    experiment_id: UUID,
    database: DatabaseDep,
    tag: Name = None,
    dataset: Name = None,
    start: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    """A part of the experiment's page, which loads by itself because it reads every run."""
    found = summary.summarise(database, experiment_id)
    group = next((group for group in found.groups if group.tag == tag), found.groups[0])
    names = [str(d.name) for d in found.datasets if group.tag is None or group.tag in d.tags]
    dataset = dataset if dataset and dataset in names else names[0]
    step = max(1, MOST_CELLS // len(found.configs))
    shown = set(names[start : start + step])
    curves = run_curves(database, experiment_id, dataset)
    return render(
        request,
        "summary.html",
        summary=found,
        group=group,
        names=names,
        dataset=dataset,
        start=start,
        step=step,
        cells=[cell for cell in found.cells if cell.dataset in shown],
        commonest=[one for c in found.cells if c.dataset == dataset for one in c.formulas],
        curves=len(curves),
        interval_plot=comparisons.error_bars(group),
        size_plot=comparisons.accuracy_against_size(group),
        rank_plot=ranks.critical_difference(group),
        convergence=searches.overlaid(curves, found.configs),
    )


@router.get("/{experiment_id}/runs")
def list_runs(
    request: Request,
    experiment_id: UUID,
    database: DatabaseDep,
    dataset: Name = None,
    config: Name = None,
    state: State = None,
    sort: Order = "number",
    after: AfterPosition = None,
) -> Response:
    best_first = sort == "score"
    query = RunQuery(dataset=dataset, config=config, state=state, sort=sort, descending=best_first)
    return render(
        request,
        "runs.html",
        experiment=progress.get_experiment(database, experiment_id),
        runs=runs.list_runs(database, experiment_id, query, after, ROWS),
        query=query,
        after=after,
    )
