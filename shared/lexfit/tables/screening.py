"""Which columns are worth searching, when the user has not named the inputs."""

import re
from collections import Counter

import numpy as np

from lexfit.arrays import Bools, Floats
from lexfit.tables.inputs import level_key
from lexfit.tables.names import unnamed
from lexfit.tables.table import Table
from lexfit.wording import counted, quoted

MOST_LEVELS = 12

_ID = re.compile(r"(?i:(.*[\W_])?(id|uid|uuid))|.*[a-z](Id|ID)")
_COUNTER = re.compile(
    r"(?i)#|index|idx|n[or]\.?|row|(row|record|serial)[\W_]*(no\.?|num|number|names)"
)
_DATE = re.compile(r"(?i)(.*[\W_])?(date|datum|fecha)")
_DATE_RANGES = [(20_000, 70_000), (18000101, 22000101)]  # a spreadsheet's serials, and yyyymmdd


def usable(table: Table, present: dict[str, Bools], rows: Bools, notes: list[str]) -> list[str]:
    """Those of the columns in `present` to keep. The last that varies is always kept."""
    labels = {}
    for name, has in present.items():
        if reason := _why_useless(table, name, rows & has):
            notes.append(f"Left out column {quoted(name)}: {reason}.")
        else:
            labels[name] = _why_label(table, name)

    total = int(rows.sum())
    gaps = {name: int((rows & ~present[name]).sum()) for name in labels}
    complete, kept = rows, set[str]()
    for name in sorted(labels, key=lambda name: (bool(labels[name]), gaps[name])):
        reason = labels[name]
        if not reason and 2 * (complete & present[name]).sum() < total:
            reason = f"it has no value in {gaps[name]:,} of {counted(total, 'row')}"
        if kept and reason:
            notes.append(
                f"Left out column {quoted(name)}: {reason}. Name it as an input to use it."
            )
        else:
            kept.add(name)
            complete = complete & present[name]
    return [name for name in labels if name in kept]


def has_value(table: Table, name: str) -> Bools:
    cells = table.by_name[name][1]
    if cells.text is None and cells.numbers is not None:
        return ~np.isnan(cells.numbers)
    return np.fromiter(map(bool, cells.words()), bool)


def is_constant(values: Floats, rows: Bools) -> bool:
    return not (rows & (values != values[rows.argmax()])).any()


def levels_of(table: Table, name: str, rows: Bools) -> tuple[str, ...]:
    """A text column's different values in these rows, each in its commonest spelling."""
    counts = Counter(filter(None, table.by_name[name][1].words(rows)))
    if len(counts) > 10 * MOST_LEVELS:  # far too many, however they are spelled
        return tuple(counts)
    rarest_first = sorted(counts, key=lambda word: (counts[word], word))
    return tuple(sorted({level_key(word): word for word in rarest_first}.values()))


def _why_useless(table: Table, name: str, rows: Bools) -> str | None:
    column, cells = table.by_name[name]
    if not rows.any():
        return "it is empty"
    if column.kind == "date":
        return "it holds dates or times"
    if cells.numbers is None:
        count, total = len(levels_of(table, name, rows)), int(rows.sum())
        if count > MOST_LEVELS or (count > 1 and 2 * count > total):
            return f"it is text with {counted(count, 'different value')} in {counted(total, 'row')}"
        return "it is constant" if count == 1 else None
    return "it is constant" if is_constant(cells.numbers, rows) else None


def _why_label(table: Table, name: str) -> str | None:
    """Numbers only label rows if the name and the values both say so: time counts 1, 2, 3 too."""
    numbers = table.by_name[name][1].numbers
    is_id = _ID.fullmatch(name) or name in (unnamed(0), "Unnamed: 0")
    if numbers is None or not (is_id or _COUNTER.fullmatch(name) or _DATE.fullmatch(name)):
        return None
    values = np.sort(numbers[~np.isnan(numbers)])
    if not len(values) or (values != np.floor(values)).any():
        return None
    if _DATE.fullmatch(name):
        is_date = any(low < values[0] and values[-1] < high for low, high in _DATE_RANGES)
        return "it holds dates" if is_date else None
    counts = values[-1] < values[0] + 2 * len(values)
    is_unique = (values[1:] != values[:-1]).all()
    return "it identifies the rows" if is_unique and (is_id or counts) else None
