"""Signing in with the API key, and out."""

import re
from contextlib import aclosing
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from lexfit.errors import InputError
from lexfit_api.dashboard.rendering import render
from lexfit_api.guard import SIGN_IN, SIGN_OUT
from lexfit_api.keys import COOKIE, SESSION_SECONDS, Key

router = APIRouter()

LARGEST_FORM = 16_000  # bytes. Strangers may send it.
# Browsers read //host and /\host as another site, and skip tabs and line ends in doing so.
_OWN_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")


@router.get(SIGN_IN)
def sign_in_page(request: Request, then: Annotated[str, Query(alias="next")] = "/") -> Response:
    key: Key | None = request.app.state.key
    if key is None or key.admits(request.cookies.get(COOKIE, "")):
        return RedirectResponse(_own(then), 303)
    return render(request, "sign_in.html", then=_own(then), refused=False)


@router.post(SIGN_IN)
async def sign_in(request: Request) -> Response:
    key: Key | None = request.app.state.key
    form = await _small_form(request)
    then = _own(form.get("next", "/"))
    if key and not key.matches(form.get("key", "").strip().encode()):
        return render(request, "sign_in.html", 403, then=then, refused=True)
    response = RedirectResponse(then, 303)
    if key:
        # Lax, so that a link which someone shares opens without signing in again.
        session, secure = key.new_session(), _is_behind_tls(request)
        response.set_cookie(
            COOKIE, session, SESSION_SECONDS, secure=secure, httponly=True, samesite="lax"
        )
    return response


@router.post(SIGN_OUT)
def sign_out(request: Request) -> Response:
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(COOKIE, httponly=True, secure=_is_behind_tls(request))
    return response


async def _small_form(request: Request) -> dict[str, str]:
    body = b""
    async with aclosing(request.stream()) as pieces:
        async for piece in pieces:
            if len(body := body + piece) > LARGEST_FORM:
                raise InputError("key", "it is too long")
    return dict(parse_qsl(body.decode(errors="replace")))


def _own(address: str) -> str:
    return address if _OWN_ADDRESS.fullmatch(address) else "/"


def _is_behind_tls(request: Request) -> bool:
    """The browser's Origin tells, whatever a proxy does or does not pass on."""
    schemes = request.headers.get("origin", ""), request.scope["scheme"]
    return any(scheme.startswith("https") for scheme in schemes)
