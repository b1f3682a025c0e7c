"""Templates. They escape every value, so users' text stays text."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lexfit.formula.formula import Formula
from lexfit.schemas import JobState
from lexfit.wording import counted
from lexfit_api.dashboard import wording
from lexfit_api.dashboard.files import PLOTLY, plotly_style_ids

ROWS = 50  # of a list


def _typeset(formula: Formula, target: str | None = None) -> Markup:
    return Markup(formula.mathml(target=target))  # It escapes the names itself.


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {
    "plotly": PLOTLY,
    "plotly_style_ids": plotly_style_ids,
    "states": list(JobState),
}
_TEMPLATES.filters |= {
    "ago": wording.ago,
    "counted": counted,
    "duration": wording.duration,
    "measured": wording.measured,
    "method_name": wording.method_name,
    "number": wording.number,
    "percent": wording.percent,
    "score": wording.score,
    "thousands": "{:,}".format,
    "typeset": _typeset,
    "words": wording.words,
}


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    has_key = request.app.state.key is not None
    here = partial(_changed, dict(request.query_params))
    text = _TEMPLATES.get_template(template).render(values, here=here, has_key=has_key)
    return HTMLResponse(text.encode(errors="backslashreplace"), status)


def _changed(query: dict[str, str], **changes: object) -> str:
    """The page's query with some values changed, or removed by None."""
    kept = {name: value for name, value in (query | changes).items() if value not in (None, "")}
    return f"?{urlencode(kept)}"
