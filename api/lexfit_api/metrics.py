"""Prometheus metrics. Gauges come from the database, so all replicas agree on them."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexfit_api.routes import PREFIX
from lexfit_services.census import take_census
from lexfit_services.health import check_health
from lexfit_services.service import Service
from lexfit_services.version import VERSION

_SECONDS = (0.01, 0.05, 0.25, 1, 5, 30)


def registry_for(service: Service) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_State(service))
    return registry


class Traffic:
    """Counts and times the requests that this process answers."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        name, labels = "lexfit_http", ["method", "route"]
        self._requests = Counter(
            f"{name}_requests", "Requests answered.", [*labels, "status"], registry=registry
        )
        self._seconds = Histogram(
            f"{name}_request_seconds", "Their time.", labels, buckets=_SECONDS, registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status, began = 500, time.perf_counter()

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            # A label takes only words of our own, or a caller could make series without end.
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            route = _route_of(scope)
            self._requests.labels(method, route, status).inc()
            self._seconds.labels(method, route).observe(time.perf_counter() - began)
        return None


def _route_of(scope: Scope) -> str:
    """The matched route's pattern. It lacks the prefix that its router was included under."""
    if (pattern := getattr(scope.get("route"), "path", None)) is None:
        return "other"
    return f"{PREFIX}{pattern}" if scope["path"].startswith(f"{PREFIX}/") else str(pattern)


@dataclass(frozen=True, eq=False)
class _State:
    service: Service

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """Without the database its gauges are absent, since zeros would be false."""
        health = check_health(self.service)
        parts = health.model_dump(include={"database", "broker", "sweeper"})
        yield _by("version", "info", "The version of this replica.", {VERSION: 1})
        yield _by("part", "up", "Whether each part works, as /healthz says.", parts)
        if not (health.database and (census := take_census(self.service))):
            return
        batches = {"ready": health.ready_batches, "leased": census.leased_batches}
        yield _by("state", "jobs", "Stored jobs that are part of no experiment.", census.jobs)
        yield _by("state", "runs", "Stored runs of experiments.", census.runs)
        yield _by("state", "batches", "Batches that wait for a worker, or have one.", batches)
        for name, meaning, value in (
            ("workers", "Live worker processes.", health.workers),
            ("batches_last_minute", "Batches finished in the last minute.", census.recent_batches),
            ("datasets", "Stored data sets.", census.datasets),
            ("dataset_bytes", "Their distinct contents, compressed.", census.dataset_bytes),
            ("database_bytes", "The whole database.", census.database_bytes),
        ):
            yield GaugeMetricFamily(f"lexfit_{name}", meaning, value)


def _by(label: str, name: str, meaning: str, values: Mapping[str, int]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"lexfit_{name}", meaning, labels=[label])
    for word, value in values.items():
        gauge.add_metric([word], value)
    return gauge
