"""What pages say, and how much they read, on both databases."""

import html
import json
import re
from importlib.resources import files
from uuid import uuid4

import httpx
import numpy as np
import pytest
from sqlalchemy import delete, insert

from lexfit.schemas import JobOptions
from lexfit.tables import table_of
from lexfit_api.dashboard import wording
from lexfit_api.dashboard.plots.ranks import cliques
from lexfit_services import jobs
from lexfit_services.browsing.activity import read_activity
from lexfit_services.browsing.curves import JOB_POINTS, job_curve
from lexfit_services.browsing.fronts import read_fit, read_front
from lexfit_services.browsing.search import search_jobs
from lexfit_services.previews import PREVIEW_ROWS
from lexfit_services.scheduling.presence import announce
from lexfit_services.storage.rows import Chunk, Metric
from tests.dashboard.visiting import SUM, TAG, on_sqlite
from tests.service.helpers import LINE, submit
from tests.service.servers import ROOT


@pytest.fixture
def http(client):
    with httpx.Client(base_url=client.url, headers={"Accept": "text/html"}, timeout=120) as http:
        yield http


def fit(service, columns, name="table", **options):
    options = JobOptions(**{"target": "y", "method": "toy"} | options)
    return jobs.submit_table(service, name, table_of(columns), options).id


def figures(page):
    """A page's plots. JSON has no NaN, and a browser would refuse one."""
    found = re.findall(r"data-figure='([^']*)'", page.text)
    return [json.loads(one, parse_constant=pytest.fail) for one in found]


def test_every_link_leads_to_a_page_where_names_are_text(service, worker, client, http):
    fit(service, {TAG: LINE["x"], SUM: LINE["y"]}, TAG, target=SUM)
    fit(service, LINE, "a\0\udc80", settings={"fault": "raise"})
    dataset = {"dataset_id": client.upload(LINE).id, "name": TAG, "tags": [TAG]}
    configs = [{"name": TAG, "method": "toy"}]
    client.submit_experiment(name=TAG, datasets=[dataset], target="y", configs=configs, seeds=[0])
    worker.drain()
    fit(service, LINE)

    seen, ahead = set(), {"/"}
    while ahead:
        seen.add(address := ahead.pop())
        page = http.get(address)
        assert (page.status_code, "<img src=x" in page.text) == (200, False), address
        figures(page)
        links = re.findall(r'(?:href|data-source)="(/(?!api/|static/|docs)[^"]*)"', page.text)
        ahead |= {*map(html.unescape, links)} - seen
    kinds = {re.sub(r"/[-0-9a-f]{36}|\?.*", "", address) for address in seen}
    assert {"/jobs/behaviour", "/experiments/summary", "/experiments/runs", "/workers"} <= kinds
    assert sum(bool(re.fullmatch("/jobs/[^/]*", address)) for address in seen) == 4
    for path in ("/jobs", "/datasets", "/experiments"):
        assert "matches" in http.get(path, params={"search": "\0%"}).text


def test_jobs_are_found_by_any_of_their_words_and_runs_stay_out_of_the_list(service, client):
    database, columns = service.database, {"x": LINE["x"], "y": LINE["y"], "Period": LINE["y"]}
    orbit, line = fit(service, columns, "100%_Orbits.csv", target="Period"), submit(service)
    configs = [{"method": "toy"}]
    client.submit_experiment(dataset_ids=[client.upload(LINE).id], target="y", configs=configs)
    jobs.cancel_job(database, line)

    def found(*words, **filters):
        return [job.id for job in search_jobs(database, *words, **filters).items]

    assert found() == found("toy") == [line, orbit]
    assert found("period ORBIT") == found("%") == found(state="queued") == [orbit]
    assert found("period line") == []
    assert found(after=search_jobs(database, limit=1).next) == [orbit]


@on_sqlite
def test_the_target_that_is_offered_is_not_an_error_bar(client, http):
    for last, offered in ("± v", "v"), ("v_err (m/s)", "v"), ("terrain", "terrain"):
        dataset = client.upload({"t": [1, 2, 4], "v": [3, 5, 6], last: [0.1, 0.3, 0.2]})
        page = http.get(f"/datasets/{dataset.id}").text
        assert re.findall(r"""value='"([^"]*)"' required checked""", page) == [offered]


def test_a_large_table_is_plotted_from_its_preview_alone(service, worker):
    x = np.linspace(1, 2, 3 * PREVIEW_ROWS)
    y = np.where(np.arange(len(x)) % 10, 3 * x, np.nan)
    kinds = np.where(x < 1.5, "low", "high").tolist()
    job = fit(service, {"x": x, "kind": kinds, "error": x / 10, "y": y}, error_bars="error")
    worker.drain()
    with service.database.begin() as session:
        session.execute(delete(Chunk))

    front = read_front(service.database, job)
    shown = read_fit(service.database, front)

    at = shown.rows - 1
    assert shown.is_sample and 0.8 * PREVIEW_ROWS < len(at) < PREVIEW_ROWS
    assert np.ptp(at) > 0.9 * len(x)
    assert np.array_equal([shown.observed, shown.error_bars], [y[at], x[at] / 10])
    assert np.array_equal(shown.predicted, front.predictor.formula.predict({"x": x[at]}))
    assert (shown.curve.grid[0], shown.curve.grid[-1]) == (x[1], 2)


def test_a_long_curve_is_thinned_and_keeps_its_ends(service):
    job, point = submit(service), {"stage": "", "seconds": 0.0, "size": 1}
    points = [point | {"job_id": job, "position": i, "work": i, "rmse": 1.0} for i in range(3000)]
    with service.database.begin() as session:
        session.execute(insert(Metric), points)

    works = [point.work for point in job_curve(service.database, job)]

    assert JOB_POINTS / 2 < len(works) <= JOB_POINTS
    assert (works[:3], works[-1]) == ([0, 1, 2], 2999)


def test_activity_counts_what_waits_and_what_was_done(service, worker):
    submit(service), submit(service)
    announce(service, "idle one")
    before = read_activity(service.database)
    worker.drain()
    after = read_activity(service.database)

    assert (before.queued_jobs, sum(before.throughput), after.queued_jobs) == (2, 0, 0)
    assert sum(after.throughput) >= 2
    assert ("idle one", None) in [(one.name, one.job_id) for one in after.workers]


@on_sqlite
@pytest.mark.filterwarnings("ignore:overflow:RuntimeWarning:tests.service.toy")
def test_numbers_at_the_edges_of_a_float_are_plotted(service, worker, http):
    for scale in (1e-300, 1e300, 0.0):
        job = fit(service, {"x": [-1e308, 1.0, 2.0, 1e308], "y": scale * np.arange(1.0, 5.0)})
        worker.drain()
        page = http.get(f"/jobs/{job}")
        assert page.status_code == 200 and len(figures(page)) >= 4


@on_sqlite
def test_a_fault_is_a_page_for_a_person_and_json_for_a_program(http, monkeypatch):
    for path, status in ("/nothing", 404), (f"/jobs/{uuid4()}", 404), (f"/jobs?state={TAG}", 422):
        page, plain = http.get(path), http.get(path, headers={"Accept": "*/*"})
        assert page.status_code == plain.status_code == status
        assert "<h1>" in page.text and TAG not in page.text and "cause" in plain.json()
    assert html.escape(TAG) in http.get(f"/datasets/{TAG}").text
    assert http.get(f"/api/v1/jobs/{uuid4()}").json()["field"] == "job_id"

    monkeypatch.setattr("lexfit_api.dashboard.pages.jobs.search_jobs", None)
    broken = http.get("/jobs")
    assert broken.status_code == 500 and "Something went wrong" in broken.text
    assert "content-security-policy" in broken.headers


def test_the_example_that_ships_is_the_projects_own():
    shipped = files("lexfit_api.dashboard") / "static" / "planets.csv"
    assert shipped.read_bytes() == (ROOT / "examples/planets.csv").read_bytes()


def test_a_bar_joins_each_longest_stretch_of_ranks_within_the_difference():
    assert cliques([1.0, 1.5, 2.2, 3.0, 5.0], 1.6) == [(0, 2), (1, 3)]
    assert cliques([1.0, 2.0, 3.0], 0.9) == []
    assert cliques([2.0, 2.0, 2.0], 0.1) == [(0, 2)]


def test_numbers_are_rounded_for_reading_but_not_into_a_falsehood():
    numbers = [None, -5e13, 12345.6, 6.674e-11, 1.7976931348623157e308]
    assert [*map(wording.number, numbers)] == [
        *("undefined", "−5×10¹³", "12350", "6.674×10⁻¹¹", "1.798×10³⁰⁸")
    ]
    scores = [1.0, 0.5, 0.9999951, 1 - 1e-14]
    assert [*map(wording.score, scores)] == ["1", "0.5000", "0.9999951", "≈ 1"]
    assert [*map(wording.percent, [0, 0.001, 0.999, 1])] == ["0%", "1%", "99%", "100%"]
    assert wording.measured(2.200880, 0.0034) == "2.2009"
