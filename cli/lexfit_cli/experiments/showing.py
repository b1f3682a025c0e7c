"""An experiment in the terminal: its progress, and then its tables."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from lexfit.experiments.schemas import Cell, Counts, Experiment, Group, Spread, Standing, Summary
from lexfit.wording import printable, shortened
from lexfit_cli.terminal import say

FORMULA_WIDTH = 50

Line = dict[str, str]  # by heading. A column with nothing in it is not shown.
_TEXT = ("data set", "configuration", "commonest formula, rounded")


@contextmanager
def progress_bar() -> Iterator[Callable[[Experiment], None]]:
    """A bar on standard error, if that is a terminal. It leaves nothing behind."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda seen: bar.update(
            task, description=_status(seen), completed=seen.progress.share
        )


def print_summary(summary: Summary) -> None:
    experiment = summary.experiment
    if experiment.progress.succeeded or experiment.progress.failed:
        several = len(summary.configs) > 1
        _print_table([_cell(cell, several) for cell in summary.cells])
        for group in summary.groups:
            _print_group(group)
    for error, runs in summary.errors.items():
        say(f"{runs:,} failed with: {error}")
    say(f"{experiment.name}: {experiment.state}; {_status(experiment)}. Experiment {experiment.id}")


def _status(experiment: Experiment) -> str:
    progress = experiment.progress
    words = [f"{progress.ended:,} of {progress.runs:,} runs ended"]
    words += [f"{n:,} {end}" for end in ("failed", "cancelled") if (n := getattr(progress, end))]
    if progress.seconds_left:
        words.append(f"about {timedelta(seconds=round(progress.seconds_left))} left")
    return ", ".join(words)


def _cell(cell: Cell, several: bool) -> Line:
    judged = cell.succeeded + cell.failed
    line = {"data set": cell.dataset, "configuration": cell.config * several, **_runs(cell)}
    if judged:
        line["recovered"] = "" if cell.recovered is None else str(cell.recovered)
        line["boosted"] = "{}, {}".format(*cell.boosted) if cell.boosted else ""
        line["train R²"] = _median(cell.train_r2)
        line["test R²"] = _median(cell.test_r2)
        line |= _cost(cell)
    if cell.formulas:
        form, runs = shortened(cell.formulas[0].form, FORMULA_WIDTH), cell.formulas[0].runs
        line["commonest formula, rounded"] = f"{runs:>{len(str(cell.runs))}} x  {form}"
    return line


def _print_group(group: Group) -> None:
    which = "All data sets" if group.tag is None else f"Tagged {group.tag}"
    say(f"{which} ({group.datasets}): medians of the medians over seeds")
    several = len(group.standings) > 1
    notes = []
    if test := group.comparison:
        notes.append(
            f"Friedman test on {test.datasets} data sets: p = {test.p_value:.3g}. Mean ranks differ"
            f" at the 5% level if they are {test.critical_difference:.2f} apart (Nemenyi)."
        )
    _print_table([_standing(standing, several) for standing in group.standings], notes)


def _standing(standing: Standing, several: bool) -> Line:
    line = {"configuration": standing.config, **_runs(standing)}
    if standing.succeeded or standing.failed:
        low, high, rank = standing.low, standing.high, standing.mean_rank
        recovered, boosted = standing.recovery_rate, standing.boosting_rates
        line["recovered"] = "" if recovered is None else f"{recovered:.1%}"
        line["boosted"] = "{:.0%}, {:.0%}".format(*boosted) if boosted else ""
        line["R²"] = _number(standing.score)
        line["95% interval"] = "" if high is None else f"{_number(low)} to {_number(high)}"
        line["mean rank"] = f"{rank:.2f}" if rank and several else ""
        line |= _cost(standing)
    return line


def _runs(counts: Counts) -> Line:
    runs = f"{counts.runs}" if counts.ended == counts.runs else f"{counts.ended}/{counts.runs}"
    return {
        "runs": runs,
        "failed": str(counts.failed or ""),
        "cancelled": str(counts.cancelled or ""),
    }


def _cost(of: Cell | Standing) -> Line:
    if of.size is None or of.seconds is None:
        return {}
    return {"size": f"{of.size:g}", "seconds": f"{of.seconds:.2f}"}


def _median(spread: Spread | None) -> str:
    return _number(spread.median) if spread else ""


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.6g}"


def _print_table(lines: Sequence[Line], notes: Sequence[str] = ()) -> None:
    headings = [name for name in max(lines, key=len) if any(line.get(name) for line in lines)]
    rows = [headings, *([printable(line.get(name, "")) for name in headings] for line in lines)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, headings, widths, strict=True)
        say("  ".join(f"{text:{'<' if h in _TEXT else '>'}{w}}" for text, h, w in cells).rstrip())
    for note in notes:
        say(note)
    say()
