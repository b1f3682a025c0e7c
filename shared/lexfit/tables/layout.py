"""Finding the header, the units and the first row of data among the top rows of a sheet."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from lexfit.tables import spelling

TOP_ROWS = 1_000  # The data must start within these.

Row = list[str]  # stripped cells

_NUMBER = re.compile(spelling.NUMBER_LIKE)
_MISSING = re.compile(spelling.MISSING)
_COMMENT = re.compile(spelling.COMMENT)
_UNIT = re.compile(spelling.UNIT)
_RULE = re.compile(r"|[-=_:+]{2,}")


@dataclass(frozen=True)
class Layout:
    """Where a table starts. Rows count from 0."""

    start: int  # the first row of data
    width: int  # the cells in a typical row of data
    numeric: tuple[int, ...]  # the columns that mostly hold numbers
    header: int | None = None
    names: tuple[str, ...] = ()
    units: tuple[str, ...] = ()


def is_number(cell: str) -> bool:
    return len(cell) < 400 and bool(_NUMBER.match(cell))


def is_comment(row: Row) -> bool:
    return bool(row and _COMMENT.match(row[0]) and not _MISSING.match(row[0]))


def extent(row: Row | tuple[str, ...]) -> int:
    """A row's length without its trailing blanks."""
    return next((i + 1 for i in reversed(range(len(row))) if row[i]), 0)


def find_layout(rows: list[Row]) -> Layout | None:
    """Find a row that is surely data, then look up from it for the header."""
    block = _numeric_block(rows) or _text_block(rows)
    if block is None:
        return None
    above = [_uncommented(row, block.width) for row in rows[: block.start]]
    header = _header(rows, above, block)
    if header is None:
        return _headless(rows, block)
    block = replace(block, header=header, names=tuple(above[header]))
    start = header + 1
    if start < block.start and _is_units(above[start], block):
        block = replace(block, units=tuple(map(_unit, above[start])))
        start += 1
    while start < block.start and all(map(_RULE.fullmatch, rows[start])):
        start += 1
    return replace(block, start=start)


def _unit(cell: str) -> str:
    return "" if _MISSING.match(cell) else re.sub(r"^[(\[]([^()]*)[)\]]$", r"\1", cell)


def _numeric_block(rows: list[Row]) -> Layout | None:
    """The shape of row that holds most of the numbers, and the first row that fits it."""
    numbers = [{i for i, cell in enumerate(row) if is_number(cell)} for row in rows]
    labelled = not any(
        found for row, found in zip(rows, numbers, strict=True) if not is_comment(row)
    )
    shapes = [
        (index, extent(row), found)
        for index, (row, found) in enumerate(zip(rows, numbers, strict=True))
        if found and (labelled or not is_comment(row))  # Rows may be labelled #1, #2, #3.
    ]
    if not shapes:
        return None
    votes = Counter(width for _, width, found in shapes for _ in found)
    width = votes.most_common(1)[0][0]
    typical = [(index, found) for index, size, found in shapes if size == width]
    counts = Counter(i for _, found in typical for i in found)
    most = max(counts.values())
    numeric = tuple(sorted(i for i in counts if 2 * counts[i] >= most))
    for index, _, found in shapes:
        if 2 * len(found.intersection(numeric)) > len(numeric) and not _words(rows[index], numeric):
            return Layout(index, width, numeric)
    return Layout(typical[0][0], width, numeric)


def _text_block(rows: list[Row]) -> Layout | None:
    """With no numbers in sight, the data follow the first of the widest rows."""
    widths = [0 if is_comment(row) else extent(row) for row in rows]
    if not any(widths):
        return None
    return Layout(widths.index(max(widths)) + 1, max(widths), ())


def _header(rows: list[Row], above: list[Row], block: Layout) -> int | None:
    if not block.numeric:
        return block.start - 1
    wordy = [index for index, row in enumerate(above) if _is_wordy(row, block)]
    plain = [index for index in wordy if not is_comment(rows[index])]
    fitting = [index for index in wordy if extent(above[index]) == block.width]
    if candidates := plain or fitting:
        last = candidates[-1]
        yields = _is_units(above[last], block) or not _names_all(above[last], block)
        if yields and last - 1 in candidates and _names_all(above[last - 1], block):
            return last - 1
        return last
    # Some of the names are numbers, such as years, or there are too few of them.
    partial = [i for i, row in enumerate(rows[: block.start]) if _words(row, block.numeric)]
    partial = [i for i in partial if sum(map(bool, rows[i])) > 1 and not is_comment(rows[i])]
    return partial[-1] if partial else None


def _headless(rows: list[Row], block: Layout) -> Layout:
    """No row has words for names, though a data frame's own may be there: 0, 1, 2."""
    first, rest = rows[block.start], rows[block.start + 1 :]
    labels = first[1:] if first[0] == "" else first
    whole = all(cell.lstrip("-").isdigit() for row in rest for cell in row if cell)
    if len(labels) > 1 and labels == [str(i) for i in range(len(labels))] and not whole:
        return replace(block, start=block.start + 1, header=block.start, names=tuple(first))
    start = block.start
    while start and not is_comment(rows[start - 1]) and any(map(is_number, rows[start - 1])):
        start -= 1
    return replace(block, start=start)


def _uncommented(row: Row, width: int) -> Row:
    """The names in `# x y` or `Data: x y`. Those in `#,x`, `# of cells,x` and `% fat,x` stay."""
    if len(row) == width + 1 and re.fullmatch(r"[#%!/]+|\w+:", row[0]):
        return row[1:]
    return [re.sub(r"^(?:#+|//)\s*(?!of\b|\s|$)", "", cell) for cell in row[:1]] + row[1:]


def _words(row: Row, numeric: tuple[int, ...]) -> list[str]:
    """What a row has, other than numbers and gaps, in the columns of numbers."""
    cells = (row[i] for i in numeric if i < len(row))
    return [cell for cell in cells if not is_number(cell) and not _MISSING.match(cell)]


def _is_wordy(row: Row, block: Layout) -> bool:
    words = len(_words(row, block.numeric))
    if not words or any(is_number(row[i]) for i in block.numeric if i < len(row)):
        return False
    return extent(row) > block.numeric[-1] or 2 * words > len(block.numeric)


def _names_all(row: Row, block: Layout) -> bool:
    """Whether each column of numbers has a name of its own. The first may be an index."""
    names = [row[i] if i < len(row) else "" for i in block.numeric if i or row[0]]
    return all(names) and len(set(names)) == len(names)


def _is_units(row: Row, block: Layout) -> bool:
    words = _words(row, block.numeric)
    known = sum(len(word) < 40 and bool(_UNIT.match(word)) for word in words)
    measured = any(is_number(cell) and cell != "1" and not _UNIT.match(cell) for cell in row)
    return bool(words) and 2 * known >= len(words) and not measured
