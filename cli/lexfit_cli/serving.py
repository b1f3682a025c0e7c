"""`lexfit serve`: the API and the sweeper, with local workers unless there is a broker."""

import signal
import socket
from contextlib import AbstractContextManager, nullcontext, suppress

import uvicorn

from lexfit.errors import InputError
from lexfit_api.app import create_app
from lexfit_api.guard import is_loopback
from lexfit_cli.operating import needing_database
from lexfit_cli.terminal import Failure, say
from lexfit_services.logs import configure_logging
from lexfit_services.scheduling.sweeper import sweeping
from lexfit_services.service import Doorbell, Service
from lexfit_services.settings import Settings
from lexfit_services.storage.schema import open_database
from lexfit_worker.pool import local_pool


@needing_database()
def serve(host: str, port: int, workers: int) -> None:
    settings = Settings.from_environment()
    if not (settings.api_key or is_loopback(host)):
        cause = f"set it to a long random secret before serving on {host!r}, which others can reach"
        raise InputError("LEXFIT_API_KEY", cause)
    configure_logging(settings)
    # Uvicorn raises the signal again once it has stopped, and the workers must be stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    database = open_database(settings)
    with (
        suppress(KeyboardInterrupt),
        _listen(host, port) as listener,
        _doorbell(settings, workers) as doorbell,
        sweeping(service := Service(settings, database, doorbell)),
    ):
        config = uvicorn.Config(create_app(service), log_config=None, timeout_graceful_shutdown=10)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        say(f"Lexfit is serving at {url} (the dashboard; API docs at /docs). Ctrl-C stops it.")
        uvicorn.Server(config).run([listener])
    database.close()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise Failure(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, each response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _doorbell(settings: Settings, workers: int) -> AbstractContextManager[Doorbell]:
    if settings.broker_url is None:
        return local_pool(settings, workers, logs=True)
    from lexfit_worker.broker import CeleryBell, celery_app

    return nullcontext(CeleryBell(celery_app(settings)))
