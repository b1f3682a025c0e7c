"""Queries, views and downloads against plain Python, on runs with awkward values."""

import csv
import io
import math
import random
from collections import Counter
from statistics import median

import polars
import pytest
from sqlalchemy import text, update

from lexfit_services.experiments.rows import Run
from tests.service.helpers import LINE

NAMES = ["=1+1", ' @SUM(A1);"=2"', "-b\n+1"]
SCORES = [0.5, 0.5, 0.9, 0.1, 0.3, 0.99, -5e13, -1.7e308, -math.inf, math.nan]


@pytest.fixture
def experiment(client, service):
    """3 data sets x 6 seeds x 2 configurations."""
    line = client.upload(LINE).id
    datasets = [{"dataset_id": line, "name": name, "tags": [str(len(name) % 2)]} for name in NAMES]
    configs = [{"name": name, "method": "toy"} for name in "ab"]
    design = {"datasets": datasets, "configs": configs, "seeds": [*range(6)], "target": "y"}
    experiment, rng = client.submit_experiment(**design).id, random.Random(1)
    with service.database.begin() as session:
        for number in range(34):
            formula = rng.choice(["-x", "x**2", "x**2", "3*x"])
            values = {"state": "succeeded", "formula": formula, "form": formula}
            values |= {"score": rng.choice(SCORES), "size": rng.randint(1, 4)}
            values = {"state": "failed", "error": "+bad"} if number % 11 == 3 else values
            session.execute(update(Run).where(Run.number == number).values(values))
    return experiment


def test_pages_hold_each_matching_run_once_and_in_order(client, experiment):
    runs = list(client.runs(experiment))
    filters = [
        ({}, lambda run: True),
        ({"config": "b", "max_size": 3}, lambda run: run.config == "b" and (run.size or 9) <= 3),
        ({"tag": "1", "seed": 2}, lambda run: len(run.dataset) % 2 and run.seed == 2),
        ({"dataset": "=1+1", "state": "failed"}, lambda run: run.number == 3),
        ({"min_score": 0.5}, lambda run: (run.score or 0) >= 0.5),
    ]
    for given, meets in filters:
        for sort, sign in ("score", 1), ("score", -1), ("size", 1), ("number", -1):
            values = [(getattr(run, sort), run.number) for run in runs if meets(run)]
            values.sort(key=lambda v: (v[0] is None, sign * (v[0] or 0), sign * v[1]))
            found = client.runs(experiment, sort=sort, descending=sign < 0, limit=5, **given)
            assert [run.number for run in found] == [number for _, number in values] != []


def test_the_summary_the_aggregates_and_the_views_agree(client, service, experiment):
    runs, summary = list(client.runs(experiment)), client.summary(experiment)
    aggregates = client.aggregate(experiment, "dataset", "config", limit=4)
    with service.database.read() as session:
        view = {
            (r.dataset, r.config): r for r in session.execute(text("SELECT * FROM dataset_results"))
        }
        assert session.scalar(text("SELECT runs FROM experiment_progress")) == 36
    medians, forms = {"a": [], "b": []}, []
    for cell, aggregate in zip(summary.cells, aggregates, strict=True):
        key = cell.dataset, cell.config
        ended = [run for run in runs if (run.dataset, run.config) == key and run.state.is_final]
        middle = median(-math.inf if run.score is None else run.score / 2 for run in ended) * 2
        medians[cell.config].append(middle)
        assert cell.score == view[key].median_score == (middle if middle > -math.inf else None)
        failed = sum(run.state == "failed" for run in ended)
        assert cell.failed == aggregate.failed == view[key].failed == failed
        scores = [run.score for run in ended if run.score is not None]
        assert aggregate.mean_score == pytest.approx(sum(s / len(scores) for s in scores))
        counted = Counter(run.form for run in ended if run.form).most_common()
        assert (cell.formulas[0].form, cell.formulas[0].runs) == counted[0]
        assert cell.distinct_formulas == len(counted)
        forms += counted
    assert [(one.form, one.runs) for one in client.formulas(experiment, limit=4)] == forms
    overall = [one.score or -math.inf for one in summary.groups[0].standings]
    assert overall == [median(medians["a"]), median(medians["b"])]
    assert [(group.tag, group.datasets) for group in summary.groups] == [
        (None, 3),
        ("0", 2),
        ("1", 1),
    ]
    assert [one.runs for one in client.aggregate(experiment, "tag")] == [24, 12]


@pytest.mark.parametrize("service", ["sqlite"], indirect=True)
def test_text_stays_text_in_a_spreadsheet_and_whole_in_a_frame(client, experiment, tmp_path):
    client.download_runs(experiment, tmp_path / "runs.csv", sort="score")
    saved = (tmp_path / "runs.csv").read_bytes().decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(saved), quoting=csv.QUOTE_NONNUMERIC)
    frame = client.runs_frame(experiment, sort="score")

    texts = {cell for row in rows for cell in row if isinstance(cell, str)}
    assert {f"'{text}" for text in [*NAMES, "-x", "+bad"]} | {"x**2"} <= texts
    assert not any(text.lstrip().startswith(tuple("=+-@")) for text in texts)
    assert (header, len(rows)) == (frame.columns, 36)
    assert rows[0][header.index("score")] == frame["score"][0] == -1.7e308
    assert polars.read_csv(tmp_path / "runs.csv")["score"].equals(frame["score"])
    assert set(frame["dataset"]) == set(NAMES)
    assert client.runs_frame(experiment, config="none").schema == frame.schema
