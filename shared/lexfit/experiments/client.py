"""The calls of `Client` that concern experiments."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexfit.connection import Connection, Id
from lexfit.experiments.schemas import Aggregate, Experiment, Facet, Recurrence, Run, Summary
from lexfit.schemas import Page

if TYPE_CHECKING:
    import polars

_PAGE = 1000


class ExperimentCalls(Connection):
    """Filters are those of `schemas.RunFilter`. A query may also `sort`, `descending` or not."""

    def submit_experiment(self, *, idempotency_key: str | None = None, **design: Any) -> Experiment:
        """Queue an experiment. The keywords are those of `design.ExperimentRequest`."""
        return self._make(Experiment, "experiments", key=idempotency_key, body=design)

    def experiment(self, experiment_id: Id) -> Experiment:
        return self._call(Experiment, "GET", "experiments", experiment_id)

    def experiments(self, search: str = "") -> Iterator[Experiment]:
        """Newest first: those whose names contain this text."""
        return self._pages(Page[Experiment], "experiments", search=search)

    def watch_experiment(self, experiment_id: Id) -> Generator[Experiment]:
        """The experiment as it goes, until every run has ended."""
        return self._watch(Experiment, "experiments", experiment_id)

    def wait_experiment(self, experiment_id: Id, timeout: float = inf) -> Experiment:
        watched = self._watch(Experiment, "experiments", experiment_id, timeout=timeout)
        return deque(watched, maxlen=1).pop()

    def delete_experiment(self, experiment_id: Id) -> None:
        """Stop an experiment and delete it, with its runs and their jobs. Its data sets stay."""
        self._send("DELETE", "experiments", experiment_id)

    def cancel_experiment(self, experiment_id: Id) -> Experiment:
        """Stop the runs that have not ended. The others keep their results."""
        return self._call(Experiment, "POST", "experiments", experiment_id, "cancel")

    def retry_experiment(self, experiment_id: Id) -> Experiment:
        """Queue the failed runs again, and no others."""
        return self._call(Experiment, "POST", "experiments", experiment_id, "retry")

    def summary(self, experiment_id: Id) -> Summary:
        return self._call(Summary, "GET", "experiments", experiment_id, "summary")

    def run(self, experiment_id: Id, number: int) -> Run:
        return self._call(Run, "GET", "experiments", experiment_id, "runs", str(number))

    def replay(
        self, experiment_id: Id, number: int, *, idempotency_key: str | None = None
    ) -> Experiment:
        """Queue a run again from its record, as an experiment of one run."""
        path = "experiments", experiment_id, "runs", str(number), "replay"
        return self._make(Experiment, *path, key=idempotency_key)

    def runs(self, experiment_id: Id, **query: Any) -> Iterator[Run]:
        """Fetched as they are needed."""
        return self._pages(Page[Run], "experiments", experiment_id, "runs", **_paged(query))

    def runs_frame(self, experiment_id: Id, **query: Any) -> polars.DataFrame:
        """A row for each run, with its settings as JSON text. `.to_pandas()` converts it."""
        from lexfit.experiments.flat import frame_of

        return frame_of(self.runs(experiment_id, **query))

    def download_runs(self, experiment_id: Id, path: str | Path, **query: Any) -> None:
        """Save the same table as CSV that is safe to open in a spreadsheet."""
        given = {name: value for name, value in query.items() if value is not None}
        response = self._send("GET", "experiments", experiment_id, "runs.csv", params=given)
        Path(path).write_bytes(response.content)

    def aggregate(self, experiment_id: Id, *by: Facet, **filters: Any) -> list[Aggregate]:
        """Counts and figures for each combination of these facets, worked out by the database."""
        query = _paged(filters) | ({"by": ",".join(by)} if by else {})
        path = "experiments", experiment_id, "aggregates"
        return list(self._pages(Page[Aggregate], *path, **query))

    def formulas(self, experiment_id: Id, **filters: Any) -> Iterator[Recurrence]:
        """Each distinct formula of each data set and configuration, the commonest first."""
        path = "experiments", experiment_id, "formulas"
        return self._pages(Page[Recurrence], *path, **_paged(filters))


def _paged(query: dict[str, Any]) -> dict[str, Any]:
    return {"limit": _PAGE} | query
