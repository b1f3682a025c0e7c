"""A search's report, as the rows that store it."""

import json
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID, uuid5

from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from lexfit import model_file
from lexfit.evidence.model import Model as Found
from lexfit.search import report as found
from lexfit_services.storage.columns import finite
from lexfit_services.storage.rows import ArchiveMember, Job, Model, Series, Trait

Values = dict[str, Any]


@dataclass(frozen=True)
class ReportRows:
    """Made before the transaction that writes it, as printing formulas takes a while."""

    reason: str
    baseline: Values
    tables: dict[Any, list[Values]]

    @classmethod
    def of(cls, job_id: UUID, report: found.Report) -> Self:
        curves = report.series.items()
        tables: dict[Any, list[Values]] = {
            Model: _numbered([_model(job_id, model) for model in report.front]),
            ArchiveMember: _numbered([_member(member) for member in report.archives]),
            Series: _numbered([{"name": n, "points": [*map(finite, v)]} for n, v in curves]),
            Trait: [_trait(name, value) for name, value in report.traits.items()],
        }
        return cls(report.reason, model_file.scored(report.baseline).model_dump(), tables)

    def replace(self, session: Session, job: Job) -> None:
        """Take the place of the job's last report."""
        for table, rows in self.tables.items():
            if job.reason is not None:
                session.execute(delete(table).where(table.job_id == job.id))
            if rows:
                session.execute(insert(table.__table__), [row | {"job_id": job.id} for row in rows])
        job.reason, job.baseline = self.reason, self.baseline


def _numbered(rows: list[Values]) -> list[Values]:
    return [row | {"position": position} for position, row in enumerate(rows)]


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
