"""A job can be continued through the API and from the command line."""

import signal

import pytest

from lexfit import InputError
from lexfit.schemas import Job
from tests.cli.test_commands import lexfit
from tests.service.helpers import assert_undisturbed, sql, submit

pytestmark = pytest.mark.parametrize("service", ["sqlite"], indirect=True)


def test_the_client_continues_a_job_to_a_larger_budget_or_to_its_own(service, client, worker):
    short, stopped = submit(service, max_work=8, rounds=5), submit(service, rounds=5)
    client.cancel(stopped)
    worker.drain()
    with pytest.raises(InputError, match="must exceed the 8 spent"):
        client.continue_job(short, max_work=4)

    assert client.continue_job(short, max_work=24).state == "queued"
    assert client._http.post(f"jobs/{stopped}/continue").status_code == 202  # with no body
    worker.drain()

    for job_id, work in (short, 24), (stopped, 40):
        job = client.job(job_id)
        assert job.progress.work == work
        assert_undisturbed(job)


@pytest.mark.parametrize("remote", [False, True])
def test_the_command_continues_a_job(service, client, worker, monkeypatch, remote):
    monkeypatch.setenv("LEXFIT_HOME", str(service.settings.home))
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    job_id = submit(service, max_work=8, rounds=5)
    worker.drain()
    if remote:
        monkeypatch.setattr(type(service.doorbell), "ring", lambda *_: worker.drain())
    where = ["--server", client.url] if remote else []

    result = lexfit("continue", job_id, "--max-work", 24, "--json", *where)

    job = Job.model_validate_json(result.stdout)
    assert (result.exit_code, job.id, job.state, job.progress.work) == (0, job_id, "succeeded", 24)
    assert_undisturbed(job)
    assert lexfit("continue", job_id, *where).exit_code == 2


def test_the_command_starts_an_older_versions_job_again(service, worker, monkeypatch):
    monkeypatch.setenv("LEXFIT_HOME", str(service.settings.home))
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    job_id = submit(service, max_work=8, rounds=5)
    worker.drain()
    sql(service.database, "UPDATE jobs SET version = '0.0.1'")

    job = Job.model_validate_json(lexfit("continue", job_id, "--max-work", 24, "--json").stdout)

    assert (job.state, job.progress.work) == ("succeeded", 24)
    assert "started it again" in job.notes[-1]
    assert_undisturbed(job)
