import pytest

from lexfit import Client
from tests.service.conftest import _toy_method, service, worker  # noqa: F401
from tests.service.helpers import serving


@pytest.fixture
def client(service):  # noqa: F811
    with serving(service) as url, Client(url) as client:
        yield client
