"""A client for a running Lexfit service."""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import quote
from uuid import UUID

import httpx
from pydantic import BaseModel, ValidationError

from lexfit import schemas
from lexfit.errors import InputError
from lexfit.experiments.client import ExperimentCalls

SchemaT = TypeVar("SchemaT", bound=BaseModel)
Id = UUID | str

_BAD_INPUT = (400, 404, 413, 415, 422)


class ServiceError(RuntimeError):
    """The service cannot be reached, refuses the key, or is at fault itself."""


class Client(ExperimentCalls):
    """Each method is one call of the REST API. Bad input raises `InputError`.

    The key is `LEXFIT_API_KEY` unless one is given.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        timeout: float = 300,
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError("server", f"{url!r} does not start with http:// or https://")
        key = api_key or os.environ.get("LEXFIT_API_KEY")
        headers = {b"Authorization": f"Bearer {key.strip()}".encode()} if key else {}
        self.url = url.rstrip("/")
        try:
            self._http = httpx.Client(
                base_url=f"{self.url}/api/v1",
                headers=headers,
                timeout=httpx.Timeout(timeout, connect=10),
            )
        except httpx.InvalidURL as error:
            raise InputError("server", str(error)) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def upload(
        self,
        table: str | Path | Mapping[str, Sequence[Any]],
        name: str | None = None,
        **options: str,
    ) -> schemas.Dataset:
        """Store a data frame, a mapping of columns, or a file with its `schemas.FileOptions`."""
        if not isinstance(table, str | Path):
            body = {"name": name or "table", "columns": _plain(table), **options}
            return self._call(schemas.Dataset, "POST", "datasets", body=body)
        with Path(table).open("rb") as file:
            files = {"file": (name or Path(table).name, file)}
            return self._call(schemas.Dataset, "POST", "datasets", files=files, data=options)

    def dataset(self, dataset_id: Id) -> schemas.Dataset:
        return self._call(schemas.Dataset, "GET", "datasets", dataset_id)

    def datasets(self) -> Iterator[schemas.Dataset]:
        """Newest first, fetched as they are needed."""
        return self._pages(schemas.Page[schemas.Dataset], "datasets")

    def submit(self, dataset_id: Id, target: str, **options: Any) -> schemas.Job:
        """Queue a job. The options are those of `schemas.JobOptions`."""
        body = {"dataset_id": str(dataset_id), "target": target, **options}
        return self._call(schemas.Job, "POST", "jobs", body=body)

    def job(self, job_id: Id) -> schemas.Job:
        return self._call(schemas.Job, "GET", "jobs", job_id)

    def jobs(self, **filters: Id) -> Iterator[schemas.Job]:
        """Newest first, fetched as they are needed. Filter by `state` or `dataset_id`."""
        return self._pages(schemas.Page[schemas.Job], "jobs", **filters)

    def watch(self, job_id: Id) -> Iterator[schemas.Job]:
        """The job as it goes, until it has ended."""
        pause = 0.02
        while not (job := self.job(job_id)).state.is_final:
            yield job
            time.sleep(pause)
            pause = min(0.5, pause * 1.5)
        yield job

    def wait(self, job_id: Id, timeout: float = float("inf")) -> schemas.Job:
        """The job once it has succeeded, failed or been cancelled."""
        deadline = time.monotonic() + timeout
        for job in self.watch(job_id):
            if not job.state.is_final and time.monotonic() > deadline:
                raise TimeoutError(f"job {job.id} is still {job.state} after {timeout:g} s")
        return job

    def cancel(self, job_id: Id) -> schemas.Job:
        """Stop a job. It keeps its models."""
        return self._call(schemas.Job, "POST", "jobs", job_id, "cancel")

    def models(self, job_id: Id) -> list[schemas.Model]:
        """The front, smallest first."""
        return list(self._pages(schemas.Page[schemas.Model], "jobs", job_id, "models"))

    def archives(self, job_id: Id) -> list[schemas.ArchiveMember]:
        return list(self._pages(schemas.Page[schemas.ArchiveMember], "jobs", job_id, "archives"))

    def metrics(self, job_id: Id) -> list[schemas.Metric]:
        """The convergence curve."""
        return list(self._pages(schemas.Page[schemas.Metric], "jobs", job_id, "metrics"))

    def series(self, job_id: Id) -> dict[str, list[float | None]]:
        """The method's own curves, by name."""
        curves = self._pages(schemas.Page[schemas.Series], "jobs", job_id, "series")
        return {curve.name: curve.points for curve in curves}

    def model(self, model_id: Id) -> schemas.Model:
        return self._call(schemas.Model, "GET", "models", model_id)

    def behaviour(self, model_id: Id) -> schemas.Behaviour:
        """Where a model is defined, and whether it rises or falls with each input."""
        return self._call(schemas.Behaviour, "GET", "models", model_id, "behaviour")

    def export(self, model_id: Id, to: str = "json") -> str:
        """A model in one of `lexfit.formats.EXPORT_FORMATS`, or as a model file."""
        return self._send("GET", "models", model_id, "export", params={"to": to}).text

    def predict(
        self, model_id: Id, rows: Id | Mapping[str, Sequence[Any]], interval: float | None = None
    ) -> schemas.Prediction:
        """Predict a data frame or mapping of columns, or the stored data set with this id."""
        given = {"dataset_id": str(rows)} if isinstance(rows, Id) else {"columns": _plain(rows)}
        body = {**given, "interval": interval}
        return self._call(schemas.Prediction, "POST", "models", model_id, "predict", body=body)

    def _pages(
        self, schema: type[schemas.Page[SchemaT]], *path: Id, **filters: Id
    ) -> Iterator[SchemaT]:
        query = {name: str(value) for name, value in filters.items()}
        while True:
            page = self._call(schema, "GET", *path, params=query)
            yield from page.items
            if page.next is None:
                return
            query["after"] = str(page.next)

    def _call(self, schema: type[SchemaT], verb: str, *path: Id, **request: Any) -> SchemaT:
        return self._read(schema, self._send(verb, *path, **request))

    def _send(self, verb: str, *path: Id, body: object = None, **request: Any) -> httpx.Response:
        """A response that is a success. Any other is raised."""
        if body is not None:  # Not httpx's encoder: the service explains what is wrong with a NaN.
            request["content"] = json.dumps(body, default=_json_value)
            request["headers"] = {"Content-Type": "application/json"}
        where = "/".join(quote(str(part), safe="") for part in path)
        try:
            response = self._http.request(verb, where, **request)
        except httpx.TransportError as fault:
            raise ServiceError(f"cannot reach {self.url}: {fault}") from fault
        if response.is_success:
            return response
        error = self._read(schemas.Error, response)
        if response.status_code in _BAD_INPUT:
            raise InputError(error.field, error.cause)
        raise ServiceError(f"{error.field}: {error.cause}")

    def _read(self, schema: type[SchemaT], response: httpx.Response) -> SchemaT:
        try:
            return schema.model_validate_json(response.content)
        except ValidationError as fault:
            status = f"{response.status_code} {response.reason_phrase}"
            raise ServiceError(f"{self.url} answered {status}, but not as Lexfit does") from fault


def _plain(columns: Any) -> dict[str, list[Any]]:
    """A data frame, or a mapping of lists or arrays, as a dict of lists."""
    names = list(getattr(columns, "columns", columns))
    if len(set(map(str, names))) < len(names):
        raise InputError("columns", "two of them have the same name")
    return {str(name): list(columns[name]) for name in names}


def _json_value(value: Any) -> object:
    """NumPy's numbers and arrays, pandas' missing values, and dates."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return None if str(value) in ("<NA>", "NaT") else str(value)
