"""A client for a running Lexfit service."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from math import inf
from pathlib import Path
from typing import Any

from lexfit import schemas
from lexfit.connection import Id
from lexfit.errors import InputError
from lexfit.experiments.client import ExperimentCalls

MOST_IN_JSON = 100_000  # values. A larger table is uploaded as Parquet.


class Client(ExperimentCalls):
    """Each method is one call of the REST API. Bad input raises `InputError`.

    The key is `LEXFIT_API_KEY` unless one is given. A call is tried again for `patience` seconds
    while the service is unavailable. Give an `idempotency_key` of your own to a call that must
    take effect once even if your program is run again.
    """

    def upload(
        self,
        table: str | Path | Mapping[str, Sequence[Any]],
        name: str | None = None,
        *,
        idempotency_key: str | None = None,
        **options: str,
    ) -> schemas.Dataset:
        """Store a data frame, a mapping of columns, or a file with its `schemas.FileOptions`."""

        def send(**request: Any) -> schemas.Dataset:
            return self._make(schemas.Dataset, "datasets", key=idempotency_key, **request)

        if isinstance(table, str | Path):
            with Path(table).open("rb") as file:
                content = file if file.seekable() else file.read()  # A pipe cannot be sent twice.
                return send(files={"file": (name or Path(table).name, content)}, data=options)
        if sum(len(column) for column in _by_name(table).values()) <= MOST_IN_JSON:
            return send(body={"name": name or "table", "columns": _plain(table), **options})
        from lexfit.tables.frames import parquet_of  # It loads Polars, which small tables spare.

        return send(files={"file": (name or "table", parquet_of(table))}, data=options)

    def dataset(self, dataset_id: Id) -> schemas.Dataset:
        return self._call(schemas.Dataset, "GET", "datasets", dataset_id)

    def datasets(self) -> Iterator[schemas.Dataset]:
        """Newest first, fetched as they are needed."""
        return self._pages(schemas.Page[schemas.Dataset], "datasets")

    def delete_dataset(self, dataset_id: Id) -> None:
        """It is refused while a job or an experiment uses the data set."""
        self._send("DELETE", "datasets", dataset_id)

    def submit(
        self, dataset_id: Id, target: str, *, idempotency_key: str | None = None, **options: Any
    ) -> schemas.Job:
        """Queue a job. The options are those of `schemas.JobOptions`."""
        body = {"dataset_id": str(dataset_id), "target": target, **options}
        return self._make(schemas.Job, "jobs", key=idempotency_key, body=body)

    def job(self, job_id: Id) -> schemas.Job:
        return self._call(schemas.Job, "GET", "jobs", job_id)

    def jobs(self, **filters: Id | bool) -> Iterator[schemas.Job]:
        """Newest first, fetched as needed. Filter by `state`, `dataset_id` or `standalone`."""
        return self._pages(schemas.Page[schemas.Job], "jobs", **filters)

    def watch(self, job_id: Id) -> Iterator[schemas.Job]:
        """The job as it goes, until it has ended."""
        return self._watch(schemas.Job, "jobs", job_id)

    def wait(self, job_id: Id, timeout: float = inf) -> schemas.Job:
        """The job once it has succeeded, failed or been cancelled."""
        return deque(self._watch(schemas.Job, "jobs", job_id, timeout=timeout), maxlen=1).pop()

    def cancel(self, job_id: Id) -> schemas.Job:
        """Stop a job. It keeps its models."""
        return self._call(schemas.Job, "POST", "jobs", job_id, "cancel")

    def continue_job(
        self, job_id: Id, *, max_work: int | None = None, max_time: float | None = None
    ) -> schemas.Job:
        """Carry on with a job that has ended, up to a new total budget or else to its own."""
        budget = {"max_work": max_work, "max_time": max_time}
        return self._call(schemas.Job, "POST", "jobs", job_id, "continue", body=budget)

    def delete_job(self, job_id: Id) -> None:
        """Delete a job and its models, stopping it if it runs."""
        self._send("DELETE", "jobs", job_id)

    def models(self, job_id: Id) -> list[schemas.Model]:
        """The front, smallest first."""
        return list(self._pages(schemas.Page[schemas.Model], "jobs", job_id, "models"))

    def archives(self, job_id: Id) -> list[schemas.ArchiveMember]:
        return list(self._pages(schemas.Page[schemas.ArchiveMember], "jobs", job_id, "archives"))

    def metrics(self, job_id: Id) -> list[schemas.Metric]:
        """The convergence curve."""
        return list(self._pages(schemas.Page[schemas.Metric], "jobs", job_id, "metrics"))

    def series(self, job_id: Id) -> dict[str, list[float | None]]:
        """The method's own curves, by name."""
        curves = self._pages(schemas.Page[schemas.Series], "jobs", job_id, "series")
        return {curve.name: curve.points for curve in curves}

    def model(self, model_id: Id) -> schemas.Model:
        return self._call(schemas.Model, "GET", "models", model_id)

    def behaviour(self, model_id: Id) -> schemas.Behaviour:
        """Where a model is defined, and whether it rises or falls with each input."""
        return self._call(schemas.Behaviour, "GET", "models", model_id, "behaviour")

    def export(self, model_id: Id, to: str = "json") -> str:
        """A model in one of `lexfit.formats.EXPORT_FORMATS`, or as a model file."""
        return self._send("GET", "models", model_id, "export", params={"to": to}).text

    def predict(
        self, model_id: Id, rows: Id | Mapping[str, Sequence[Any]], interval: float | None = None
    ) -> schemas.Prediction:
        """Predict a data frame or mapping of columns, or the stored data set with this id."""
        given = {"dataset_id": str(rows)} if isinstance(rows, Id) else {"columns": _plain(rows)}
        body = {**given, "interval": interval}
        return self._call(schemas.Prediction, "POST", "models", model_id, "predict", body=body)


def _by_name(table: Any) -> dict[str, Any]:
    """The columns of a data frame, or of a mapping of lists or arrays."""
    names = list(getattr(table, "columns", table))
    if len(set(map(str, names))) < len(names):
        raise InputError("columns", "two of them have the same name")
    return {str(name): table[name] for name in names}


def _plain(table: Any) -> dict[str, list[Any]]:
    return {name: list(column) for name, column in _by_name(table).items()}
