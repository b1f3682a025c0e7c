"""Pieces of what people read: notes, errors, pages and the terminal."""

from collections.abc import Sequence
from math import floor, log10


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return repr(shortened(text, 60))


def printable(text: str) -> str:
    """A user's text, which can then neither forge a line nor move the cursor."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(texts: Sequence[str], most: int = 40) -> str:
    shown = ", ".join(quoted(text) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def measured(value: float, error: float | None) -> str:
    """A value to the second digit of its standard error, or else to six digits."""
    if not (value and error):
        return f"{value:.6g}"
    digits = min(max(2 + floor(log10(abs(value))) - floor(log10(error)), 2), 15)
    return f"{value:#.{digits}g}".removesuffix(".")
