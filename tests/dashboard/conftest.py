import pytest
from playwright.sync_api import expect, sync_playwright

from lexfit import Client
from tests.dashboard.visiting import PATIENCE, visiting
from tests.service.conftest import _toy_method, service, worker  # noqa: F401
from tests.service.helpers import serving
from tests.service.servers import program

_LEAN = ["--disable-gpu", "--disable-software-rasterizer"]


@pytest.fixture
def client(service):  # noqa: F811
    with serving(service) as url, Client(url) as client:
        yield client


# Not for the session: while Playwright is on, no other test can run an event loop on this thread.
@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "apt-get install chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_LEAN)


@pytest.fixture
def visit(browser, client):
    """A tab on the service."""
    with visiting(browser, client.url) as visit:
        yield visit
