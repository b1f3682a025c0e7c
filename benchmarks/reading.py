"""How long `read_table` takes on a large CSV, beside a bare `polars.read_csv` of the same bytes.

python -m benchmarks.reading [--megabytes 100] [--repeats 5]
"""

import argparse
import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from lexfit.tables import read_table


def frames(rows: int) -> Iterator[tuple[str, pl.DataFrame, dict[str, Any]]]:
    """Each case's name, its values, and how they are written."""
    rng = np.random.default_rng(0)
    numbers = pl.DataFrame(rng.normal(size=(rows, 10)))
    yield "full precision", numbers, {}
    yield "three decimals", numbers, {"float_precision": 3}
    labels = numbers.with_columns(
        id=pl.format("S{}", pl.int_range(rows)),
        kind=pl.Series(rng.choice(["steel", "brass", "iron"], rows)),
    )
    yield "with two text columns", labels, {}
    gaps = numbers.with_columns(pl.when(pl.all() < 2.5).then(pl.all()))
    yield "NA in every column", gaps, {"null_value": "NA"}
    yield "Windows line ends", numbers, {"line_terminator": "\r\n"}
    yield "decimal commas", numbers, {"separator": ";", "decimal_comma": True}
    dated = numbers.with_columns(day=pl.lit("01.02.2024"))
    yield "commas, and dotted dates", dated, {"separator": ";", "decimal_comma": True}


def written(frame: pl.DataFrame, options: dict[str, Any], size: int) -> bytes:
    buffer = io.BytesIO()
    frame.write_csv(buffer, **options)
    raw = buffer.getvalue()
    header, body = raw.split(b"\n", 1)
    raw = header + b"\n" + body * (size // len(body) + 1)
    return raw[: raw.index(b"\n", size) + 1]


def seconds(read: Callable[[], object]) -> tuple[float, float]:
    wall, processor = time.perf_counter(), time.process_time()
    read()
    return time.perf_counter() - wall, time.process_time() - processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()

    print(f"Best of {arguments.repeats}, in seconds. Polars is told the dialect; Lexfit finds it.")
    print(f"{'':24}{'wall':^24}{'processor':^24}\n{'':24}" + "  Polars  Lexfit   ratio" * 2)
    for name, frame, options in frames(50_000):
        raw = written(frame, options, arguments.megabytes * 10**6)
        dialect = {key: options[key] for key in ("separator", "decimal_comma") if key in options}
        bare = partial(pl.read_csv, raw, null_values=options.get("null_value"), **dialect)
        readers = [bare, partial(read_table, raw)]
        runs = [[seconds(read) for read in readers] for _ in range(arguments.repeats)]
        cells = (f"{a:8.2f}{b:8.2f}{b / a:8.1f}" for a, b in np.min(runs, axis=0).T)
        print(f"{name:24}" + "".join(cells))


if __name__ == "__main__":
    main()
