"""Every fault, in the one error shape."""

import json
import logging
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as NoFreeConnection
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from lexfit.errors import InputError
from lexfit_services.errors import Conflict, NotFound, TooLarge
from lexfit_services.settings import Settings
from lexfit_services.storage.database import is_outage

log = logging.getLogger("lexfit.api")

_STATUSES = {NotFound: 404, Conflict: 409, TooLarge: 413}


def error(
    status: int, field: str, cause: str, headers: Mapping[str, str] | None = None
) -> Response:
    # ASCII, as the cause may quote text that UTF-8 cannot hold.
    body = json.dumps({"field": field, "cause": cause})
    return Response(body, status, headers, media_type="application/json")


def too_large(settings: Settings) -> Response:
    cause = f"it is over the limit of {settings.max_upload_mb:g} MB (LEXFIT_MAX_UPLOAD_MB)"
    return error(413, "body", cause)


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(InputError)(_bad_input)
    app.exception_handler(RequestValidationError)(_bad_request)
    app.exception_handler(HTTPException)(_bad_http)
    app.exception_handler(DBAPIError)(_database_fault)
    app.exception_handler(NoFreeConnection)(_no_database)
    app.exception_handler(ClientDisconnect)(_cut_off)
    app.exception_handler(Exception)(_our_fault)


async def _bad_input(_: Request, fault: InputError) -> Response:
    status = next((code for kind, code in _STATUSES.items() if isinstance(fault, kind)), 422)
    return error(status, fault.field, fault.cause)


async def _bad_request(request: Request, faults: RequestValidationError) -> Response:
    fault = faults.errors()[0]
    source, *where = map(str, fault["loc"])
    if source == "path":  # Text that is no id at all is an unknown id too.
        return await _bad_input(request, NotFound(where[0].removesuffix("_id"), fault["input"]))
    if not where and fault["type"] != "missing":
        return error(422, source, "it must be a JSON object, sent as application/json")
    return error(422, ".".join(where) or source, fault["msg"])


async def _bad_http(request: Request, fault: HTTPException) -> Response:
    if fault.status_code == 413:
        return too_large(request.app.state.service.settings)
    field = {404: "path", 405: "method"}.get(fault.status_code, "body")
    return error(fault.status_code, field, str(fault.detail), fault.headers)


async def _cut_off(_: Request, __: ClientDisconnect) -> Response:
    return error(400, "body", "the connection closed before its end")


async def _database_fault(request: Request, fault: DBAPIError) -> Response:
    if is_outage(fault):
        return await _no_database(request, fault)
    log.error("The database refused a statement", exc_info=fault)
    return await _our_fault(request, fault)


async def _no_database(_: Request, fault: Exception) -> Response:
    log.error("The API cannot use the database: %s", getattr(fault, "orig", fault))
    return error(503, "database", "it is not available; try again")


async def _our_fault(_: Request, __: Exception) -> Response:
    return error(500, "service", "it met a fault of its own, which is in its log")
