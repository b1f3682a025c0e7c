"""What a use case that queues work needs."""

from dataclasses import dataclass
from typing import Protocol

from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database


class Doorbell(Protocol):
    """Wakes idle workers. It carries no data, so a lost or repeated ring harms nothing."""

    def ring(self, workers: int) -> None:
        """See that this many rings wait to be heard. It never raises: the sweeper rings again."""

    def works(self) -> bool:
        """Whether a ring would get through."""


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    doorbell: Doorbell
