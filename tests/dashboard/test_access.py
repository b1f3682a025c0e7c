"""The key, and the cookie that stands for it."""

import re
from contextlib import contextmanager
from dataclasses import replace
from http.cookies import SimpleCookie

import httpx

from lexfit_api.keys import COOKIE, SESSION_SECONDS, Key
from lexfit_services.settings import Settings
from tests.dashboard.visiting import on_sqlite
from tests.service.helpers import LINE, serving, submit
from tests.service.servers import TOY_LEXFIT, Process

KEY = "k3y-of-the-service"
PAGE = {"Accept": "text/html"}


@contextmanager
def guarded(service, key=KEY):
    service = replace(service, settings=Settings(api_key=key))
    with serving(service) as url, httpx.Client(base_url=url) as http:
        yield http


def origin(http):
    return {"Origin": str(http.base_url).rstrip("/")}


def sign_in(http, key=KEY, then="/", headers=None):
    return http.post("/sign-in", data={"key": key, "next": then}, headers=headers or origin(http))


@on_sqlite
def test_a_stranger_gets_only_the_sign_in(service):
    job = submit(service)
    with guarded(service) as http:
        pages = "/", "/jobs", f"/jobs/{job}", f"/jobs/{job}/behaviour", "/datasets", "/workers"
        for path in (*pages, "/experiments", "/metrics", "/nothing"):
            assert http.get(path, headers=PAGE).headers["location"].startswith("/sign-in?next=")
            assert http.get(path).status_code == 401
        assert http.get("/api/v1/jobs", headers=PAGE).status_code == 401
        assert http.get("/static/%2e%2e/templates/base.html").status_code == 404
        assert http.get("/static/%2e%2e/api/v1/jobs").status_code == 404
        assert http.post("/static/main.js", content=b"x").status_code == 401
        for wrong in ("", KEY[:-1], f"{KEY}!", "ÿ"):
            refusal = sign_in(http, wrong)
            assert (refusal.status_code, "set-cookie" in refusal.headers) == (403, False)
        assert sign_in(http, "x" * 10**5).status_code == 422


@on_sqlite
def test_the_cookie_is_safe_and_holds_on_every_replica_until_the_key_changes(service):
    with guarded(service) as http:
        plain = SimpleCookie(sign_in(http).headers["set-cookie"])[COOKIE]
        proxied = {"Origin": "https://lexfit.example.org", "Sec-Fetch-Site": "same-origin"}
        secure = SimpleCookie(sign_in(http, headers=proxied).headers["set-cookie"])[COOKIE]
    assert (plain["httponly"], plain["samesite"], plain["secure"]) == (True, "lax", "")
    assert (int(plain["max-age"]), secure["secure"]) == (SESSION_SECONDS, True)
    assert KEY not in plain.value

    for key, status in (KEY, 200), ("another", 401):
        with guarded(service, key) as replica:
            cookie = {"Cookie": f"{COOKIE}={plain.value}"}
            assert replica.get("/api/v1/jobs", headers=cookie).status_code == status
            as_key = {"Authorization": f"Bearer {plain.value}"}
            assert replica.get("/api/v1/jobs", headers=as_key).status_code == 401


def test_a_session_cannot_be_forged_or_stretched():
    key = Key(KEY.encode())
    expiry, signature = key.new_session().split(".")
    assert key.admits(f"{expiry}.{signature}")
    stretched, lapsed = f"{int(expiry) + 1}.{signature}", key.new_session(-1)
    for session in (stretched, lapsed, expiry, f"{expiry}.", "", ".", KEY, "é.é", "9" * 5000):
        assert not key.admits(session)
    blank = Key.of(Settings(api_key=" "))
    assert not blank.matches(b"") and not blank.admits(blank.new_session())


@on_sqlite
def test_another_site_cannot_write_with_the_cookie(service):
    with guarded(service) as http:
        sign_in(http)
        for headers in (
            {},
            {"Origin": "null"},
            {"Origin": "http://example.org"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "same-site"} | origin(http),
            {"Sec-Fetch-Site": "cross-site"},
        ):
            for path in ("/api/v1/datasets", "/sign-in", "/sign-out"):
                assert http.post(path, json={"columns": LINE}, headers=headers).status_code == 403
        assert http.get("/api/v1/datasets").json()["items"] == []
        ours = http.post("/api/v1/datasets", json={"columns": LINE}, headers=origin(http))
        assert ours.status_code == 201


@on_sqlite
def test_signing_in_leads_to_no_other_site(service):
    elsewhere = "//example.org", "/\\example.org", "/\t/example.org", "http://example.org", "/\n"
    with guarded(service) as http:
        assert sign_in(http, then="/jobs?search=a%20b").headers["location"] == "/jobs?search=a%20b"
        for address in (*elsewhere, "javascript:alert(1)"):
            assert sign_in(http, then=address).headers["location"] == "/"
            assert http.get("/sign-in", params={"next": address}).headers["location"] == "/"


@on_sqlite
def test_every_response_has_a_strict_policy(client):
    strict = {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"}
    with httpx.Client(base_url=client.url, headers=PAGE) as http:
        for path in ("/", "/docs", "/nothing", "/api/v1/jobs", "/static/icon.svg"):
            response = http.get(path)
            policy = response.headers["content-security-policy"]
            assert strict <= {*policy.split("; ")}
            assert "unsafe-inline" not in policy and "unsafe-eval" not in policy
            assert response.headers["x-content-type-options"] == "nosniff"
            assert not re.search(r'<script(?![^>]* src="/)', response.text)


def test_a_real_server_shows_its_key_nowhere_and_loads_neither_plotly_nor_sympy(tmp_path):
    settings = {"LEXFIT_API_KEY": KEY, "LEXFIT_HOME": str(tmp_path), "LEXFIT_LOG_LEVEL": "debug"}
    settings["PYTHONPROFILEIMPORTTIME"] = "1"  # It lists every import.
    with Process([*TOY_LEXFIT, "serve", "--port", 0, "--workers", 0], settings) as server:
        with httpx.Client(base_url=server.url, timeout=60) as http:
            bearer = {"Authorization": f"Bearer {KEY}"}
            responses = [
                sign_in(http, f"{KEY}!"),
                sign_in(http, KEY * 1000),
                sign_in(http),
                http.get("/", headers=PAGE),
                http.post("/api/v1/jobs", content=b"{", headers=bearer),
                http.get("/metrics", headers=bearer),
            ]
            session = http.cookies[COOKIE]
        server.stop()
        assert [one.status_code for one in responses] == [403, 422, 303, 200, 422, 200]
        assert re.findall(r"\| +(jinja2|plotly|sympy)\n", server.output) == ["jinja2"]
        # The log masks the key, so a mask would show that something had tried to write it.
        assert not [secret for secret in (KEY, session, "***") if secret in server.output]
    assert not [one for one in responses if KEY in f"{one.url}{one.headers.raw}{one.text}"]
