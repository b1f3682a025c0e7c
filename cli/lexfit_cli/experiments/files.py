"""An experiment's TOML file: a request that names files in place of stored data sets."""

import glob
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import UUID

from pydantic import BaseModel, ConfigDict, ValidationError

from lexfit.errors import InputError
from lexfit.experiments.design import MOST_SEEDS, ExperimentRequest, Problem
from lexfit.schemas import Dataset, FileOptions

_NOT_YET = UUID(int=0)


class _Files(FileOptions):
    model_config = ConfigDict(extra="allow")  # The rest is a Problem's.

    file: str
    test_file: str | None = None


class _Outline(BaseModel):
    datasets: list[_Files] = []


def read_design(path: Path, upload: Callable[..., Dataset]) -> ExperimentRequest:
    """Upload the tables that the file names, once it is known to be well formed."""
    given = _load(path)
    if type(count := given.get("seeds")) is int:
        if not 1 <= count <= MOST_SEEDS:
            raise InputError("seeds", f"give a list, or a count from 1 to {MOST_SEEDS:,}")
        given["seeds"] = [*range(count)]
    with _explaining():
        entries = _Outline(**given).datasets
        blanks = [{**(entry.model_extra or {}), "dataset_id": _NOT_YET} for entry in entries]
        request = ExperimentRequest(**{"name": path.stem} | given | {"datasets": blanks})
    found = _matches(path.parent, entries)
    problems = [
        _uploaded(request.datasets[i], entries[i], file, path.parent, upload) for file, i in found
    ]
    return request.model_copy(update={"datasets": problems})


def _load(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        cause = f"{str(path)!r} is no suite or id, and as a file: {error.strerror}"
    except (ValueError, RecursionError) as error:
        cause = f"{path} is not TOML in UTF-8: {error}"
    raise InputError("file", cause)


def _matches(folder: Path, entries: list[_Files]) -> list[tuple[Path, int]]:
    """Each file, and its entry. A pattern passes over the files that an earlier entry has taken."""
    found: list[tuple[Path, int]] = []
    for i, entry in enumerate(entries):
        is_named = (folder / entry.file).exists()
        names = [entry.file] if is_named else sorted(glob.glob(entry.file, root_dir=folder))  # noqa: PTH207
        if not names:
            raise InputError(f"datasets.{i}.file", f"there is no {folder / entry.file}")
        taken = set() if is_named else {file for file, _ in found}
        found += [(folder / name, i) for name in names if folder / name not in taken]
    return found


def _uploaded(
    problem: Problem, entry: _Files, file: Path, folder: Path, upload: Callable[..., Dataset]
) -> Problem:
    def stored(path: Path) -> UUID:
        try:
            return upload(
                path, **entry.model_dump(include={"decimal", "sheet"}, exclude_none=True)
            ).id
        except OSError as error:
            raise InputError(str(path), error.strerror or "it cannot be read") from None
        except InputError as error:
            raise InputError(str(path), error.cause) from None

    ids = {"dataset_id": stored(file)}
    if entry.test_file:
        ids["test_dataset_id"] = stored(folder / entry.test_file)
    name = problem.name or Path(file.name.removesuffix(".gz")).stem
    return problem.model_copy(update={"name": name, **ids})


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(".".join(map(str, fault["loc"])), fault["msg"]) from None
