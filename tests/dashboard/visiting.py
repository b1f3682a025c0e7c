"""A browser tab that notes whatever goes wrong in it."""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

TAG, SUM = "<img src=x onerror=alert(1)>", "=1+1"
on_sqlite = pytest.mark.parametrize("service", ["sqlite"], indirect=True)


@contextmanager
def visiting(browser, url):
    """A new tab, which must end with no complaint."""
    with browser.new_page() as page:
        yield (visit := Visit(page, url))
        assert visit.complaints == []


class Visit:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.complaints, self.addresses = [], []
        page.on("console", self._on_console)
        page.on("pageerror", self.complaints.append)
        page.on("dialog", self._on_dialog)
        page.on("request", self._on_request)

    def open(self, path):
        self.page.goto(self.url + path)

    def follow(self, link):
        with self.page.expect_navigation():
            self.link(link).click()

    def button(self, name):
        self.page.wait_for_load_state()  # Unlike a person, a test can press one that is not drawn.
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def upload(self, name, text):
        self.open("/")
        file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
        self.page.locator("[type=file]").set_input_files(file)

    def reaches(self, state):
        expect(self.page.locator("#heading .badge")).to_have_text(state)

    def drawn(self, *plots):
        for plot in plots:
            expect(self.page.locator(f"#{plot} .trace").first).to_be_attached()

    def download(self, control):
        with self.page.expect_download() as download:
            control.click()
        return Path(download.value.path()).read_text("utf-8-sig")

    def saved(self, plot):
        return self.download(self.page.locator(f"[data-save-plot={plot}]"))

    def fits_the_window(self):
        return self.page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")

    def forgive(self, pattern):
        """A browser logs each request that is refused or cut off, even one that is meant to be."""
        self.page.evaluate("() => 0")  # so that every message has arrived
        self.complaints[:] = [one for one in self.complaints if not re.search(pattern, str(one))]

    def _on_console(self, message):
        if message.type in ("error", "warning"):
            self.complaints.append(message.text)

    def _on_dialog(self, dialog):
        self.complaints.append(f"a script said {dialog.message}")
        dialog.dismiss()

    def _on_request(self, request):
        self.addresses.append(request.url)
        if not request.url.startswith((f"{self.url}/", "data:")):
            self.complaints.append(f"a request went to {request.url}")
