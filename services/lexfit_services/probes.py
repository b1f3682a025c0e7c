"""Asking a server something without waiting on one that hangs."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from lexfit_services.service import Service

AnswerT = TypeVar("AnswerT")

PATIENCE = 2.0  # seconds
ASK_AGAIN = 10.0  # seconds, after which a connection that hangs is no longer the only hope

_asking = threading.Lock()
_latest: dict[object, "Probe[Any]"] = {}


class Probe(Generic[AnswerT]):
    """A question on a thread of its own. Callers share one, so a hang gathers few threads."""

    def __init__(self, question: Callable[[Service], AnswerT], service: Service) -> None:
        self._service = service
        self._asked = time.monotonic()
        self._answer: Future[AnswerT] = Future()
        threading.Thread(target=self._ask, args=[question], name="probe", daemon=True).start()

    @staticmethod
    def of(question: Callable[[Service], AnswerT], service: Service) -> "Probe[AnswerT]":
        with _asking:
            probe = _latest.get(question)
            if probe is None or not probe._is_still_asking(service):
                probe = _latest[question] = Probe(question, service)
            return probe

    def answer(self) -> AnswerT | None:
        """None if it does not come in time."""
        try:
            return self._answer.result(max(0.0, self._asked + PATIENCE - time.monotonic()))
        except TimeoutError:
            return None

    def _ask(self, question: Callable[[Service], AnswerT]) -> None:
        try:
            self._answer.set_result(question(self._service))
        except Exception as error:
            self._answer.set_exception(error)

    def _is_still_asking(self, service: Service) -> bool:
        is_recent = time.monotonic() < self._asked + ASK_AGAIN
        return service is self._service and is_recent and not self._answer.done()
