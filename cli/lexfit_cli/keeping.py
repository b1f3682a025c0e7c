"""`lexfit list` and `lexfit delete`: what a store keeps."""

from collections.abc import Callable
from datetime import datetime
from itertools import islice
from typing import Any
from uuid import UUID

from lexfit.errors import InputError
from lexfit.experiments.schemas import Experiment
from lexfit.schemas import Dataset, Job
from lexfit.wording import printable, shortened
from lexfit_cli.stores import opened
from lexfit_cli.terminal import BAD_INPUT, say, warn

WIDEST = 60  # characters in a cell


def list_stored(kind: str, server: str | None, limit: int, *, as_json: bool) -> None:
    with opened(server) as store:
        found = store.jobs(standalone=True) if kind == "jobs" else getattr(store, kind)()
        items = list(islice(found, limit + 1))
    if as_json:
        for item in items[:limit]:
            print(item.model_dump_json(ensure_ascii=True))
    elif items:
        _print_table([_LINES[kind](item) for item in items[:limit]])
    else:
        warn(f"There are no {kind}.")
    if len(items) > limit:
        warn(f"These are the newest {limit:,}. --limit shows more.")


def delete(kind: str, ids: list[UUID], server: str | None) -> int:
    """Delete each one that can be, and give the exit code."""
    code = 0
    with opened(server) as store:
        for one in ids:
            try:
                getattr(store, f"delete_{kind}")(one)
            except InputError as error:
                warn(f"Error: {kind} {one}: {error.cause}")
                code = BAD_INPUT
            else:
                say(f"Deleted {kind} {one}")
    return code


def _job(job: Job) -> dict[str, str]:
    return {
        "id": str(job.id),
        "created": _when(job.created_at),
        "state": job.state,
        "data set": str(job.dataset_id),
        "formula, rounded": f"{job.target} = {job.best.rounded if job.best else '?'}",
    }


def _experiment(experiment: Experiment) -> dict[str, str]:
    return {
        "id": str(experiment.id),
        "created": _when(experiment.created_at),
        "state": experiment.state,
        "runs ended": f"{experiment.progress.ended:,} of {experiment.progress.runs:,}",
        "name": experiment.name,
    }


def _dataset(dataset: Dataset) -> dict[str, str]:
    return {
        "id": str(dataset.id),
        "created": _when(dataset.created_at),
        "rows": f"{dataset.rows:,}",
        "columns": f"{len(dataset.columns):,}",
        "name": dataset.name,
    }


_LINES: dict[str, Callable[[Any], dict[str, str]]] = {
    "jobs": _job,
    "experiments": _experiment,
    "datasets": _dataset,
}


def _when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _print_table(lines: list[dict[str, str]]) -> None:
    cells = ([shortened(printable(cell), WIDEST) for cell in line.values()] for line in lines)
    rows = [[*lines[0]], *cells]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())
