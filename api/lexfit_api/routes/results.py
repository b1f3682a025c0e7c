"""What a job has found so far, and using it."""

from typing import Literal
from uuid import UUID

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from lexfit.formats import ExportFormat
from lexfit.schemas import (
    ArchiveMember,
    Behaviour,
    Metric,
    Model,
    Page,
    Prediction,
    PredictionRequest,
    Series,
)
from lexfit_api.routes.bodies import TableRoute
from lexfit_api.routes.parameters import AfterPosition, DatabaseDep, Limit, ServiceDep
from lexfit_services import results
from lexfit_services.queries import PAGE_SIZE

router = APIRouter(tags=["Results"], route_class=TableRoute)


@router.get("/jobs/{job_id}/models")
def list_models(
    job_id: UUID, database: DatabaseDep, after: AfterPosition = None, limit: Limit = PAGE_SIZE
) -> Page[Model]:
    """The front of accuracy against size, smallest first."""
    return results.list_results(database, Model, job_id, after, limit)


@router.get("/jobs/{job_id}/archives")
def list_archives(
    job_id: UUID, database: DatabaseDep, after: AfterPosition = None, limit: Limit = PAGE_SIZE
) -> Page[ArchiveMember]:
    """The building blocks in the method's archives."""
    return results.list_results(database, ArchiveMember, job_id, after, limit)


@router.get("/jobs/{job_id}/metrics")
def list_metrics(
    job_id: UUID, database: DatabaseDep, after: AfterPosition = None, limit: Limit = PAGE_SIZE
) -> Page[Metric]:
    """The convergence curve. It only grows, so `after` the last position seen gives what is new."""
    return results.list_results(database, Metric, job_id, after, limit)


@router.get("/jobs/{job_id}/series")
def list_series(
    job_id: UUID, database: DatabaseDep, after: AfterPosition = None, limit: Limit = PAGE_SIZE
) -> Page[Series]:
    """The method's own curves, such as the composition of MGP's workspace."""
    return results.list_results(database, Series, job_id, after, limit)


@router.get("/models/{model_id}")
def get_model(model_id: UUID, database: DatabaseDep) -> Model:
    return results.get_model(database, model_id)


@router.get("/models/{model_id}/behaviour")
def get_behaviour(model_id: UUID, database: DatabaseDep) -> Behaviour:
    """Where a model is defined, and whether it rises or falls with each input."""
    return results.load_predictor(database, model_id).behaviour()


@router.get("/models/{model_id}/export", response_class=PlainTextResponse)
def export(
    model_id: UUID, database: DatabaseDep, to: Literal["json", ExportFormat] = "json"
) -> Response:
    """A model at full precision: as source in another language, or as a model file."""
    text = results.load_predictor(database, model_id).export(to)
    kind = "application/json" if to == "json" else "text/plain"
    return Response(text, media_type=kind)


@router.post("/models/{model_id}/predict")
def predict(model_id: UUID, request: PredictionRequest, service: ServiceDep) -> Prediction:
    """Evaluate a model on new rows."""
    return results.predict(service.database, model_id, request, service.settings.limits)
