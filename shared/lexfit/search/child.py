"""A process that runs batches of one search, and ends when its parent does.

`multiprocessing` would refuse a daemonic parent and run an unguarded script again, so the process
is started here. It is sent nothing but `wire` bytes, each message after its length.
"""

import gc
import os
import signal
import struct
import subprocess
import sys
import threading
import time
import warnings
from contextlib import suppress
from typing import IO

from lexfit.data import Data
from lexfit.search import wire
from lexfit.search.rounds import Search, one_blas_thread
from lexfit.search.spec import Spec

FORKS = sys.platform == "linux"  # Elsewhere a fork is missing, or breaks the system's libraries.

_LENGTH = struct.Struct("<Q")
_PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from lexfit.search.child import main; main()"
)


class Child:
    """The parent's end. A fork is ready at once; a new interpreter once `prepare` returns.

    `prepare` and `run` raise OSError if the process has gone.
    """

    def __init__(self, search: Search) -> None:
        self._search = search
        self._process = _Fork(search) if FORKS else _spawned()
        self._progress = b""  # the last that it was sent
        self.is_ready = FORKS

    def prepare(self) -> None:
        if not self.is_ready:
            self._ask(wire.encode((self._search.data, self._search.spec)))
            self.is_ready = True

    def run(self, progress: bytes, units: range) -> bytes:
        news, self._progress = b"" if progress is self._progress else progress, progress
        return self._ask(wire.encode((news, units.start, units.stop)))

    def end(self) -> None:
        """It holds nothing that is not the parent's too, so it is given no time."""
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe and pipe.close()

    def _ask(self, message: bytes) -> bytes:
        assert self._process.stdin
        assert self._process.stdout
        try:
            _send(self._process.stdin, message)
            return _receive(self._process.stdout)
        except ValueError as error:  # `end` has closed the pipes.
            raise BrokenPipeError from error


class _Fork:
    """As much of `Popen` as `Child` uses, for a copy of this process with its data and kernels."""

    def __init__(self, search: Search) -> None:
        (requests, stdin), (stdout, replies) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb")
        parent = os.getpid()
        try:
            # A lock that another thread holds stays locked in the copy. `Crew` outlasts that.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                self._pid = os.fork()
            if not self._pid:
                _disinherit(requests, replies)
                _serve(search, os.fdopen(requests, "rb"), os.fdopen(replies, "wb"), parent)
        finally:
            if os.getpid() != parent:
                os._exit(0)  # whatever happened: the rest of this stack is the parent's
            os.close(requests)
            os.close(replies)

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, signal.SIGKILL)

    def wait(self) -> None:
        with suppress(ChildProcessError):  # The program has its children reaped for it.
            os.waitpid(self._pid, 0)


def _disinherit(*kept: int) -> None:
    """Let go of the parent's signal handlers, locked files, sockets and other children's pipes."""
    gc.freeze()  # No finaliser of the parent's may run here, and its pages stay shared.
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends us.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.stdout = sys.stderr = None  # A notebook's are served by threads that were not copied.
    first = 3
    for descriptor in (*sorted(kept), os.sysconf("SC_OPEN_MAX")):
        os.closerange(first, descriptor)
        first = max(first, descriptor + 1)


def _spawned() -> subprocess.Popen[bytes]:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    command, pipe = [sys.executable, "-P", "-c", _PROGRAM], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)


def main() -> None:
    """A new interpreter's program. The parent runs a failed batch again, and reports the error."""
    requests, replies, parent = sys.stdin.buffer, sys.stdout.buffer, os.getppid()
    sys.stdout = sys.stderr
    try:
        search = Search(*wire.decode(_receive(requests), tuple[Data, Spec]))
        _send(replies, b"")
        with one_blas_thread():
            _serve(search, requests, replies, parent)
    finally:
        os._exit(0)


def _serve(search: Search, requests: IO[bytes], replies: IO[bytes], parent: int) -> None:
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
    while True:
        news, start, stop = wire.decode(_receive(requests), tuple[bytes, int, int])
        if news:
            progress = search.load_progress(news)
        _send(replies, wire.encode(search.run(progress, range(start, stop))))


def _leave_with(parent: int) -> None:
    """A closed pipe is noticed only between batches."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_LENGTH.pack(len(message)))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    return _read(pipe, *_LENGTH.unpack(_read(pipe, _LENGTH.size)))


def _read(pipe: IO[bytes], size: int) -> bytes:
    if len(content := pipe.read(size)) < size:
        raise BrokenPipeError
    return content
