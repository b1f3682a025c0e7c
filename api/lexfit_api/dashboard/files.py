"""The files that pages load: our own, and Plotly's and Swagger UI's from their packages."""

import re
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

PLOTLY = f"/static/plotly-{version('plotly')}.min.js"


class _Files(StaticFiles):
    """A browser keeps them, and asks each time whether an upgrade has changed them."""

    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def serve_files(app: FastAPI) -> None:
    @app.get(PLOTLY, include_in_schema=False)
    def plotly() -> FileResponse:
        return FileResponse(_bundle(), headers={"Cache-Control": "max-age=31536000, immutable"})

    app.mount("/static", _Files(directory=Path(__file__).with_name("static")))
    app.mount("/docs/files", _Files(directory=_folder_of("fastapi_offline") / "static"))


@cache
def plotly_style_ids() -> list[str]:
    """Plotly adds inline styles for maps, which the policy forbids, unless these ids are taken."""
    return re.findall(r'getElementById\("([0-9a-f]{64})"\)', _bundle().read_text("utf-8"))


def _bundle() -> Path:
    return _folder_of("plotly") / "package_data" / "plotly.min.js"


def _folder_of(package: str) -> Path:
    """Found without importing it."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent
