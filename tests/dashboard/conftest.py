import pytest
from playwright.sync_api import expect, sync_playwright

from lexfit import Client
from tests.dashboard.visiting import visiting
from tests.service.conftest import _toy_method, service, worker  # noqa: F401
from tests.service.helpers import serving
from tests.service.servers import program

PATIENCE = 120_000  # milliseconds. A cold machine may be compiling kernels.
_LEAN = ["--disable-gpu", "--disable-software-rasterizer"]


@pytest.fixture
def client(service):  # noqa: F811
    with serving(service) as url, Client(url) as client:
        yield client


# Not for the session: while Playwright is on, no other test can run an event loop on this thread.
@pytest.fixture(scope="module")
def browser():
    """One window, as each costs over a second. Animations are off, as they take a whole core."""
    chromium = program("chromium", "apt-get install chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=_LEAN)
        window = launched.new_context(reduced_motion="reduce")
        window.set_default_timeout(PATIENCE)
        window.new_page()  # It keeps the window open between tests.
        yield window


@pytest.fixture
def visit(browser, client):
    """A tab on the service."""
    with visiting(browser, client.url) as visit:
        yield visit
