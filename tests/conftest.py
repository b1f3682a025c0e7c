"""What all tests share: a clean environment, and throwaway PostgreSQL and Redis servers."""

import os
import secrets

import pytest

from tests.service.servers import Postgres, Redis


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test may reach the developer's own store or cluster."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("LEXFIT_")]:
            patch.delenv(name)
        patch.setenv("LEXFIT_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def database_url(postgres):
    """An empty PostgreSQL database."""
    return postgres.create_database(f"test_{secrets.token_hex(6)}")


@pytest.fixture
def redis():
    with Redis() as server:
        yield server
