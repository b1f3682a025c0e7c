"""The commands and their options. Each imports what it needs, so that `--help` is instant."""

from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

import typer

from lexfit.formats import ExportFormat
from lexfit.search.methods import DEFAULT_METHOD, METHODS
from lexfit_cli.experiments.command import add_experiment_command
from lexfit_cli.options import (
    CORES,
    LOCAL_WORKERS,
    Decimal,
    JobAsJson,
    ModelFile,
    Pick,
    Save,
    Sheet,
    Store,
    Workers,
)
from lexfit_cli.terminal import explaining_errors

app = typer.Typer(
    help="Find the formula behind a table.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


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
    weights: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The rows' weights.")
    ] = None,
    error_bars: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The target's standard deviations.")
    ] = None,
    holdout: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Rows kept from the search. By default 0.2 or none."),
    ] = None,
    formulas: Annotated[
        list[str] | None,
        typer.Option("--formula", metavar="TEXT", help="Fit this too: 'a + b*x**c'. Repeatable."),
    ] = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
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
    workers: Workers = LOCAL_WORKERS,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Run the job on this service.")
    ] = None,
    pick: Pick = None,
    save: Save = None,
    as_json: JobAsJson = False,
) -> None:
    """Find a formula for one column of a table.

    Ctrl-C stops the search and prints the best formula so far.
    """
    with explaining_errors():
        from lexfit.schemas import FileOptions, JobOptions
        from lexfit_cli import fitting, following

        options = JobOptions(
            target=target,
            inputs=inputs,
            exclude=exclude or [],
            weights=weights,
            error_bars=error_bars,
            holdout=holdout,
            formulas=formulas or [],
            method=method,
            seed=seed,
            max_time=max_time,
            max_work=max_work,
            settings=fitting.parse_settings(settings or []),
        )
        reading = FileOptions(decimal=decimal, sheet=sheet)
        wish = following.Wish(pick, save, as_json)
        raise typer.Exit(fitting.fit(file, reading, options, workers, server, wish))


@app.command("continue")
def carry_on(
    job_id: Annotated[UUID, typer.Argument(metavar="ID", help="The job's.")],
    max_time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The new total of search time.")
    ] = None,
    max_work: Annotated[int | None, typer.Option(help="The new total of work.")] = None,
    workers: Workers = LOCAL_WORKERS,
    server: Store = None,
    pick: Pick = None,
    save: Save = None,
    as_json: JobAsJson = False,
) -> None:
    """Carry on with a job from its last round.

    Give a larger budget, or none for a job that was stopped.
    """
    with explaining_errors():
        from lexfit.schemas import Budget
        from lexfit_cli import fitting, following

        budget, wish = (
            Budget(max_work=max_work, max_time=max_time),
            following.Wish(pick, save, as_json),
        )
        raise typer.Exit(fitting.carry_on(job_id, budget, workers, server, wish))


@app.command()
def predict(
    model: ModelFile,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The rows to predict.")],
    interval: Annotated[
        float | None, typer.Option(metavar="P", help="Add prediction intervals, such as 0.95.")
    ] = None,
    pick: Pick = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print what the API returns, and not CSV.")
    ] = False,
) -> None:
    """Predict each row of a table.

    Columns are matched by name.
    """
    with explaining_errors():
        from lexfit.schemas import FileOptions
        from lexfit_cli import using

        reading = FileOptions(decimal=decimal, sheet=sheet)
        using.predict(model, file, reading, pick, interval, as_json=as_json)


@app.command()
def export(
    model: ModelFile,
    to: Annotated[Literal[ExportFormat, "json"], typer.Option(help="The language.")] = "text",
    pick: Pick = None,
) -> None:
    """Print a model's formula in another language."""
    with explaining_errors():
        from lexfit_cli import using

        using.export(model, to, pick)


add_experiment_command(app)


@app.command("list")
def list_stored(
    kind: Annotated[Literal["jobs", "experiments", "datasets"], typer.Argument()] = "jobs",
    server: Store = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="Show at most this many.")] = 50,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print each as the API returns it, one to a line.")
    ] = False,
) -> None:
    """List the stored jobs, experiments or data sets, newest first."""
    with explaining_errors():
        from lexfit_cli import keeping

        keeping.list_stored(kind, server, limit, as_json=as_json)


@app.command()
def delete(
    kind: Annotated[Literal["job", "experiment", "dataset"], typer.Argument()],
    ids: Annotated[list[UUID], typer.Argument(metavar="ID...")],
    server: Store = None,
) -> None:
    """Delete jobs, experiments or data sets, and free their space.

    What is running is stopped first. A data set that is in use is refused.
    """
    with explaining_errors():
        from lexfit_cli import keeping

        raise typer.Exit(keeping.delete(kind, ids, server))


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs LEXFIT_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    workers: Annotated[
        int, typer.Option(min=0, max=1024, help="Local worker processes. A cluster has none.")
    ] = LOCAL_WORKERS,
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
    concurrency: Annotated[int, typer.Option(min=1, max=1024, help="Processes.")] = CORES,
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
