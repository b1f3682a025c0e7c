"""From a file's bytes to a table. The content says what the format is."""

import gzip
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

import charset_normalizer
import fastexcel
import polars as pl

from lexfit.errors import InputError
from lexfit.tables.delimited import read_delimited
from lexfit.tables.limits import DEFAULT_LIMITS, MOST_PARTS, Limits
from lexfit.tables.names import text_of
from lexfit.tables.parquet import read_parquet
from lexfit.tables.records import read_json
from lexfit.tables.spelling import Mark
from lexfit.tables.table import Table
from lexfit.tables.workbook import check_workbook, read_workbook

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_FORMATS = "save the table as CSV in UTF-8, or as xlsx, Parquet or JSON"
_JSON = re.compile(rb'(?:(?:```|//).*\n)?\s*(?:\{\s*["}]|\[\s*[\[\]{])')
_BINARY = re.compile(rb"\A%PDF|\A\s*<[?!h]|[\x01-\x08\x0e-\x19]")
_LIBRARY_ERRORS = (
    *(OSError, EOFError, ValueError, RuntimeError, zlib.error, zipfile.BadZipFile),
    *(fastexcel.FastExcelError, pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


def read_table(
    raw: bytes,
    *,
    decimal: Mark | None = None,
    sheet: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Table:
    """Read a file. `decimal` settles numbers such as 1,234, and `sheet` picks from a workbook."""
    if decimal not in (None, ".", ","):
        raise InputError("decimal", "the decimal mark is '.' or ','")
    limits.check_size(len(raw))
    if raw.startswith(b"\x1f\x8b"):
        with _damage("gzip"):
            limits.drain(gzip.GzipFile(fileobj=io.BytesIO(raw)))
            # Not gzip.decompress, whose time is quadratic in the members that bgzip writes.
            raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read()
    if raw.startswith(b"PK\x03\x04"):
        if raw.count(b"PK\x01\x02") > MOST_PARTS:  # This opens each entry of the directory.
            raise InputError("file", f"it is a zip of more than {MOST_PARTS:,} files")
        with _damage("xlsx or zip"), zipfile.ZipFile(io.BytesIO(raw)) as archive:
            _check_archive(archive, limits)
            if "xl/workbook.xml" in archive.namelist():
                check_workbook(archive, limits)
                return read_workbook(raw, sheet, decimal, limits)
            raw = _only_file(archive)
    if raw.startswith(b"PAR1\x15") or (raw.startswith(b"PAR1") and raw.endswith(b"PAR1")):
        with _damage("Parquet"):
            return read_parquet(raw, decimal, limits)
    text = _text(raw)
    return (read_json if _JSON.match(text) else read_delimited)(text, decimal, limits)


@contextmanager
def _damage(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _LIBRARY_ERRORS as error:
        detail = text_of(error).partition("\n")[0][:200]
        raise InputError("file", f"this {kind} file is damaged or cut short: {detail}") from error


def _check_archive(archive: zipfile.ZipFile, limits: Limits) -> None:
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    size = 0
    for member in map(copy, archive.infolist()):
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("file", f"its kind of compression cannot be read; {_FORMATS}")
        member.file_size = sys.maxsize  # Otherwise reading stops at the declared size.
        with archive.open(member) as stream:
            size = limits.drain(stream, size)


def _only_file(archive: zipfile.ZipFile) -> bytes:
    names = [name for name in archive.namelist() if not re.search("/$|^__MACOSX/", name)]
    if len(names) != 1:
        raise InputError("file", f"it is neither xlsx nor a zip of one file; {_FORMATS}")
    return archive.read(names[0])


def _text(raw: bytes) -> bytes:
    """The text in UTF-8, without NUL, and with a line feed at each line's end."""
    text = raw if raw.isascii() else _in_utf_8(raw)  # Decoding would copy a large file.
    if text is None or _BINARY.search(text[:4096]):
        raise InputError("file", f"it is not a table in a known format; {_FORMATS}")
    if b"\r" in text and re.search(rb"\r(?!\n)", text):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in text:
        text = text.replace(b"\0", b"")
    if not text or text.isspace():
        raise InputError("file", "it is empty")
    return text


def _in_utf_8(raw: bytes) -> bytes | None:
    # No sample is judged, as symbols such as ± pass for noise: the first encoding that fits wins.
    found = charset_normalizer.from_bytes(
        raw, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None:
        return None
    return raw if found.encoding == "utf_8" and not found.bom else found.output()
