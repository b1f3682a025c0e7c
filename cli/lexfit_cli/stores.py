"""The store that a command acts on: a server's, or the embedded one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from lexfit.client import Client
from lexfit.errors import ServiceError
from lexfit_cli.terminal import Failure

if TYPE_CHECKING:  # It loads the numeric libraries, which a server's client does without.
    from lexfit_cli.embedded import Embedded


@contextmanager
def connected(server: str) -> Iterator[Client]:
    try:
        with Client(server) as client:
            yield client
    except ServiceError as error:
        raise Failure(str(error)) from None


@contextmanager
def opened(server: str | None, workers: int = 1) -> Iterator[Client | Embedded]:
    if server:
        with connected(server) as client:
            yield client
    else:
        from lexfit_cli.embedded import Embedded
        from lexfit_cli.operating import needing_database

        with needing_database(), closing(Embedded(workers)) as embedded:
            yield embedded
