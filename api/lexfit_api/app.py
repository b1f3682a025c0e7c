"""The FastAPI application."""

from fastapi import FastAPI, Security
from fastapi.security import HTTPBearer
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from lexfit.schemas import Error
from lexfit_api.dashboard import add_dashboard
from lexfit_api.errors import handle_errors
from lexfit_api.guard import Guard
from lexfit_api.headers import SafeHeaders
from lexfit_api.keys import Key
from lexfit_api.metrics import Traffic, registry_for
from lexfit_api.routes import PREFIX, ROUTERS
from lexfit_api.routes.service import router as service_router
from lexfit_services.service import Service
from lexfit_services.version import VERSION


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="Lexfit",
        summary="Finds the formula behind a table.",
        version=VERSION,
        docs_url=None,  # The dashboard serves /docs, with no file from another host.
        redoc_url=None,
    )
    app.state.service = service
    app.state.metrics = registry_for(service)
    app.state.key = key = Key.of(service.settings)
    # The guard checks the key. This only tells the docs page to ask for it.
    asking = [Security(HTTPBearer(auto_error=False))] if key else []
    for router in ROUTERS:
        app.include_router(
            router, prefix=PREFIX, dependencies=asking, responses={"4XX": {"model": Error}}
        )
    app.include_router(service_router)
    handle_errors(app)
    add_dashboard(app)
    # Inside the guard, which has refused a stated length first, and in the API's error shape.
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=service.settings.max_upload_bytes)
    app.add_middleware(Guard, settings=service.settings, key=key)
    app.add_middleware(SafeHeaders)
    app.add_middleware(Traffic, registry=app.state.metrics)
    return app
