"""The command's options. It imports the rest when it runs, so that `--help` is instant."""

from pathlib import Path
from typing import Annotated

import typer

from lexfit_cli.options import LOCAL_WORKERS, Workers
from lexfit_cli.terminal import explaining_errors


def add_experiment_command(app: typer.Typer) -> None:
    @app.command()
    def experiment(
        source: Annotated[
            str,
            typer.Argument(
                metavar="FILE|SUITE|ID",
                help="A TOML file, a built-in suite (nguyen, nguyen-solvable), or the id of an "
                "earlier experiment.",
            ),
        ],
        server: Annotated[
            str | None, typer.Option(metavar="URL", help="Run it on this service.")
        ] = None,
        workers: Workers = LOCAL_WORKERS,
        csv: Annotated[
            Path | None, typer.Option(metavar="FILE", help="Save a row for each run here.")
        ] = None,
        as_json: Annotated[
            bool, typer.Option("--json", help="Print the summary as the API returns it.")
        ] = False,
        wait: Annotated[bool, typer.Option(help="Whether to wait for every run to end.")] = True,
        retry: Annotated[
            bool, typer.Option("--retry", help="With an id: queue its failed runs again.")
        ] = False,
        cancel: Annotated[
            bool, typer.Option("--cancel", help="With an id: stop the runs that have not ended.")
        ] = False,
        replay: Annotated[
            int | None, typer.Option(min=0, metavar="RUN", help="With an id: repeat this run.")
        ] = None,
    ) -> None:
        """Run data sets x configurations x seeds, and summarise them.

        Ctrl-C loses nothing: the same command with the experiment's id carries on.
        """
        with explaining_errors():
            from lexfit_cli.experiments.running import Options, run

            options = Options(server, workers, csv, as_json, wait, retry, cancel, replay)
            raise typer.Exit(run(source, options))
