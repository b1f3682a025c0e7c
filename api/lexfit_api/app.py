"""The FastAPI application."""

from fastapi import APIRouter, FastAPI, Security
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from lexfit.schemas import Error
from lexfit_api.errors import handle_errors
from lexfit_api.guard import DOCS_FILES, Guard
from lexfit_api.routes import ROUTERS
from lexfit_api.routes.service import router as service_router
from lexfit_services.jobs import VERSION
from lexfit_services.service import Service

_root = APIRouter()


@_root.get("/", include_in_schema=False)
def home() -> RedirectResponse:
    return RedirectResponse("docs")


def create_app(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="Lexfit",
        summary="Finds the formula behind a table.",
        version=VERSION,
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.service = service
    # The guard checks the key. This only tells the docs page to ask for it.
    key = [Security(HTTPBearer(auto_error=False))] if service.settings.api_key else []
    for router in ROUTERS:
        app.include_router(
            router, prefix="/api/v1", dependencies=key, responses={"4XX": {"model": Error}}
        )
    app.include_router(service_router)
    app.include_router(_root)
    # Inside the guard, which has refused a stated length first, and in the API's error shape.
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=service.settings.max_upload_bytes)
    app.add_middleware(Guard, settings=service.settings)
    handle_errors(app)
    return app
