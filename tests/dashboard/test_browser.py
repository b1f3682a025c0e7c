"""The dashboard as people use it, in Chromium. A console error or foreign request fails a test."""

import csv
import io
import math
import re
from dataclasses import replace
from xml.etree import ElementTree

from playwright.sync_api import expect
from sqlalchemy import update

from lexfit import Predictor
from lexfit_services.experiments.rows import Run
from lexfit_services.settings import Settings
from lexfit_services.storage.rows import Metric, Model
from tests.dashboard.visiting import SUM, TAG, on_sqlite, visiting
from tests.service.helpers import serving, submit

pytestmark = on_sqlite

FIT_PLOTS = "front-plot", "fitted-curve", "predicted-against-observed", "residuals", "convergence"
LINK = "<a href='//example.org'>%{x}</a>"  # Plotly would make a link of it, and fill it in.


def texts_of(svg):
    root = ElementTree.fromstring(svg)
    assert not [one for one in root.iter() if one.tag.endswith(("}img", "}a", "}script"))]
    return ["".join(one.itertext()) for one in root.findall(".//{*}text")]


def test_a_scientist_uploads_a_table_watches_the_job_and_exports_another_formula(
    visit, client, worker
):
    page = visit.page
    rows = "".join(f"{x / 4},{x % 20 or 'oops'},{3 * (x / 4) ** 2 + x / 4}\n" for x in range(1, 21))
    visit.upload(f"{TAG}.csv", f"{TAG},spoilt,{SUM}\n{rows}")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{TAG}.csv")
    expect(page.get_by_role("radio", name=SUM)).to_be_checked()
    expect(page.get_by_role("row", name="spoilt")).to_contain_text("The column will be left out")
    page.wait_for_load_state()
    page.get_by_text("Inputs, error bars, method and budget").click()
    expect(page.get_by_role("checkbox")).to_have_count(1)
    page.get_by_label("Method").select_option("mgp")
    page.get_by_label("Seed").fill("3")
    visit.button("Find the formula").click()
    visit.reaches("Queued")
    worker.drain()
    visit.reaches("Succeeded")
    visit.drawn(*FIT_PLOTS, "workspace-composition")

    (job,) = client.jobs()
    assert (job.target, job.inputs, job.method, job.seed) == (SUM, [TAG], "mgp", 3)
    typeset = page.locator(".formula math").text_content().replace("\xa0", " ")
    assert typeset.startswith(f"“{SUM}”") and f"“{TAG}”" in typeset
    expect(page.locator("#result")).to_contain_text(job.reason)
    expect(page.locator("#archives tbody tr")).to_have_count(len(client.archives(job.id)))
    expect(page.locator("#behaviour")).to_contain_text(f"As {TAG} goes from 0.25 to 5")
    expect(page.locator("#fitted-curve .xtitle")).to_have_text(TAG)
    assert {TAG, SUM} <= set(texts_of(visit.saved("fitted-curve")))

    front = client.models(job.id)
    assert not front[0].recommended
    page.locator("#front-plot .trace .point").first.click(force=True)
    expect(page.locator("#result h2")).to_have_text("Your pick")
    expect(page).to_have_url(re.compile(f"model={front[0].id}"))
    page.locator(".front [aria-current]").press("ArrowDown")
    expect(page.locator(f"#model-{front[1].id} [aria-current]")).to_be_focused()

    visit.link("Python").click()
    source = client.export(front[1].id, "python")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    expect(page.locator("#source")).to_contain_text("def predict")
    visit.button("Copy").click()
    expect(page.locator("#toast")).to_have_text("Copied.")
    assert page.evaluate("() => navigator.clipboard.readText()") == source
    assert visit.download(visit.button("Download")) == source
    predictor = Predictor.from_json(visit.download(visit.link("Model file")))
    assert (predictor.target, str(predictor.formula)) == (SUM, front[1].formula)
    assert page.locator("main img").count() == 0

    before = page.locator("#residuals .point").first.get_attribute("style")
    visit.button("Switch between light and dark").click()
    expect(page.locator("#residuals .point").first).not_to_have_attribute("style", before)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#residuals .main-svg").first).to_have_attribute("width", "332")
    assert visit.fits_the_window()


def test_a_researcher_reads_an_experiment_and_retries_what_failed(visit, client, service, worker):
    page = visit.page
    table = client.upload({"x": [*range(1, 21)], "y": [3 * x + x % 3 for x in range(1, 21)]}).id
    datasets = [
        {"dataset_id": table, "name": name, "tags": tags, "truth": "3*x"}
        for name, tags in ((TAG, [TAG]), (SUM, [TAG, SUM]), ("plain", []))
    ]
    settings = {TAG: {}, SUM: {"rounds": 1}, LINK: {"fault": "raise"}}
    configs = [{"name": name, "method": "toy", "settings": one} for name, one in settings.items()]
    client.submit_experiment(name=TAG, datasets=datasets, target="y", configs=configs, seeds=[0, 1])
    visit.open("/experiments")
    visit.follow(TAG)
    expect(page.locator("#summary")).to_contain_text("No results")
    worker.drain()
    with service.database.begin() as session:
        session.execute(update(Run).where(Run.config == 1).values(score=-5e13, test_rmse=math.inf))
        session.execute(update(Run).where(Run.number == 0).values(score=math.nan))
        session.execute(update(Metric).where(Metric.position == 0).values(rmse=math.inf))
    page.reload()
    visit.drawn("error-bars", "accuracy-against-size", "critical-difference", "convergence")

    expect(page.locator("#standings tbody th")).to_have_text([TAG, SUM, LINK])
    expect(page.locator("#standings")).to_contain_text("−5×10¹³")
    expect(page.locator("#errors")).to_contain_text("6 runs: ArithmeticError")
    expect(page.locator("#cells tbody th")).to_have_text([TAG, SUM, "plain"])
    expect(page.locator("#accuracy-against-size .legendtext")).to_have_text([TAG, SUM])
    assert {TAG, SUM, LINK, "−5×10¹³"} <= set(texts_of(visit.saved("error-bars")))
    assert {f"{TAG} (1.50)", "CD = 1.91"} <= set(texts_of(visit.saved("critical-difference")))
    assert page.locator("main img, svg a").count() == 0
    runs = list(csv.DictReader(io.StringIO(visit.download(visit.link("Download CSV")))))
    assert {run["dataset"] for run in runs} == {TAG, f"'{SUM}", "plain"}

    page.locator("#groups a", has_text=TAG).click()
    expect(page.locator("#cells tbody th")).to_have_text([TAG, SUM])
    page.get_by_label("Data set", exact=True).select_option(SUM)
    expect(page).to_have_url(re.compile("tag=%3Cimg.*dataset=%3D1%2B1"))
    page.set_viewport_size({"width": 390, "height": 800})
    assert visit.fits_the_window()

    visit.button("Retry 6 failed runs").click()
    visit.reaches("Running")
    visit.button("Cancel the rest").click()
    visit.reaches("Cancelled")
    visit.follow("Browse the runs")
    page.get_by_label("State").select_option("cancelled")
    expect(page.locator("tbody tr")).to_have_count(6)


def test_a_live_page_outlasts_an_outage_and_the_loss_of_its_formula(visit, client, service, worker):
    page, job = visit.page, submit(service, max_work=8, rounds=4)
    worker.drain()
    early = client.job(job).best
    visit.open(f"/jobs/{job}?model={early.id}")
    page.get_by_text("Every setting").click()
    visit.button("Search further").click()
    visit.button("Continue").click()
    visit.reaches("Queued")
    visit.button("Stop the search").click()
    visit.reaches("Cancelled")
    visit.button("Resume").click()
    visit.reaches("Queued")

    page.route("**/jobs/*", lambda route: route.abort())
    expect(page.locator("#toast")).to_contain_text("cannot be reached")
    worker.drain()
    with service.database.begin() as session:
        scores = {"rmse": math.inf, "mae": math.nan, "r2": -5e13}
        session.execute(update(Model).where(Model.recommended).values(scores))
    page.unroute("**/jobs/*")
    visit.reaches("Succeeded")
    visit.forgive("ERR_FAILED")

    assert client.job(job).best.id != early.id
    expect(page.locator("#dropped")).to_contain_text("no longer on the front")
    expect(page.locator("#result .figures")).to_contain_text(re.compile("−5×10¹³.*undefined", re.S))
    expect(page.locator("#record details")).to_have_attribute("open", "")
    visit.drawn(*FIT_PLOTS)

    visit.button("Delete").click()
    visit.button("Delete the job").click()
    expect(page.locator("main")).to_contain_text("No jobs yet")


def test_a_first_visit_offers_an_example_and_explains_what_it_refuses(visit, client):
    page = visit.page
    visit.upload("empty.csv", "")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    visit.button("Try the example").press("Enter")
    expect(page.get_by_role("radio", name="period")).to_be_checked()
    page.wait_for_load_state()
    page.get_by_text("Inputs, error bars, method and budget").click()
    page.get_by_label("A formula of your own").fill("distance^2")
    visit.button("Find the formula").click()
    expect(page.get_by_role("alert")).to_contain_text("write a power as x**2")
    visit.forgive("422")
    assert not list(client.jobs())
    page.get_by_label("A formula of your own").fill("k*distance**2")
    page.get_by_role("checkbox", name="distance").check()
    page.get_by_label("Time limit").fill("2.5")
    page.keyboard.press("Enter")
    visit.reaches("Queued")
    (job,) = client.jobs()
    assert (job.formulas, job.max_time) == (["k*distance**2"], 2.5)
    assert not [note for note in job.notes if "planet" in note]  # Only the ticked one was tried.

    visit.open("/")
    drop = """() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["a;b\\n1,5;2\\n2,5;3\\n"], "dropped.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop)
    expect(page.locator("#new-job")).to_contain_text("1.5 to 2.5")
    visit.follow("Data sets")
    page.get_by_role("searchbox").press_sequentially("PLAN")
    expect(page.locator("tbody th")).to_have_text(["planets.csv"])
    expect(page.get_by_role("searchbox")).to_be_focused()
    expect(page).to_have_url(re.compile(r"\?search=PLAN$"))


def test_a_shared_link_opens_after_signing_in_and_not_after_signing_out(browser, service):
    key, job = "open sésame", submit(service)
    guarded = replace(service, settings=Settings(api_key=key))
    with serving(guarded) as url, visiting(browser, url) as visit:
        page = visit.page
        visit.open(f"/jobs/{job}?export=c")
        page.get_by_label("API key").fill("a guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That is not the key.")
        visit.forgive("403")
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page).to_have_url(f"{url}/jobs/{job}?export=c")
        visit.button("Stop the search").click()
        visit.reaches("Cancelled")
        assert page.evaluate("() => document.cookie") == ""

        visit.open("/docs")
        expect(page.get_by_text("/api/v1/jobs", exact=True).first).to_be_visible()
        visit.open("/workers")
        page.context.clear_cookies()  # as when the session expires under a live page
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        visit.button("Sign out").click()
        visit.open("/jobs")
        expect(page.get_by_role("heading")).to_have_text("Sign in")

    assert not [address for address in visit.addresses if "same" in address]
