"""The commands and their options. Each imports what it needs, so that `--help` is instant."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from lexfit.search.methods import DEFAULT_METHOD, METHODS
from lexfit_cli.terminal import explaining_errors

app = typer.Typer(
    help="Find the formula behind a table.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_LOCAL_WORKERS = min(_CORES, 8)


@app.command()
def fit(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The table.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="COLUMN", help="Use only these columns. Repeatable."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Leave this out. Repeatable.")
    ] = None,
    decimal: Annotated[
        Literal[".", ","] | None, typer.Option(help="The decimal mark, if the file leaves it open.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet to read, of a workbook.")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="|".join(METHODS), help="The search.")
    ] = DEFAULT_METHOD,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting of the method. Repeatable."),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same formula.")] = 0,
    max_time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Search for this long.")
    ] = None,
    max_work: Annotated[
        int | None, typer.Option(help="Search for this much work. It replays an earlier job.")
    ] = None,
    workers: Annotated[
        int, typer.Option(min=1, max=1024, help="Threads, unless a server does the work.")
    ] = _LOCAL_WORKERS,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Run the job on this service.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the job as the API returns it.")
    ] = False,
) -> None:
    """Find a formula for one column of a table.

    Ctrl-C stops the search and prints the best formula so far.
    """
    with explaining_errors():
        from lexfit.schemas import FileOptions, JobOptions
        from lexfit_cli import fitting

        options = JobOptions(
            target=target,
            inputs=inputs,
            exclude=exclude or [],
            method=method,
            seed=seed,
            max_time=max_time,
            max_work=max_work,
            settings=fitting.parse_settings(settings or []),
        )
        reading = FileOptions(decimal=decimal, sheet=sheet)
        raise typer.Exit(fitting.fit(file, reading, options, workers, server, as_json=as_json))


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs LEXFIT_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    workers: Annotated[
        int, typer.Option(min=0, max=1024, help="Local worker processes. A cluster has none.")
    ] = _LOCAL_WORKERS,
) -> None:
    """Run the service.

    It uses SQLite and local workers. With LEXFIT_DATABASE_URL and LEXFIT_BROKER_URL it is the
    API of a cluster.
    """
    with explaining_errors():
        from lexfit_cli import serving

        serving.serve(host, port, workers)


@app.command()
def worker(
    concurrency: Annotated[int, typer.Option(min=1, max=1024, help="Processes.")] = _CORES,
    check: Annotated[
        bool, typer.Option("--check", help="Only check that this host has a live worker.")
    ] = False,
) -> None:
    """Add a worker to a cluster.

    It needs LEXFIT_DATABASE_URL and LEXFIT_BROKER_URL.
    """
    with explaining_errors():
        from lexfit_cli import operating

        if check:
            raise typer.Exit(operating.check_worker())
        operating.work(concurrency)


@app.command()
def migrate() -> None:
    """Create the database's tables, or bring them up to date."""
    with explaining_errors():
        from lexfit_cli import operating

        operating.migrate()
