"""The state of the service itself. These routes lie outside /api/v1.

They keep off the threads of other routes, which may all be waiting for a database that hangs.
"""

import asyncio

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest

from lexfit.schemas import Health
from lexfit_api.routes.parameters import ServiceDep
from lexfit_services.health import check_health

router = APIRouter(tags=["Service"])


@router.get("/healthz", responses={503: {"model": Health}})
async def health(service: ServiceDep, response: Response) -> Health:
    """Whether the database, the broker and the sweeper all work. It needs no key."""
    found = await asyncio.to_thread(check_health, service)
    response.status_code = 200 if found.healthy else 503
    return found


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """The state of the service and this replica's traffic, for Prometheus."""
    text = await asyncio.to_thread(generate_latest, request.app.state.metrics)
    return Response(text, media_type="text/plain; version=0.0.4")
