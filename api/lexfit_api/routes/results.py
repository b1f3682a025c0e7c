"""What a job has found so far, and using it."""

from uuid import UUID

from fastapi import APIRouter

from lexfit.schemas import ArchiveMember, Metric, Model, Page, Prediction, PredictionRequest, Series
from lexfit_api.routes.parameters import AfterPosition, DatabaseDep, Limit
from lexfit_services import results
from lexfit_services.queries import PAGE_SIZE

router = APIRouter(tags=["Results"])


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


@router.post("/models/{model_id}/predict")
def predict(model_id: UUID, request: PredictionRequest, database: DatabaseDep) -> Prediction:
    """Evaluate a model on new rows."""
    return results.predict(database, model_id, request)
