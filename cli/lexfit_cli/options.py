"""The options that several commands take."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
LOCAL_WORKERS = min(CORES, 8)

Decimal = Annotated[
    Literal[".", ","] | None, typer.Option(help="The decimal mark, if the file leaves it open.")
]
Sheet = Annotated[
    str | None, typer.Option(metavar="NAME", help="The sheet to read, of a workbook.")
]
Workers = Annotated[
    int, typer.Option(min=1, max=1024, help="Processes, unless a server does the work.")
]
Save = Annotated[Path | None, typer.Option(metavar="MODEL.json", help="Write the model file.")]
JobAsJson = Annotated[bool, typer.Option("--json", help="Print the job as the API returns it.")]
Store = Annotated[
    str | None, typer.Option(metavar="URL", help="Use this service, not the embedded store.")
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL.json", help="What fit --save wrote.")]
Pick = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Use this formula of the front instead.")
]
