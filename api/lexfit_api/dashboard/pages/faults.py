"""The API's errors, as pages for a person."""

import json
from typing import Any

from fastapi import FastAPI, Request, Response

from lexfit_api.dashboard.rendering import render
from lexfit_api.guard import wants_page
from lexfit_api.headers import HEADERS


def show_as_pages(app: FastAPI) -> None:
    for fault, handler in list(app.exception_handlers.items()):
        app.add_exception_handler(fault, _for_people_too(handler))


def _for_people_too(handler: Any) -> Any:
    async def handle(request: Request, fault: Exception) -> Response:
        response: Response = await handler(request, fault)
        if wants_page(request):
            status, error = response.status_code, json.loads(bytes(response.body))
            response = render(request, "error.html", status, code=status, error=error)
        response.headers.update(HEADERS)  # A fault of our own is answered outside all middleware.
        return response

    return handle
