"""Who may call the service, and with how much. It decides before any body is read."""

import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from fastapi import Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from lexfit_api.errors import error, too_large
from lexfit_services.settings import Settings

DOCS_FILES = "/docs/files"
_PUBLIC = ("/healthz", "/docs", "/openapi.json")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Guard:
    """With a key, every caller needs it. Without one, only this machine's own programs get in."""

    app: ASGIApp
    settings: Settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"], Headers(scope=scope)) if "headers" in scope else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        if self.settings.api_key is None:
            refusal = _if_foreign(headers)
        elif path in _PUBLIC or path.startswith(f"{DOCS_FILES}/"):
            refusal = None
        else:
            refusal = _unless_key(headers, self.settings.api_key.get_secret_value())
        length = headers.get("content-length", "")
        if not refusal and length.isdecimal() and float(length) > self.settings.max_upload_bytes:
            return too_large(self.settings)
        return refusal


def _if_foreign(headers: Headers) -> Response | None:
    """A web page can send requests to loopback, even under its own name, but not hide that."""
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        cause = "without LEXFIT_API_KEY, the service answers only to localhost and its addresses"
        return error(403, "Host", cause)
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return error(403, "Origin", "pages from other sites may not call the service")
    return None


def _unless_key(headers: Headers, key: str) -> Response | None:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    matches = secrets.compare_digest(given.encode("latin-1"), key.strip().encode())
    if matches and given and scheme.lower() == "bearer":
        return None
    cause = "the API key is missing or wrong. Set LEXFIT_API_KEY, or send it as 'Bearer KEY'"
    return error(401, "Authorization", cause, {"WWW-Authenticate": "Bearer"})
