"""How `Client` talks to a service: requests, pages, and trying again through an outage."""

import json
import os
import random
import time
from collections.abc import Generator, Iterator
from math import inf
from typing import TYPE_CHECKING, Any, Self, TypeVar
from urllib.parse import quote
from uuid import UUID, uuid4

import httpx
from pydantic import BaseModel, ValidationError

from lexfit.errors import InputError, ServiceError
from lexfit.schemas import Error, Job, Page

if TYPE_CHECKING:
    from lexfit.experiments.schemas import Experiment

SchemaT = TypeVar("SchemaT", bound=BaseModel)
WatchedT = TypeVar("WatchedT", Job, "Experiment")
Id = UUID | str

FIRST_CONTACT = 3.0  # seconds of patience with an address that has never answered: it may be wrong
LONGEST_PAUSE = 3.0

_BAD_INPUT = (400, 404, 409, 413, 415, 422)
_UNAVAILABLE = (502, 503, 504)  # A proxy gives the first and the last.


class Connection:
    """Any call may be repeated: it either changes nothing twice, or has an idempotency key."""

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        timeout: float = 300,
        patience: float = 300,
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError("server", f"{url!r} does not start with http:// or https://")
        key = api_key or os.environ.get("LEXFIT_API_KEY")
        headers = {b"Authorization": _header("api_key", f"Bearer {key.strip()}")} if key else {}
        self.url = url.rstrip("/")
        self._patience = patience
        self._has_connected = False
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

    def _pages(self, schema: type[Page[SchemaT]], *path: Id, **filters: Any) -> Iterator[SchemaT]:
        query = {name: str(value) for name, value in filters.items() if value is not None}
        while True:
            page = self._call(schema, "GET", *path, params=query)
            yield from page.items
            if page.next is None:
                return
            query["after"] = str(page.next)

    def _watch(
        self, schema: type[WatchedT], *path: Id, timeout: float = inf
    ) -> Generator[WatchedT]:
        """A job or an experiment as it goes, until it has ended."""
        began, pause = time.monotonic(), 0.02
        deadline = began + timeout
        while not (found := self._call(schema, "GET", *path, deadline=deadline)).state.is_final:
            if time.monotonic() > deadline:
                kind = schema.__name__.lower()
                raise TimeoutError(f"{kind} {found.id} is still {found.state} after {timeout:g} s")
            yield found
            # Look sooner as the end nears, but not much sooner if the wait has been long.
            waited, share = time.monotonic() - began, found.progress.share
            left = waited * (1 - share) / share if share else inf
            time.sleep(min(pause, max(left / 3, waited / 200, 0.02)))
            pause = min(0.5, pause * 1.5)
        yield found

    def _make(self, schema: type[SchemaT], *path: Id, key: str | None, **request: Any) -> SchemaT:
        """Post under an idempotency key, so that one thing is made however often it is sent."""
        headers = {b"Idempotency-Key": _header("idempotency_key", str(key or uuid4()))}
        return self._call(schema, "POST", *path, headers=headers, **request)

    def _call(self, schema: type[SchemaT], verb: str, *path: Id, **request: Any) -> SchemaT:
        return self._read(schema, self._send(verb, *path, **request))

    def _send(
        self, verb: str, *path: Id, body: object = None, deadline: float = inf, **request: Any
    ) -> httpx.Response:
        """A response that is a success. Any other is raised."""
        if body is not None:  # Not httpx's encoder: the service explains what is wrong with a NaN.
            request["content"] = json.dumps(body, default=_json_value)
            request["headers"] = {b"Content-Type": b"application/json"} | request.get("headers", {})
        where = "/".join(quote(str(part), safe="") for part in path)
        response, tries = self._insist(self._http.build_request(verb, where, **request), deadline)
        was_deleted_unheard = verb == "DELETE" and tries > 1 and response.status_code == 404
        if response.is_success or was_deleted_unheard:
            return response
        error = self._read(Error, response)
        if response.status_code in _BAD_INPUT:
            raise InputError(error.field, error.cause)
        raise ServiceError(f"{error.field}: {error.cause}")

    def _insist(self, request: httpx.Request, deadline: float) -> tuple[httpx.Response, int]:
        """Send until the service is available or patience runs out, and count the tries."""
        failing_since, tries = inf, 0
        while True:
            outcome, tries = self._attempt(request), tries + 1
            if isinstance(outcome, httpx.Response) and outcome.status_code not in _UNAVAILABLE:
                return outcome, tries
            failing_since = min(failing_since, time.monotonic())
            patience = self._patience if self._has_connected else min(self._patience, FIRST_CONTACT)
            if (left := min(failing_since + patience, deadline) - time.monotonic()) <= 0:
                break
            # At random, so that many clients do not all return at once.
            time.sleep(
                min(left, 0.05 * 2 ** min(tries, 10), LONGEST_PAUSE) * random.uniform(0.7, 1)
            )
        if isinstance(outcome, httpx.Response):
            return outcome, tries
        raise ServiceError(f"cannot reach {self.url}: {outcome}") from outcome

    def _attempt(self, request: httpx.Request) -> httpx.Response | httpx.TransportError:
        try:
            outcome: httpx.Response | httpx.TransportError = self._http.send(request)
        except httpx.TransportError as fault:
            outcome = fault
        self._has_connected |= not isinstance(outcome, httpx.ConnectError | httpx.ConnectTimeout)
        return outcome

    def _read(self, schema: type[SchemaT], response: httpx.Response) -> SchemaT:
        try:
            return schema.model_validate_json(response.content)
        except ValidationError as fault:
            status = f"{response.status_code} {response.reason_phrase}"
            raise ServiceError(f"{self.url} answered {status}, but not as Lexfit does") from fault


def _header(field: str, text: str) -> bytes:
    if not (text.isprintable() and text.strip()):
        raise InputError(field, "it must be one line of printable text")
    return text.strip().encode()


def _json_value(value: Any) -> object:
    """NumPy's numbers and arrays, pandas' missing values, and dates."""
    is_time = getattr(getattr(value, "dtype", None), "kind", "") in ("m", "M")
    if hasattr(value, "tolist") and not is_time:  # It would give a time as nanoseconds.
        return value.tolist()
    return None if str(value) in ("<NA>", "NaT") else str(value)
