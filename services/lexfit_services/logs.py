"""The log of a service or a worker: a line for each event, with its ids and without secrets.

Give an event its ids with `extra={"job_id": ...}`, or give a block's events theirs with `about`.
"""

import json
import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType
from urllib.parse import unquote

from lexfit.wording import printable
from lexfit_services.settings import Settings

IDS = ("job_id", "experiment_id", "dataset_id", "batch_id", "worker")
_PASSWORD = re.compile(r"://[^:/]*:(.+)@|[?&]password=([^&]+)")

_about: ContextVar[Mapping[str, object]] = ContextVar("about", default=MappingProxyType({}))


def configure_logging(settings: Settings) -> None:
    """Send this process's log to standard error: text on a terminal, and otherwise JSON."""
    form = settings.log_format or ("text" if sys.stderr.isatty() else "json")
    handler = logging.StreamHandler()
    handler.setFormatter((_Json if form == "json" else _Text)(_secrets_of(settings)))
    # Libraries get only to warn: at lower levels they log each poll, statement and message.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("lexfit").setLevel(settings.log_level.upper())
    logging.captureWarnings(True)


@contextmanager
def about(**ids: object) -> Iterator[None]:
    """Add these of `IDS` to whatever this thread logs inside the block."""
    token = _about.set({**_about.get(), **ids})
    try:
        yield
    finally:
        _about.reset(token)


def _secrets_of(settings: Settings) -> list[str]:
    """Longest first, as one may be part of another."""
    found = [os.environ.get("PGPASSWORD", "")]
    if settings.api_key:
        found.append(settings.api_key.get_secret_value().strip())
    for url in filter(None, (settings.database_url, settings.broker_url)):
        for passwords in _PASSWORD.findall(url.get_secret_value()):
            found += [*passwords, *map(unquote, passwords)]
    return sorted(filter(None, found), key=len, reverse=True)


class _Json(logging.Formatter):
    def __init__(self, secrets: list[str]) -> None:
        super().__init__()
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self.event(record))

    def event(self, record: logging.LogRecord) -> dict[str, object]:
        known = {**_about.get(), **vars(record)}
        event: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": self._hidden(record.getMessage()),
            **{name: str(known[name]) for name in IDS if known.get(name)},
        }
        if record.exc_info:
            event["traceback"] = self._hidden(self.formatException(record.exc_info))
        return event

    def _hidden(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text


class _Text(_Json):
    def format(self, record: logging.LogRecord) -> str:
        event = self.event(record)
        ids = "".join(f" {name}={event[name]}" for name in IDS if name in event)
        lines = [f"{event['time']} {record.levelname} {event['message']}{ids}"]
        lines += [f"  {line}" for line in str(event.get("traceback", "")).splitlines()]
        return "\n".join(map(printable, lines))
