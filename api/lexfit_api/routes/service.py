"""The state of the service itself. These routes lie outside /api/v1."""

from fastapi import APIRouter, Response

from lexfit.schemas import Health
from lexfit_api.routes.parameters import ServiceDep
from lexfit_services.health import check_health

router = APIRouter(tags=["Service"])


@router.get("/healthz", responses={503: {"model": Health}})
def health(service: ServiceDep, response: Response) -> Health:
    """Whether the database, the broker and the sweeper all work. It needs no key."""
    found = check_health(service)
    response.status_code = 200 if found.healthy else 503
    return found
