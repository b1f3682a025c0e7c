"""A job in the terminal: its progress, and then its outcome."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lexfit.schemas import Dataset, Job, JobState, Model
from lexfit_cli.terminal import printable, say

FRONT_WIDTH = 70  # characters of each formula in the table of the front


@contextmanager
def progress_bar() -> Iterator[Callable[[Job], None]]:
    """A bar on standard error, if that is a terminal. It leaves nothing behind."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("starting", total=None)

        def show(job: Job) -> None:
            words = job.progress.stage or job.state
            if job.best:
                words += f", RMSE {_number(job.best.rmse)}, size {job.best.size}"
            progress.update(
                task, description=printable(words), total=1, completed=job.progress.share
            )

        yield show


def print_outcome(dataset: Dataset, job: Job, front: list[Model]) -> None:
    if best := job.best:
        say(f"{job.target} = {best.formula}")
        say()
        scores = f"RMSE {_number(best.rmse)}   MAE {_number(best.mae)}   R² {_number(best.r2, 7)}"
        say(f"{scores}   size {best.size}")
        say(job.reason or "")
    else:
        say("No formula was found before the job ended.")
    if len(front) > 1:
        say()
        _print_front(front)
    say()
    for note in [*dataset.notes, *job.notes]:
        say(note)
    ended = "Stopped early" if job.state is JobState.CANCELLED else job.state.capitalize()
    done = f"{job.progress.seconds:.2f} s of search and {job.progress.work} work"
    say(f"{ended} after {done} ({job.method}, seed {job.seed}). Job {job.id}")


def _print_front(front: list[Model]) -> None:
    say(f"  {'size':>4}  {'RMSE':>10}  {'R²':>10}  formula, rounded for reading")
    for model in front:
        mark, text = "*" if model.recommended else " ", model.rounded
        text = text if len(text) <= FRONT_WIDTH else f"{text[: FRONT_WIDTH - 3]}..."
        say(
            f"{mark} {model.size:>4}  {_number(model.rmse):>10}  {_number(model.r2, 6):>10}  {text}"
        )


def _number(value: float | None, digits: int = 4) -> str:
    return "undefined" if value is None else f"{value:.{digits}g}"
