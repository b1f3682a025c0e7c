"""Column names: made storable and distinct, and found again from what a user types."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import Enum

from lexfit.errors import InputError
from lexfit.wording import listed, quoted

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # PostgreSQL takes neither.
_UNIT = re.compile(r"(\([^()]*\)|\[[^\[\]]*\])\s*$")


def text_of(label: object) -> str:
    """A label or a cell as text that any database can hold."""
    return _UNSTORABLE.sub("\ufffd", str(label.value if isinstance(label, Enum) else label))


def unnamed(position: int) -> str:
    """What a column with an empty header is called."""
    return f"column {position + 1}"


def distinct(names: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number after each repeat: x, x_2. Other names stay as they are."""
    used = set(taken)
    reserved = used | set(names)
    copies: dict[str, int] = {}
    result = []
    for name in names:
        free = name
        while free in used or (free != name and free in reserved):
            copies[name] = copies.get(name, 1) + 1
            free = f"{name}_{copies[name]}"
        used.add(free)
        result.append(free)
    return result


def match(label: object, names: Sequence[str], field: str) -> str:
    """The one name that is meant: exactly, or else despite spaces, case, underscores or a unit."""
    wanted = text_of(label)
    if wanted in names:
        return wanted
    for key in (_unspaced, _uncased, _letters):
        found = [name for name in names if key(name) == key(wanted)]
        found = found or [name for name in names if key(_UNIT.sub("", name)) == key(wanted)]
        if len(found) > 1:
            raise InputError(field, f"{quoted(wanted)} could be any of {listed(found)}")
        if found:
            return found[0]
    raise InputError(field, f"there is no column {quoted(wanted)}; the columns are {listed(names)}")


def _unspaced(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).split())


def _uncased(name: str) -> str:
    return _unspaced(name).casefold()


def _letters(name: str) -> str:
    return _uncased(name).replace("_", "")
