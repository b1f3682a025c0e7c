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
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
LEXFIT = [sys.executable, "-m", "lexfit_cli"]
TOY_LEXFIT = [sys.executable, "-m", "tests.service.toy_lexfit"]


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


class Process:
    """A command in the background. Leaving the block kills it and its children."""

    def __init__(self, command, env=None, cwd=ROOT, **options):
        self._log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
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

    def __exit__(self, *_):
        self.kill()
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
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Postgres:
    def __enter__(self):
        how = "apt-get install postgresql, or conda install -c conda-forge postgresql"
        self._programs = program("initdb", how).parent
        self._folder = Path(tempfile.mkdtemp())
        self._options = {"cwd": self._folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self._folder, "nobody")
            self._options["user"] = "nobody"
        self.port = free_port()
        initdb = [self._programs / "initdb", "-D", self._folder, "-U", "lexfit", "-A", "trust"]
        initdb += ["--no-sync", "--encoding=UTF8", "--no-locale"]
        subprocess.run(initdb, check=True, capture_output=True, **self._options)
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off"]
        command = [self._programs / "postgres", "-D", self._folder, "-p", self.port]
        self._server = Process(command + [f"--{one}" for one in settings], **self._options)
        self._server.says("ready to accept connections")

    def crash(self):
        self._server.stop(signal.SIGQUIT)

    def create_database(self, name):
        command = [self._programs / "createdb", "-h", "127.0.0.1", "-p", str(self.port)]
        subprocess.run([*command, "-U", "lexfit", name], check=True)
        return f"postgresql://lexfit@127.0.0.1:{self.port}/{name}"


class Redis:
    def __enter__(self):
        how = "apt-get install redis-server, or conda install -c conda-forge redis-server"
        self._program = program("redis-server", how)
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()

    def start(self):
        """Start empty."""
        command = [self._program, "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        self._server = Process(command)
        self._server.says("Ready to accept connections")

    def crash(self):
        self._server.kill()
