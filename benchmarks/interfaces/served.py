"""The service over HTTP: embedded, and on PostgreSQL, Redis and a Celery worker."""

import time
from functools import partial
from uuid import UUID

import httpx
import psutil

from benchmarks.interfaces.ledger import peak_memory, timed
from benchmarks.interfaces.tables import BRIEF, ENDLESS, LARGEST_TIMED, Bench, Shape
from lexfit import Client
from lexfit.schemas import Job
from tests.service.deployments import Cluster, Deployment
from tests.service.servers import LEXFIT


def embedded(bench: Bench) -> None:
    with Deployment(LEXFIT, lease=30) as deployment:
        began = time.perf_counter()
        server = deployment.serve("--workers", 1)
        _Visit(bench, "embedded", server.url, [server.process]).run(began)


def on_celery(bench: Bench) -> None:
    with Cluster.as_deployed(LEXFIT) as cluster:
        began = time.perf_counter()
        server, worker = cluster.serve(), cluster.worker()
        _Visit(bench, "Celery", server.url, [server.process, worker.process]).run(began)


class _Visit:
    """One user's calls. Memory is that of the service's largest process."""

    def __init__(self, bench: Bench, name: str, url: str, roots: list[psutil.Process]) -> None:
        self._bench, self._name, self._roots = bench, name, roots
        self._client = Client(url)
        self._browser = httpx.Client(base_url=url, headers={"Accept": "text/html"}, timeout=600)

    def run(self, began: float) -> None:
        with self._client, self._browser:
            smallest = self._client.upload(self._bench.csv(Shape(20, 1))).id
            self._fit(smallest, "auto", 0.01)
            print(f"  The first job ended {time.perf_counter() - began:.1f} s after the start.")
            with peak_memory(*self._roots) as least:
                self._fit(smallest, "auto", BRIEF)
            seconds, memory = {}, {}
            for shape in self._bench.shapes:
                with peak_memory(*self._roots) as peak:
                    seconds[shape] = self._on_table(shape)
                self._bench.check_memory(self._name, shape, peak.mb, least.mb)
                memory[shape] = peak.mb - least.mb
        self._bench.check_growth(f"time, {self._name}", seconds)
        self._bench.check_growth(f"memory, {self._name}", memory)

    def _on_table(self, shape: Shape) -> float:
        """The seconds from the file to the first method's formula."""
        bench, client = self._bench, self._client
        path, parsing = bench.csv(shape), bench.parsing(shape)
        call = timed(partial(self._page, "/healthz"), 5)

        def note(what: str, seconds: float, floor: float, floor_is: str) -> None:
            bench.ledger.time(f"{self._name} {what}, {shape}", seconds, floor, floor_is)

        began = time.perf_counter()
        table = client.upload(path).id
        total = time.perf_counter() - began
        note("upload", total, call + parsing, "a call, and Polars")
        for place, method in enumerate(bench.methods_for(shape)):
            began = time.perf_counter()
            job = self._fit(table, method, BRIEF)
            seconds = time.perf_counter() - began
            note(f"fit, {method}", seconds, BRIEF, "max_time")
            total += 0 if place else seconds
        if shape.rows == LARGEST_TIMED:
            seconds = timed(partial(self._fit, table, bench.methods[0], 5))
            what = f"max_time=5: {bench.methods[0]}, {shape}, {self._name}"
            bench.ledger.at_most(what, seconds, 6, "s")
        model = job.best.id
        note("predict", timed(partial(client.predict, model, table)), call + parsing, "as upload")
        note("export", timed(partial(client.export, model, "c"), 2), call, "a call")
        for page in (f"/datasets/{table}", f"/jobs/{job.id}"):
            note(
                f"page of {page.split('/')[1]}", timed(partial(self._page, page), 2), call, "a call"
            )
        return total

    def _fit(self, table: UUID, method: str, seconds: float) -> Job:
        options = {"method": method, "max_time": seconds, "settings": ENDLESS.get(method, {})}
        job = self._client.wait(self._client.submit(table, "y", **options).id)
        assert job.best, job.error
        return job

    def _page(self, path: str) -> None:
        self._browser.get(path).raise_for_status()
