"""The workers' page, and the API's docs."""

from fastapi import APIRouter, Request, Response

from lexfit_api.dashboard.plots.activity import throughput
from lexfit_api.dashboard.rendering import render
from lexfit_api.routes.parameters import ServiceDep
from lexfit_services.browsing.activity import read_activity
from lexfit_services.health import check_health

router = APIRouter()


@router.get("/workers")
def show_workers(request: Request, service: ServiceDep) -> Response:
    health, activity = check_health(service), read_activity(service.database)
    plot = throughput(activity.throughput)
    return render(request, "workers.html", health=health, activity=activity, throughput=plot)


@router.get("/docs")
def show_docs(request: Request) -> Response:
    """FastAPI's own page starts Swagger UI from an inline script, which the policy forbids."""
    return render(request, "docs.html")
