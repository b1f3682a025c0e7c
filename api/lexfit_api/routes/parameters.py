"""The parameters that routes share."""

from typing import Annotated
from uuid import UUID

from fastapi import Depends, Header, Query, Request

from lexfit_services.queries import LARGEST_PAGE
from lexfit_services.service import Service
from lexfit_services.storage.database import Database

_AFTER = "The `next` of the page before."


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _database(request: Request) -> Database:
    return (await _service(request)).database


ServiceDep = Annotated[Service, Depends(_service)]
DatabaseDep = Annotated[Database, Depends(_database)]
AfterId = Annotated[UUID | None, Query(description=_AFTER)]
AfterPosition = Annotated[int | None, Query(ge=0, lt=2**53, description=_AFTER)]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="Any text that is new, such as a UUID. The same request under the same key "
        "returns what the first made.",
    ),
]
Limit = Annotated[int, Query(ge=1, le=LARGEST_PAGE)]
