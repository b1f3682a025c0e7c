"""What a worker keeps from one batch to the next, within a number of bytes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")

MOST_ENTRIES = 64


@dataclass
class _Entry:
    value: Any
    size: int
    user: Hashable  # the last to have asked for it


class Memory:
    """The least recently used goes first, but never what the present user has asked for."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._entries: dict[Hashable, _Entry] = {}  # the most recently used last

    @property
    def is_over(self) -> bool:
        return sum(entry.size for entry in self._entries.values()) > self._most_bytes

    def find(self, key: Hashable, user: Hashable) -> Any:
        """None if it is not kept."""
        if entry := self._entries.pop(key, None):
            self.keep(key, user, entry.value, entry.size)
        return entry and entry.value

    def keep(self, key: Hashable, user: Hashable, value: object, size: int) -> None:
        self._entries[key] = _Entry(value, size, user)

    def get(
        self, key: Hashable, user: Hashable, make: Callable[[], T], size: Callable[[T], int]
    ) -> T:
        value: T | None = self.find(key, user)
        if value is None:
            self.trim(user)  # first, so that two large tables are never held together
            value = make()
            self.keep(key, user, value, size(value))
        return value

    def trim(self, user: Hashable = None) -> None:
        for key in self._others(user):
            if not self.is_over and len(self._entries) <= MOST_ENTRIES:
                return
            del self._entries[key]

    def forget(self, key: Hashable) -> None:
        self._entries.pop(key, None)

    def clear(self, user: Hashable) -> bool:
        """Forget everything, and say whether any of it was held for others than this user."""
        was_shared = bool(self._others(user))
        self._entries.clear()
        return was_shared

    def _others(self, user: Hashable) -> list[Hashable]:
        return [key for key, entry in self._entries.items() if entry.user != user]
