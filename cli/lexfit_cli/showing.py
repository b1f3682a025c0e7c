"""A job in the terminal: its progress, and then its outcome."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lexfit.schemas import Behaviour, Dataset, Job, JobState, Model, Scored
from lexfit.wording import measured, printable, shortened
from lexfit_cli.terminal import say

FRONT_WIDTH = 70  # characters of each formula in the table of the front
_TRENDS = {
    "rises": "rises",
    "falls": "falls",
    "both": "rises in places and falls in others",
    "unproven": "has no proven direction",
}


@dataclass
class Outcome:
    """A job that has ended. The last three are of the model to show, if it has any."""

    dataset: Dataset
    job: Job
    front: list[Model]
    chosen: Model | None = None
    behaviour: Behaviour | None = None
    model_file: str | None = None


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


def print_outcome(outcome: Outcome) -> None:
    job, model = outcome.job, outcome.chosen
    if model:
        say(f"{job.target} = {model.formula}")
        say()
        _print_scores(model)
        say((job.reason or "") if model.recommended else "It was picked, and is not recommended.")
        _print_constants(model)
    else:
        say("No formula was found before the job ended.")
    if outcome.behaviour and outcome.behaviour.inputs:
        _print_behaviour(outcome.behaviour)
    if outcome.front:
        _print_front(outcome.front, job)
    for other in outcome.front:
        if other.typed and other != model:
            say()
            say(f"Formula {other.position} was typed as {other.typed}")
            _print_scores(other)
            _print_constants(other)
    say()
    for note in [*outcome.dataset.notes, *job.notes]:
        say(note)
    ended = "Stopped early" if job.state is JobState.CANCELLED else job.state.capitalize()
    done = f"{job.progress.seconds:.2f} s of search and {job.progress.work} work"
    say(f"{ended} after {done} ({job.method}, seed {job.seed}). Job {job.id}")


def _print_scores(model: Model) -> None:
    line = f"RMSE {_number(model.rmse)}   MAE {_number(model.mae)}   R² {_number(model.r2, 7)}"
    if model.holdout_rmse is not None:
        line += f"   holdout R² {_number(model.holdout_r2, 7)}"
    if model.reduced_chi_square is not None:
        line += f"   reduced χ² {_number(model.reduced_chi_square)}"
    say(f"{line}   size {model.size}")


def _print_constants(model: Model) -> None:
    if model.constants:
        say()
        say("Constants from left to right, rounded, with standard errors:")
    for constant in model.constants:
        error = constant.standard_error
        doubt = ", which the data do not fix" if error is None else f" ± {error:.2g}"
        say(f"  {constant.name} = {measured(constant.value, error)}{doubt}")


def _print_behaviour(behaviour: Behaviour) -> None:
    say()
    if not behaviour.defined:
        say("It may be undefined between the table's rows.")
    for one in behaviour.inputs:
        line = f"As {one.name} goes from {one.range[0]:.4g} to {one.range[1]:.4g}, it "
        line += _TRENDS[one.trend]
        if one.domain:
            ends = zip(("above", "below"), one.domain, strict=True)
            limits = [f"{side} {end:.4g}" for side, end in ends if end is not None]
            line += f". It is defined {' and '.join(limits) or 'far beyond both ends'}"
        say(f"{line}.")


def _print_front(front: list[Model], job: Job) -> None:
    def row(number: str, scored: Scored, text: str) -> None:
        held = f"  {_number(scored.holdout_rmse):>12}" if job.holdout_rows else ""
        scores = f"{_number(scored.rmse):>10}{held}  {_number(scored.r2, 6):>10}"
        say(f"{number:>4}  {scored.size:>4}  {scores}  {shortened(text, FRONT_WIDTH)}")

    say()
    held = "  holdout RMSE" if job.holdout_rows else ""
    say(f"pick  size  {'RMSE':>10}{held}  {'R²':>10}  formula, rounded for reading")
    for model in front:
        text = f"(typed) {model.rounded}" if model.typed else model.rounded
        row(f"{'*' * model.recommended} {model.position}", model, text)
    if job.baseline:
        row("", job.baseline, "(the linear baseline, on every input)")


def _number(value: float | None, digits: int = 4) -> str:
    return "undefined" if value is None else f"{value:.{digits}g}"
