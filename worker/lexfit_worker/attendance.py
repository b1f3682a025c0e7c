"""Which jobs in the embedded store have a `lexfit fit` attending to them.

Each command locks a file named for its job. The system frees the lock however the command ends.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout

from lexfit_services import jobs
from lexfit_services.errors import Conflict, NotFound
from lexfit_services.scheduling.presence import count_alive
from lexfit_services.service import Service


@contextmanager
def attending(service: Service, job_id: UUID) -> Iterator[None]:
    path = _folder(service) / f"{job_id}.job"
    lock = FileLock(path)
    with _turn(service):  # Nobody may find the file before it is locked.
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise Conflict("job_id", "another command is working on it") from None
    try:
        yield
    finally:
        with _turn(service):
            lock.release()
            path.unlink(missing_ok=True)


def cancel_abandoned(service: Service) -> list[UUID]:
    """Cancel the jobs of commands that were killed, unless a live worker will finish them."""
    with service.database.read() as session:
        if count_alive(session):
            return []
    cancelled = []
    with _turn(service):
        for path in _folder(service).glob("*.job"):
            with suppress(Timeout):
                with FileLock(path, blocking=False), suppress(NotFound, ValueError):
                    job = jobs.get_job(service.database, UUID(path.stem))
                    if not job.state.is_final:
                        cancelled.append(jobs.cancel_job(service.database, job.id).id)
                path.unlink(missing_ok=True)
    return cancelled


def _turn(service: Service) -> FileLock:
    return FileLock(_folder(service) / "turn.lock")


def _folder(service: Service) -> Path:
    folder = service.settings.home / "attended"
    folder.mkdir(exist_ok=True)
    return folder
