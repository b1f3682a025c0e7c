"""A process that is kept warm between fits, and is replaced when it hangs or dies."""

import contextlib
import json
import os
import select
import subprocess
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parents[2]
_ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_SECONDS_TO_START = 900  # Enough to compile every kernel from cold.


class CannotStart(Exception):
    """The tool is missing or broken, so nothing can be measured."""


class Worker:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, request: dict[str, Any], limit: float) -> dict[str, Any]:
        """The reply, or an `error` if none comes within `limit` seconds. Starting is not timed."""
        process = self._process or self._start()
        assert process.stdin
        with contextlib.suppress(BrokenPipeError):  # Reading then finds that it has died.
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
        return self._read(process, limit)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        pipe, environment = subprocess.PIPE, os.environ | _ONE_THREAD
        process = self._process = subprocess.Popen(
            self._command, stdin=pipe, stdout=pipe, cwd=_ROOT, env=environment
        )
        if "error" in self._read(process, _SECONDS_TO_START):
            raise CannotStart(f"could not start `{' '.join(self._command)}`")
        return process

    def _read(self, process: subprocess.Popen[bytes], limit: float) -> dict[str, Any]:
        assert process.stdout
        ready = select.select([process.stdout], [], [], limit)[0]
        if ready and (line := process.stdout.readline()):
            return dict(json.loads(line))
        self.stop()
        return {"error": "the worker died" if ready else f"killed after {limit:g} s"}
