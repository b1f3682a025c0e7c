"""`lexfit predict` and `lexfit export`: using a model file."""

import sys
from pathlib import Path

import polars as pl
import typer

from lexfit.predictor import Prediction, Predictor
from lexfit.schemas import FileOptions
from lexfit.tables import Table, read_table
from lexfit.wording import counted
from lexfit_cli.terminal import read_file, say, warn
from lexfit_services.settings import Settings


def predict(
    model: Path,
    file: Path,
    reading: FileOptions,
    pick: int | None,
    interval: float | None,
    *,
    as_json: bool,
) -> None:
    predictor, limits = _load(model, pick), Settings.from_environment().limits
    table = read_table(read_file(file, limits.size), limits=limits, **reading.model_dump())
    found = predictor.predict(table, interval)
    if as_json:
        print(found.as_schema().model_dump_json())
    else:
        _print_csv(table, found)
    for note in table.notes:
        warn(note)
    if found.undefined:
        rows = counted(found.undefined, "row")
        warn(f"No prediction for {rows}: an input is missing, or the formula is undefined.")
    if outside := int(found.outside.sum()):
        warn(f"Outside the training range: {counted(outside, 'row')}.")
    if interval and predictor.model.uncertainty is None:
        warn("This formula has no intervals: it was fitted to too few rows.")


def export(model: Path, to: str, pick: int | None) -> None:
    text = _load(model, pick).export(to).removesuffix("\n")
    if not sys.stdout.isatty():
        typer.echo(text.encode())
        return
    for line in text.split("\n"):
        say(line)


def _load(model: Path, pick: int | None) -> Predictor:
    limits = Settings.from_environment().limits
    limits.check_json(text := read_file(model, limits.size, "model"), "model")
    predictor = Predictor.from_json(text)
    return predictor if pick is None else predictor.pick(pick)


def _print_csv(table: Table, found: Prediction) -> None:
    columns = {
        "row": table.row_numbers,
        "prediction": found.values,
        "lower": found.lower,
        "upper": found.upper,
        "outside": found.outside.astype(int),
    }
    shown = pl.DataFrame({name: values for name, values in columns.items() if values is not None})
    print(shown.write_csv(), end="")
