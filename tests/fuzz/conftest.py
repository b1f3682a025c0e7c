from tests.experiments.conftest import _toy_method, client, service, worker  # noqa: F401
