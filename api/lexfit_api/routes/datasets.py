"""Uploading and listing data sets."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from lexfit.errors import InputError
from lexfit.schemas import Dataset, DatasetRequest, FileOptions, Page
from lexfit.tables import Limits, Table, read_table, table_of
from lexfit_api.routes.bodies import TableRequest
from lexfit_api.routes.parameters import AfterId, DatabaseDep, IdempotencyKey, Limit, ServiceDep
from lexfit_services import datasets, deleting
from lexfit_services.queries import PAGE_SIZE

router = APIRouter(prefix="/datasets", tags=["Data sets"])

# FastAPI describes one kind of body for a route, and this route takes two.
_FIELDS = {
    "file": {"type": "string", "format": "binary"},
    **FileOptions.model_json_schema()["properties"],
}
_BODIES = {
    "multipart/form-data": {
        "schema": {"type": "object", "properties": _FIELDS, "required": ["file"]}
    },
    "application/json": {"schema": DatasetRequest.model_json_schema()},
}


@router.post(
    "", status_code=201, openapi_extra={"requestBody": {"required": True, "content": _BODIES}}
)
async def upload(request: Request, service: ServiceDep, key: IdempotencyKey = None) -> Dataset:
    """Store a file, or columns given as JSON, and say how each column was read."""
    limits = service.settings.limits
    if request.headers.get("content-type", "").lower().startswith("application/json"):
        name, table = await _from_json(TableRequest(request.scope, request.receive), limits)
    else:
        name, table = await _from_form(request, limits)
    return await run_in_threadpool(datasets.add_dataset, service.database, name, table, key)


@contextmanager
def _validating_body() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise RequestValidationError([{**first, "loc": ("body", *first["loc"])}]) from None


async def _from_json(request: TableRequest, limits: Limits) -> tuple[str, Table]:
    await request.read()
    with _validating_body():
        content = await request.json() if await request.body() else None
        given = await run_in_threadpool(DatasetRequest.model_validate, content)
    return given.name, await run_in_threadpool(table_of, given.columns, limits=limits)


async def _from_form(request: Request, limits: Limits) -> tuple[str, Table]:
    async with request.form(max_files=1, max_fields=10) as form:
        fields = {name: value for name, value in form.items() if value != ""}
        if not isinstance(file := fields.pop("file", None), UploadFile):
            raise InputError("file", "send a table as this multipart field, or columns as JSON")
        with _validating_body():
            options = FileOptions.model_validate(fields).model_dump()
        table = await run_in_threadpool(read_table, await file.read(), limits=limits, **options)
        return file.filename or "table", table


@router.get("")
def list_datasets(
    database: DatabaseDep, after: AfterId = None, limit: Limit = PAGE_SIZE
) -> Page[Dataset]:
    """Newest first."""
    return datasets.list_datasets(database, after, limit)


@router.get("/{dataset_id}")
def get_dataset(dataset_id: UUID, database: DatabaseDep) -> Dataset:
    return datasets.get_dataset(database, dataset_id)


@router.delete("/{dataset_id}", status_code=204)
def delete_dataset(dataset_id: UUID, database: DatabaseDep) -> None:
    """Delete a data set. One that a job or an experiment uses is refused with 409."""
    deleting.delete_dataset(database, dataset_id)
