"""Experiments, their runs and their statistics."""

from typing import Annotated, get_args
from uuid import UUID

from fastapi import APIRouter, Path, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from lexfit.errors import InputError
from lexfit.experiments.design import ExperimentRequest
from lexfit.experiments.schemas import (
    Aggregate,
    Experiment,
    Facet,
    Recurrence,
    Run,
    RunFilter,
    RunQuery,
    Summary,
)
from lexfit.schemas import Page
from lexfit_api.routes.bodies import PlainRoute
from lexfit_api.routes.parameters import AfterId, DatabaseDep, IdempotencyKey, Limit, ServiceDep
from lexfit_services import deleting
from lexfit_services.experiments import aggregates, progress, runs, submitting, summary
from lexfit_services.queries import LARGEST_PAGE, PAGE_SIZE

router = APIRouter(prefix="/experiments", tags=["Experiments"], route_class=PlainRoute)

RunId = Annotated[int, Path(ge=0, lt=2**53, description="The run's `number`.")]
_FACETS: tuple[Facet, ...] = get_args(Facet)


class _Paging(BaseModel):
    after: int | None = Field(None, ge=0, lt=2**53, description="The `next` of the page before.")
    limit: int = Field(PAGE_SIZE, ge=1, le=LARGEST_PAGE)


class RunPage(_Paging, RunQuery):
    pass


class FormulaPage(_Paging, RunFilter):
    pass


class AggregatePage(_Paging, RunFilter):
    by: str = Field("config", description=f"Any of {', '.join(_FACETS)}, with commas between.")

    @property
    def facets(self) -> list[Facet]:
        known: dict[str, Facet] = {facet: facet for facet in _FACETS}
        try:
            return [known[word.strip()] for word in self.by.split(",")]
        except KeyError as unknown:
            raise InputError("by", f"{unknown} is not one of {', '.join(_FACETS)}") from None


@router.post("", status_code=202)
def submit_experiment(
    request: ExperimentRequest, service: ServiceDep, key: IdempotencyKey = None
) -> Experiment:
    """Queue every data set with every configuration and seed. Together they get one job's share."""
    return submitting.submit_experiment(service, request, key)


@router.get("")
def list_experiments(
    database: DatabaseDep, search: str = "", after: AfterId = None, limit: Limit = PAGE_SIZE
) -> Page[Experiment]:
    """Newest first: those whose names contain the text of `search`."""
    return progress.list_experiments(database, search, after, limit)


@router.get("/{experiment_id}")
def get_experiment(experiment_id: UUID, database: DatabaseDep) -> Experiment:
    """Its state, its progress and the time left."""
    return progress.get_experiment(database, experiment_id)


@router.delete("/{experiment_id}", status_code=204)
def delete_experiment(experiment_id: UUID, database: DatabaseDep) -> None:
    """Stop an experiment and delete it, with its runs and their jobs. Its data sets stay."""
    deleting.delete_experiment(database, experiment_id)


@router.post("/{experiment_id}/cancel")
def cancel_experiment(experiment_id: UUID, database: DatabaseDep) -> Experiment:
    """Stop the runs that have not ended. The others keep their results."""
    return progress.cancel_experiment(database, experiment_id)


@router.post("/{experiment_id}/retry")
def retry_experiment(experiment_id: UUID, service: ServiceDep) -> Experiment:
    """Queue the failed runs again, and no others."""
    return progress.retry_experiment(service, experiment_id)


@router.get("/{experiment_id}/summary")
def get_summary(experiment_id: UUID, database: DatabaseDep) -> Summary:
    """The statistics of the runs that have ended so far."""
    return summary.summarise(database, experiment_id)


@router.get("/{experiment_id}/runs")
def list_runs(
    experiment_id: UUID, query: Annotated[RunPage, Query()], database: DatabaseDep
) -> Page[Run]:
    return runs.list_runs(database, experiment_id, query, query.after, query.limit)


@router.get(
    "/{experiment_id}/runs.csv",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": {}}}},
)
def download_runs(
    experiment_id: UUID, query: Annotated[RunQuery, Query()], database: DatabaseDep
) -> StreamingResponse:
    """Every run that matches. Text that a spreadsheet would evaluate gets an apostrophe first."""
    saved = {"Content-Disposition": f'attachment; filename="runs-{experiment_id}.csv"'}
    return StreamingResponse(runs.runs_csv(database, experiment_id, query), 200, saved, "text/csv")


@router.get("/{experiment_id}/runs/{run_id}")
def get_run(experiment_id: UUID, run_id: RunId, database: DatabaseDep) -> Run:
    return runs.get_run(database, experiment_id, run_id)


@router.post("/{experiment_id}/runs/{run_id}/replay", status_code=202)
def replay_run(
    experiment_id: UUID, run_id: RunId, service: ServiceDep, key: IdempotencyKey = None
) -> Experiment:
    """Queue a run again from its record, as an experiment of one run."""
    return submitting.replay_run(service, experiment_id, run_id, key)


@router.get("/{experiment_id}/aggregates")
def aggregate_runs(
    experiment_id: UUID, query: Annotated[AggregatePage, Query()], database: DatabaseDep
) -> Page[Aggregate]:
    """Counts and figures for each combination of some facets."""
    facets, after = query.facets, query.after
    return aggregates.aggregate_runs(database, experiment_id, facets, query, after, query.limit)


@router.get("/{experiment_id}/formulas")
def list_formulas(
    experiment_id: UUID, query: Annotated[FormulaPage, Query()], database: DatabaseDep
) -> Page[Recurrence]:
    """How often each distinct formula recurs across seeds."""
    return aggregates.list_formulas(database, experiment_id, query, query.after, query.limit)
