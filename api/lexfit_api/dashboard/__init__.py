"""The dashboard: pages over the API's own use cases. Their buttons call the API itself."""

from fastapi import FastAPI

from lexfit_api.dashboard.files import serve_files
from lexfit_api.dashboard.pages import access, datasets, experiments, faults, jobs, service


def add_dashboard(app: FastAPI) -> None:
    """Call it once the API's error handlers are set."""
    for pages in (access, datasets, jobs, experiments, service):
        app.include_router(pages.router, include_in_schema=False)
    serve_files(app)
    faults.show_as_pages(app)
