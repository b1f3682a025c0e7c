"""A search's report, as the rows that store it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from uuid import UUID, uuid5

from sqlalchemy import Connection, bindparam, delete

from lexfit import model_file
from lexfit.evidence.model import Model as Found
from lexfit.schemas import finite
from lexfit.search import report as found
from lexfit_services.storage.bulk import Values
from lexfit_services.storage.rows import ArchiveMember, Model, Row, Series, Trait

_REMOVALS = [
    delete(table).where(table.job_id == bindparam("job"))
    for table in (Model, ArchiveMember, Series, Trait)
]


@dataclass(frozen=True)
class ReportRows:
    """Made before the transaction that writes it, as printing formulas takes a while."""

    job: Values  # what it changes in its job's row
    tables: dict[type[Row], list[Values]]

    @classmethod
    def of(cls, job_id: UUID, report: found.Report) -> Self:
        def numbered(rows: Iterable[Values]) -> list[Values]:
            return [row | {"job_id": job_id, "position": at} for at, row in enumerate(rows)]

        curves, traits = report.series.items(), report.traits.items()
        tables: dict[type[Row], list[Values]] = {
            Model: numbered(_model(job_id, model) for model in report.front),
            ArchiveMember: numbered(map(_member, report.archives)),
            Series: numbered({"name": n, "points": [*map(finite, v)]} for n, v in curves),
            Trait: [_trait(name, value) | {"job_id": job_id} for name, value in traits],
        }
        baseline = model_file.scored(report.baseline).model_dump()
        return cls({"reason": report.reason, "baseline": baseline}, tables)

    @staticmethod
    def remove(connection: Connection, job_id: UUID) -> None:
        """Make way for a job's next report."""
        for removal in _REMOVALS:
            connection.execute(removal, {"job": job_id})


def _model(job_id: UUID, model: Found) -> Values:
    values = model_file.saved(model).model_dump()
    # The id stays the same from report to report.
    return values | {"id": uuid5(job_id, json.dumps(values["tokens"]))}


def _member(member: found.ArchiveMember) -> Values:
    formula, size = str(member.formula), member.formula.size
    return {"archive": member.archive, "formula": formula, "size": size, "rmse": member.rmse}


def _trait(name: str, value: str | float) -> Values:
    text, number = (value, None) if isinstance(value, str) else (None, value)
    return {"name": name, "text": text, "number": number}
