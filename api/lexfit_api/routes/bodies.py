"""JSON bodies within limits. Parsed, JSON takes up to thirty times the memory of its text."""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from lexfit.errors import InputError
from lexfit_services.errors import TooLarge
from lexfit_services.settings import Settings

DEEPEST = 32  # levels of lists and objects

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class PlainRequest(Request):
    """Its JSON holds no table, and so is small."""

    async def read(self) -> None:
        """Before FastAPI does, which would turn any fault into a vague one."""
        settings: Settings = self.app.state.service.settings
        self._body = await self._received(settings)
        if self._body and "json" in self.headers.get("content-type", "").lower():
            try:
                self._json = await run_in_threadpool(self._parsed, settings)
            except RecursionError:
                raise _too_deep() from None
            except InputError:
                raise
            except ValueError as error:
                raise InputError("body", f"it is not JSON: {error}") from None

    async def _received(self, settings: Settings) -> bytes:
        body = bytearray()
        async for chunk in self.stream():
            body += chunk
            if len(body) > settings.max_request_mb * 10**6:
                limit = f"{settings.max_request_mb:g} MB (LEXFIT_MAX_REQUEST_MB)"
                raise TooLarge("body", f"it is over the limit of {limit}")
        return bytes(body)

    def _parsed(self, settings: Settings) -> Any:
        level: list[Any] = [[content := json.loads(self._body)]]
        for _ in range(DEEPEST + 1):
            inside = (one.values() if isinstance(one, dict) else one for one in level)
            level = [part for parts in inside for part in parts if isinstance(part, list | dict)]
        if level:
            raise _too_deep()
        return content


class TableRequest(PlainRequest):
    """Its JSON may hold a table, and has the limits of a file."""

    async def _received(self, settings: Settings) -> bytes:
        return await self.body()

    def _parsed(self, settings: Settings) -> Any:
        limits = settings.limits

        def checked(members: dict[str, Any]) -> dict[str, Any]:
            limits.check_shape(0, len(members), "body")
            return members

        limits.check_json(self._body, "body")
        return json.loads(self._body, object_hook=checked)


class PlainRoute(APIRoute):
    request_class = PlainRequest

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def within_limits(request: Request) -> Response:
            bounded = self.request_class(request.scope, request.receive)
            await bounded.read()
            return await handle(bounded)

        return within_limits if self.body_field else handle


class TableRoute(PlainRoute):
    request_class = TableRequest


def _too_deep() -> InputError:
    return InputError("body", f"it is nested more than {DEEPEST} levels deep")
