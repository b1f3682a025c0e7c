"""What a fit leaves behind, for the estimators, the model file, the command and the service."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from secrets import token_hex
from typing import Any, Self

import numpy as np
from pydantic import ValidationError

from lexfit import model_file, schemas
from lexfit.arrays import Bools, Floats
from lexfit.errors import InputError
from lexfit.evidence.behaviour import behaviour_of
from lexfit.evidence.model import Model
from lexfit.evidence.uncertainty import half_widths
from lexfit.formula.evaluation import defined_values
from lexfit.formula.formula import Formula
from lexfit.formula.tree import VARIABLE, Node, columns_of, fold, variable
from lexfit.model_file import ModelFile, SavedInput, SavedModel
from lexfit.tables import Input, Table, input_columns, table_of
from lexfit.tables.names import match


@dataclass(frozen=True, eq=False)
class Prediction:
    """A value for each row. It is NaN where an input is missing or the formula is undefined."""

    values: Floats
    outside: Bools  # whether an input that the formula uses has left its training range
    lower: Floats | None = None  # the prediction interval, if one was asked for
    upper: Floats | None = None

    @property
    def undefined(self) -> int:
        return int(np.isnan(self.values).sum())

    def as_schema(self) -> schemas.Prediction:
        return schemas.Prediction(
            predictions=_listed(self.values),
            undefined=self.undefined,
            outside=self.outside.tolist(),
            lower=None if self.lower is None else _listed(self.lower),
            upper=None if self.upper is None else _listed(self.upper),
        )


@dataclass(frozen=True)
class Predictor:
    """A front of formulas, the one of them that predicts, and how a table gives its inputs."""

    target: str
    inputs: tuple[Input, ...]
    ranges: tuple[tuple[float, float], ...]  # of each input, in training
    front: tuple[Model, ...]
    chosen: int

    @property
    def model(self) -> Model:
        return self.front[self.chosen]

    @property
    def formula(self) -> Formula:
        return self.model.formula

    def pick(self, position: int) -> Self:
        """The same with another formula of the front, counted from 0."""
        if not 0 <= position < len(self.front):
            raise InputError("pick", f"the front's formulas are 0 to {len(self.front) - 1}")
        return replace(self, chosen=int(position))

    def predict(self, rows: Any, interval: float | None = None) -> Prediction:
        """Predict a table, frame or mapping by its columns' names, or a (rows, inputs) matrix.

        With `interval`, such as 0.95, it gives the range that holds a new measurement so often.
        """
        if interval is not None and not 0 < interval < 1:
            raise InputError("interval", "it is a probability between 0 and 1, such as 0.95")
        used = columns_of(self.formula.tree)
        columns, count = self._columns(rows, used)
        values = defined_values(self.formula.tree, columns, count)
        outside = np.zeros(count, bool)
        for column, given in columns.items():
            low, high = self.ranges[column]
            outside |= (given < low) | (given > high)
        if interval is None:
            return Prediction(values, outside)
        tree, spread = _renumbered(self.formula.tree, used), self.model.uncertainty
        matrix = np.array([*columns.values()]).reshape(len(used), count)
        with np.errstate(all="ignore"):
            half = half_widths(tree, spread, matrix, interval) if spread else np.nan
            return Prediction(values, outside, values - half, values + half)

    def values(self, rows: Any) -> Floats:
        """The values of `predict` alone."""
        tree = self.formula.tree
        return defined_values(tree, *self._columns(rows, columns_of(tree)))

    def behaviour(self) -> schemas.Behaviour:
        """Where the formula is defined, and whether it rises or falls with each input."""
        return behaviour_of(self.formula, np.array(self.ranges))

    def export(self, to: str) -> str:
        """The formula in one of `lexfit.formats.EXPORT_FORMATS`, or the model file for `json`."""
        if to != "json":
            return self.formula.export(to, self.target)
        file = ModelFile(
            format=model_file.FORMAT,
            version=model_file.VERSION,
            target=self.target,
            inputs=saved_inputs(self.inputs, self.ranges),
            chosen=self.chosen,
            front=[model_file.saved(model) for model in self.front],
        )
        return json.dumps(file.model_dump(), indent=1, allow_nan=False)

    def save(self, path: str | Path) -> None:
        """Write the model file. One that is already there stays whole until the new one is."""
        text, path = self.export("json"), Path(path).resolve()
        draft = path.with_name(f".lexfit-{token_hex(6)}.tmp")
        try:
            with draft.open("x", encoding="ascii") as file:
                file.write(text + "\n")
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.from_json(Path(path).read_bytes())

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The inverse of `export("json")`."""
        try:
            content = json.loads(text)
            header = model_file.Header.model_validate(content)
        except (ValueError, RecursionError):
            raise InputError("model", "it is not a Lexfit model file, or is cut short") from None
        if (header.format, header.version) != (model_file.FORMAT, model_file.VERSION):
            kind = f"version {header.version} of {header.format[:40]!r}"
            readable = f"version {model_file.VERSION} of {model_file.FORMAT!r}"
            raise InputError("model", f"it is {kind}, and this Lexfit reads {readable}")
        try:
            file = ModelFile.model_validate(content)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise InputError("model", f"it is damaged at {place}: {fault['msg']}") from None
        return cls.restored(file.target, file.inputs, file.front).pick(file.chosen)

    @classmethod
    def restored(
        cls, target: str, inputs: Sequence[SavedInput], front: Sequence[SavedModel]
    ) -> Self:
        """From stored records, with the first formula chosen."""
        names = tuple(one.name for one in inputs)
        if not names or not front:
            raise InputError("model", "it has no inputs, or no formula")
        return cls(
            target,
            tuple(Input(one.name, one.column, one.level, one.levels) for one in inputs),
            tuple(one.range for one in inputs),
            tuple(model_file.restored(record, names) for record in front),
            0,
        )

    def _columns(self, rows: Any, used: list[int]) -> tuple[dict[int, Floats], int]:
        """The inputs that the formula uses, and how many rows there are."""
        if not (isinstance(rows, Table) or hasattr(rows, "items") or hasattr(rows, "columns")):
            matrix, width = np.asarray(rows, dtype=np.float64), len(self.inputs)
            if matrix.ndim != 2 or matrix.shape[1] != width:
                raise InputError("X", f"its shape is {matrix.shape}, not (rows, {width})")
            return {column: matrix[:, column] for column in used}, len(matrix)
        wanted = [self.inputs[column] for column in used]
        if not isinstance(rows, Table) and (arrays := _as_they_are(rows, wanted)):
            return dict(zip(used, arrays, strict=True)), len(arrays[0])
        table = rows if isinstance(rows, Table) else table_of(rows)
        # A table that lacks `t` must not lend it `T`, when that is another of the model's columns.
        others = {self.target, *(one.column for one in self.inputs)}
        others -= {one.column for one in wanted}
        if missing := [one.column for one in wanted if one.column not in table.by_name]:
            match(missing[0], list(table.by_name), "inputs")  # A plain miss lists every column.
            table = _without(table, others)
        return dict(zip(used, input_columns(table, wanted).values(), strict=True)), table.rows

    def __repr__(self) -> str:
        return f"<Predictor: {self.export('text')}>"

    def _repr_html_(self) -> str:
        return self.formula.mathml(target=self.target)


def saved_inputs(inputs: Sequence[Input], ranges: Any) -> list[SavedInput]:
    pairs = zip(inputs, ranges, strict=True)
    return [SavedInput(**asdict(one), range=(low, high)) for one, (low, high) in pairs]


def _listed(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]


def _as_they_are(frame: Any, wanted: list[Input]) -> list[Floats] | None:
    """The inputs, if they are arrays of numbers under their own names, and so need no reading."""
    labels = frame.columns if hasattr(frame, "columns") else frame
    if any(one.level is not None or one.column not in labels for one in wanted):
        return None
    given = [frame[one.column] for one in wanted]
    if not all(hasattr(each, "dtype") and not np.ma.isMaskedArray(each) for each in given):
        return None
    arrays = [np.asarray(each) for each in given]
    if not all(a.dtype.kind in "biuf" and a.shape == (arrays[0].size or -1,) for a in arrays):
        return None
    return [array.astype(np.float64, copy=False) for array in arrays]


def _without(table: Table, names: set[str]) -> Table:
    kept = [pair for name, pair in table.by_name.items() if name not in names]
    return replace(table, columns=tuple(c for c, _ in kept), cells=tuple(c for _, c in kept))


def _renumbered(tree: Node, used: list[int]) -> Node:
    """The tree over only the inputs that it uses."""
    places = {column: place for place, column in enumerate(used)}

    def visit(node: Node, args: list[Node]) -> Node:
        if node.op == VARIABLE:
            return variable(places[node.column])
        return Node(node.op, tuple(args)) if args else node

    return fold(tree, visit)
