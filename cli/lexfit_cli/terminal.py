"""Printing. Users' text stays text: it can neither move the cursor nor be read as markup."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import typer

from lexfit.errors import InputError
from lexfit.wording import printable

FAILED, BAD_INPUT, CANCELLED = 1, 2, 130  # exit codes


class Failure(Exception):
    """Something other than the user's input stops the command."""


def say(line: str = "", stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    line = printable(line).encode(encoding, "backslashreplace").decode(encoding)
    print(line, file=stream, flush=True)


def warn(line: str) -> None:
    say(line, sys.stderr)


def unreadable(file: Path, error: OSError, field: str = "file") -> InputError:
    return InputError(field, f"cannot read {file}: {error.strerror}")


def read_file(file: Path, most: int, field: str = "file") -> bytes:
    try:
        with file.open("rb") as stream:
            size = file.stat().st_size if file.is_file() else None  # A pipe states none.
            if (size or 0) <= most and len(raw := stream.read(-1 if size else most + 1)) <= most:
                return raw
    except OSError as error:
        raise unreadable(file, error, field) from None
    raise InputError(field, f"it is over the limit of {most:,} bytes (LEXFIT_MAX_UPLOAD_MB)")


@contextmanager
def explaining_errors() -> Iterator[None]:
    """End with one line, and no traceback, on an error that the user can act on."""
    try:
        yield
    except (InputError, Failure) as error:
        warn(f"Error: {error}")
        raise typer.Exit(FAILED if isinstance(error, Failure) else BAD_INPUT) from None
