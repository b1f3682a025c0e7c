"""Who may call the service, and with how much. It decides before any body is read."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from lexfit_api.errors import error, too_large
from lexfit_api.keys import COOKIE, Key
from lexfit_services.settings import Settings

SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
_PUBLIC = ("/healthz", "/docs", "/openapi.json")
_PUBLIC_FOLDERS = ("/static/", "/docs/files/")
_READS = ("GET", "HEAD")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def wants_page(request: Request) -> bool:
    """Whether a person will read the answer, and not a program."""
    is_api = request.scope["path"].startswith("/api/")
    return not is_api and "text/html" in request.headers.get("accept", "")


@dataclass(frozen=True)
class Guard:
    """With a key, every caller needs it. Without one, only this machine's own programs get in."""

    app: ASGIApp
    settings: Settings
    key: Key | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        refusal = _unless_admitted(request, self.key) if self.key else _if_foreign(request.headers)
        length = request.headers.get("content-length", "")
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
        return _from_another_site()
    return None


def _unless_admitted(request: Request, key: Key) -> Response | None:
    path, headers = request.scope["path"], request.headers
    is_read = request.method in _READS
    if is_read and (path in _PUBLIC or path.startswith(_PUBLIC_FOLDERS)):
        return None
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if key.matches(given.encode("latin-1")) and scheme.lower() == "bearer":
        return None
    if path in (SIGN_IN, SIGN_OUT) or key.admits(request.cookies.get(COOKIE, "")):
        return None if is_read or _is_from_our_page(headers) else _from_another_site()
    if is_read and wants_page(request):
        return RedirectResponse(f"{SIGN_IN}?{urlencode({'next': _address(request.scope)})}", 303)
    cause = "the API key is missing or wrong. Set LEXFIT_API_KEY, or send it as 'Bearer KEY'"
    return error(401, "Authorization", cause, {"WWW-Authenticate": "Bearer"})


def _is_from_our_page(headers: Headers) -> bool:
    """A browser sends its cookie from any page of the site, even one on another port.

    It says where the request began in Sec-Fetch-Site or, over plain HTTP, only in Origin.
    """
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    return headers.get("origin") in [f"{s}://{headers.get('host')}" for s in ("http", "https")]


def _from_another_site() -> Response:
    return error(403, "Origin", "pages from other sites may not call the service")


def _address(scope: Scope) -> bytes:
    return b"?".join(filter(None, [scope["raw_path"], scope["query_string"]]))
