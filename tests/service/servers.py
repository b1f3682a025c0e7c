"""Real servers and `lexfit` processes, started on loopback and ended by their own ids."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread

import psutil
import pytest

ROOT = Path(__file__).parents[2]
LEXFIT = [sys.executable, "-m", "lexfit_cli"]
TOY_LEXFIT = [sys.executable, "-m", "tests.service.toy_lexfit"]
MIXED_LEXFIT = [sys.executable, "-m", "tests.service.mixed_lexfit"]


def until(condition, seconds=60):
    """The first true value that the condition gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.03)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name, how):
    """A program's path. Without it, the test is skipped."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    found = shutil.which(name, path=os.pathsep.join([*map(str, debian), os.environ["PATH"]]))
    return Path(found) if found else pytest.skip(f"{name} is missing. To get it: {how}")


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def timing():
    """Seconds on the clock, and of CPU for each kind of process that this one has started."""

    def used() -> Counter:
        seconds = Counter(clock=time.perf_counter(), command=sum(psutil.Process().cpu_times()[2:4]))
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                kind = next((w for w in ("serve", "worker") if w in child.cmdline()), child.name())
                seconds[kind] += sum(child.cpu_times()[:4])
        return seconds

    spent, before = Counter(), used()
    yield spent
    spent.update(used() - before)


class Process:
    """A command in the background. Leaving the block kills it and its children."""

    def __init__(self, command, env=None, cwd=ROOT, **options):
        self._log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        self._is_killed = False
        if "PYTEST_CURRENT_TEST" not in os.environ and current_thread() is main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # A benchmark then cleans up.
        self.process = psutil.Popen(
            [str(word) for word in command],
            env=os.environ | (env or {}),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            **options,
        )

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.kill()
        if failure or "PYTEST_CURRENT_TEST" in os.environ:
            print(self.output)  # pytest shows it if the test fails.
        self._log.close()

    @property
    def output(self):
        return Path(self._log.name).read_text()

    def says(self, pattern, seconds=60):
        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, self.output
            return match

        return until(found, seconds)

    @property
    def url(self):
        """Where a `lexfit serve` listens."""
        return "http://127.0.0.1:" + self.says(r"serving at http://[\d.]+:(\d+)")[1]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)

    def kill(self):
        if not self._is_killed:  # Its id may since have gone to another.
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self._is_killed = True
        self.process.wait()


class SmallDisk:
    """A file system in memory, which can be filled. Mounting it takes root."""

    def __init__(self, megabytes):
        self._size = f"size={megabytes}m"

    def __enter__(self):
        if os.geteuid():
            pytest.skip("Only root can mount a small disk.")
        self.path = Path(tempfile.mkdtemp())
        subprocess.run(["mount", "-t", "tmpfs", "-o", self._size, "tmpfs", self.path], check=True)
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.path], check=True)
        self.path.rmdir()

    def fill(self):
        with suppress(OSError), (self.path / "filler").open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))

    def free(self):
        (self.path / "filler").unlink()


class Postgres:
    """Unless it is `durable` it skips fsync, which only a crash of the machine would show."""

    def __init__(self, *settings, host="127.0.0.1", disk=None, durable=False):
        self.host, self._disk = host, disk
        self._settings = [f"listen_addresses={host}", "unix_socket_directories=", *settings]
        self._settings += [] if durable else ["fsync=off"]

    def __enter__(self):
        how = "apt-get install postgresql, or conda install -c conda-forge postgresql"
        self._programs = program("initdb", how).parent
        self._folder = Path(tempfile.mkdtemp(dir=self._disk))
        self._options = {"cwd": self._folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self._folder, "nobody")
            self._options["user"] = "nobody"
        self.port = free_port()
        initdb = [self._programs / "initdb", "-D", self._folder, "-U", "lexfit", "-A", "trust"]
        initdb += ["--no-sync", "--encoding=UTF8", "--no-locale"]
        subprocess.run(initdb, check=True, capture_output=True, **self._options)
        with (self._folder / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet trust\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        command = [self._programs / "postgres", "-D", self._folder, "-p", self.port]
        self._server = Process(command + [f"--{one}" for one in self._settings], **self._options)
        self._server.says("ready to accept connections")

    @property
    def is_running(self):
        return self._server.process.poll() is None

    def crash(self):
        if self.is_running:
            self._server.stop(signal.SIGQUIT)

    def create_database(self, name):
        command = [self._programs / "createdb", "-h", self.host, "-p", str(self.port)]
        subprocess.run([*command, "-U", "lexfit", name], check=True)
        return f"postgresql://lexfit@{self.host}:{self.port}/{name}"


class Redis:
    def __init__(self, host="127.0.0.1"):
        self.host = host

    def __enter__(self):
        how = "apt-get install redis-server, or conda install -c conda-forge redis-server"
        self._program = program("redis-server", how)
        self.port = free_port()
        self.url = f"redis://{self.host}:{self.port}/0"
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()

    def start(self):
        """Start empty."""
        command = [self._program, "--bind", self.host, "--port", self.port, "--save", ""]
        self._server = Process([*command, "--protected-mode", "no"])
        self._server.says("Ready to accept connections")

    def crash(self):
        self._server.kill()
