"""Celery on Redis, as a doorbell. A message says only that a batch is ready."""

import logging
import socket
from math import ceil

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from lexfit.errors import InputError
from lexfit_services.settings import Settings

QUEUE = "lexfit"
TASK = "lexfit.run_batches"
STINT = 300  # seconds for which one task goes on claiming
HUNG = 3600  # seconds beyond that, after which its process is killed

log = logging.getLogger("lexfit.worker")


def celery_app(settings: Settings) -> Celery:
    url = settings.broker_url.get_secret_value() if settings.broker_url else ""
    if not url.startswith(("redis://", "rediss://", "redis+socket://")):
        cause = "a cluster needs it, as redis://HOST:PORT/0. Without one, use lexfit serve alone"
        raise InputError("LEXFIT_BROKER_URL", cause)
    app = Celery("lexfit", set_as_current=False, fixups=[])
    app.conf.update(
        broker_read_url=url,  # Unlike broker_url, these two outrank another program's variables.
        broker_write_url=url,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options=_noticing_silence(settings.lease_seconds),
        task_default_queue=QUEUE,
        task_ignore_result=True,
        accept_content=["json"],
        # Leases repeat lost work. With a late ack, a worker exits if Redis dies under it.
        task_acks_late=False,
        task_time_limit=STINT + HUNG,
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
        worker_proc_alive_timeout=300,  # At the default 4 s, a slow new child is killed in a loop.
    )
    return app


def _noticing_silence(seconds: float) -> dict[str, object]:
    """A worker that was cut off would otherwise wait for ever on a connection that is gone."""
    probe = ceil(seconds / 4)
    wanted = {"TCP_KEEPIDLE": probe, "TCP_KEEPINTVL": probe, "TCP_KEEPCNT": 3}
    wanted["TCP_USER_TIMEOUT"] = round(1000 * seconds)
    known = {
        getattr(socket, name): value for name, value in wanted.items() if hasattr(socket, name)
    }
    return {
        "socket_connect_timeout": 2,
        "socket_timeout": 5,  # A read stops the whole event loop. Redis answers a poll within 1 s.
        "socket_keepalive": True,
        "socket_keepalive_options": known,
    }


class CeleryBell:
    def __init__(self, app: Celery) -> None:
        self._app = app
        # A sender gives up at once. The job is safe in the database, and the sweeper rings again.
        options = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 2}
        self._connections = app.connection_for_write(transport_options=options).Pool(16)

    def ring(self, workers: int) -> None:
        self._top_up(workers)

    def works(self) -> bool:
        return self._top_up(0)

    def _top_up(self, messages: int) -> bool:
        try:
            with self._connections.acquire(block=True, timeout=2) as connection:
                waiting = connection.default_channel.queue_declare(QUEUE).message_count
                producer = self._app.amqp.Producer(connection, auto_declare=False)
                for _ in range(messages - waiting):
                    self._app.send_task(TASK, producer=producer, retry=False, ignore_result=True)
        except (KombuError, RedisError, OSError) as error:
            log.warning("Cannot reach the broker: %s", error)
            return False
        return True
