"""Choosing the target, the inputs and the rows that a search sees."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

import numpy as np

from lexfit.arrays import Bools, Floats
from lexfit.data import Data
from lexfit.errors import InputError
from lexfit.tables.inputs import Input, input_columns, numbers_of
from lexfit.tables.names import distinct, match
from lexfit.tables.screening import MOST_LEVELS, has_value, is_constant, levels_of, usable
from lexfit.tables.table import Table
from lexfit.wording import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Selection:
    """What a search is given. `notes` says what was left out or converted, with counts."""

    data: Data
    target: str
    inputs: tuple[Input, ...]
    notes: tuple[str, ...]


def select(
    table: Table,
    target: str,
    *,
    inputs: Iterable[str] | None = None,
    exclude: Iterable[str] = (),
    weights: str | None = None,
    error_bars: str | None = None,
    most_cells: float = inf,
) -> Selection:
    """Pick the numbers to search. Without `inputs`, every other usable column is one."""
    try:
        target = match(target, list(table.by_name), "target")
    except InputError as error:  # The wrong sheet or header may have been read.
        raise InputError("target", ". ".join([error.cause, *table.notes[:1]])) from None
    y = numbers_of(table, target, "target")
    weighting, row_weights = _weights(table, target, weights, error_bars)
    roles = {target: y} | ({} if row_weights is None else {weighting: row_weights})
    names = _candidates(table, inputs, exclude, list(roles))

    notes: list[str] = []
    present = {name: has_value(table, name) for name in [*roles, *names]}
    rows = _complete(np.ones(table.rows, bool), {name: present[name] for name in roles}, notes)
    if row_weights is not None and (unweighted := rows & (row_weights == 0)).any():
        notes.append(f"Left out {counted(int(unweighted.sum()), 'row')} of weight 0.")
        rows &= ~unweighted
    if inputs is None:
        names = usable(table, {name: present[name] for name in names}, rows, notes)
    rows = _complete(rows, {name: present[name] for name in names}, notes)

    chosen = _inputs(table, names, rows, notes)
    if not chosen:
        cause = f"no column is left to explain {quoted(target)}. {' '.join(notes)}"
        raise InputError("inputs", cause.strip())
    if (cells := table.rows * len(chosen)) > most_cells:
        cause = f"with their indicators they have {cells:,} cells, and the limit is {most_cells:,}"
        raise InputError("inputs", cause)
    columns = np.empty((len(chosen), np.count_nonzero(rows)))
    for place, values in enumerate(input_columns(table, chosen).values()):
        columns[place] = values if len(values) == columns.shape[1] else values[rows]
    kept_weights = None if row_weights is None else row_weights[rows]
    labels = tuple(each.name for each in chosen)
    data = Data(columns, y[rows], labels, kept_weights, has_error_bars=error_bars is not None)
    return Selection(data, target, chosen, tuple(notes))


def _weights(
    table: Table, target: str, weights: str | None, error_bars: str | None
) -> tuple[str, Floats | None]:
    """The column that weights the rows, and the weights."""
    if weights is not None and error_bars is not None:
        raise InputError("weights", "give weights or error bars, not both")
    field, label = ("weights", weights) if error_bars is None else ("error_bars", error_bars)
    if label is None:
        return "", None
    name = match(label, list(table.by_name), field)
    if name == target:
        raise InputError(field, f"column {quoted(name)} is the target")
    given = values = numbers_of(table, name, field)
    wrong, cause = given < 0, "a weight cannot be negative"
    if error_bars is not None:
        with np.errstate(all="ignore"):
            values = (1 / given) ** 2
        wrong = (given < 1e-150) | (given > 1e150)
        cause = "an error bar must be positive, from 1e-150 to 1e150"
    if (wrong := wrong & has_value(table, target)).any():
        row = int(wrong.argmax())
        place = f"row {table.row_numbers[row]}, column {quoted(name)}"
        raise InputError(field, f"{place} has {given[row]:g}, but {cause}")
    return name, values


def _candidates(
    table: Table, inputs: Iterable[str] | None, exclude: Iterable[str], reserved: list[str]
) -> list[str]:
    """The columns that the user's choices leave."""
    excluded = _matched(table, exclude, "exclude")
    if inputs is None:
        return [name for name in table.by_name if name not in excluded and name not in reserved]
    names = _matched(table, inputs, "inputs")
    for name in names:
        if name in reserved:
            role = "is the target" if name == reserved[0] else "weights the rows"
            raise InputError("inputs", f"column {quoted(name)} {role}, so it cannot be an input")
    return [name for name in names if name not in excluded]


def _matched(table: Table, labels: Iterable[str], field: str) -> list[str]:
    names = list(table.by_name)
    labels = [labels] if isinstance(labels, str) else list(labels)
    if len(labels) > len(names) + 100:  # A loose match takes a pass over all the names.
        raise InputError(field, f"it has {len(labels):,} names, for {len(names):,} columns")
    return list(dict.fromkeys(match(label, names, field) for label in labels))


def _complete(rows: Bools, present: dict[str, Bools], notes: list[str]) -> Bools:
    """Those of the rows that have a value in each of these columns."""
    for name, has in present.items():
        if lost := int((rows & ~has).sum()):
            notes.append(f"Left out {counted(lost, 'row')} with no value for {quoted(name)}.")
            rows = rows & has
    if (left := int(rows.sum())) < 2:
        cause = f"a fit needs at least 2 complete rows, and there {'is 1' if left else 'are none'}"
        raise InputError("table", f"{cause}. {' '.join(notes)}".strip())
    return rows


def _inputs(table: Table, names: list[str], rows: Bools, notes: list[str]) -> tuple[Input, ...]:
    """An input for each column of numbers that varies, and indicators for each of text."""
    chosen: list[Input] = []
    for name in names:
        if table.by_name[name][0].kind == "text":
            made = _indicators(table, name, rows, [each.name for each in chosen], notes)
        else:
            remedy = f" To go on without this column, exclude {quoted(name)}."
            numbers = numbers_of(table, name, "inputs", remedy)
            made = [] if is_constant(numbers, rows) else [Input(name, name)]
        if not made:
            notes.append(f"Left out column {quoted(name)}: it is constant in the rows used.")
        chosen += made
    return tuple(chosen)


def _indicators(
    table: Table, name: str, rows: Bools, taken: list[str], notes: list[str]
) -> list[Input]:
    levels = levels_of(table, name, rows)
    if len(levels) > MOST_LEVELS:
        raise InputError(
            "inputs",
            f"column {quoted(name)} is text with {len(levels):,} different values, "
            f"and at most {MOST_LEVELS} can become indicators",
        )
    shown = levels if len(levels) > 2 else levels[1:]  # Of two levels, one says it all.
    names = distinct([f"{name}={level}" for level in shown], [*table.by_name, *taken])
    if respelled := sum(word not in ("", *levels) for word in table.by_name[name][1].words(rows)):
        cells = counted(respelled, "cell")
        notes.append(f"Matched {cells} of {quoted(name)} to a level spelled slightly otherwise.")
    if names:
        notes.append(
            f"Column {quoted(name)} is text with {len(levels)} levels and became "
            f"{counted(len(names), 'indicator')} (1 or 0): {listed(names)}."
        )
    return [Input(each, name, level, levels) for each, level in zip(names, shown, strict=True)]
