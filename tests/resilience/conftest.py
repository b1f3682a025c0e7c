from tests.service.conftest import _toy_method, service, worker  # noqa: F401
