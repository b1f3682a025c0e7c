"""A method for testing drivers: it guesses a slope, and its rounds cost what the test says.

Its `trail` hashes every unit in order, so a unit that is lost, repeated or misplaced shows.
"""

import math
import os
import random
import signal
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

from lexfit.formula.tree import constant, parameter, variable
from lexfit.search.methods import Registration
from lexfit.search.protocol import Block, Findings, Method, MethodSettings, MethodState, Plan, Point

TOY = Registration("tests.service.toy:ToySettings", "tests.service.toy:Toy")


class ToySettings(MethodSettings):
    rounds: int = 3
    units: int = 8
    sleep: float = 0.0  # seconds that each unit takes
    planned: float = 0.0  # seconds that each round is said to take
    fault: str = ""  # what the second round does: "raise", "die" or "hoard"
    gate: str = ""  # the folder of a `Gate`, at which the second round waits
    ballast: int = 0  # bytes that each state carries, and that do not compress


@dataclass(frozen=True)
class Gate:
    """Holds batches until it is opened, so that a fault strikes mid-batch on any machine."""

    folder: Path

    @property
    def callers(self):
        """The ids of the processes that have reached it."""
        return {int(path.stem) for path in self.folder.glob("*.pid")}

    def open(self):
        (self.folder / "open").touch()

    def wait(self):
        (self.folder / f"{os.getpid()}.pid").touch()
        while not (self.folder / "open").exists():
            time.sleep(0.01)


@dataclass(frozen=True, kw_only=True)
class ToyState(MethodState):
    round: int = 0
    slope: float = 0.5
    trail: int = 0
    ballast: bytes = b""


@dataclass(frozen=True)
class Guesses:
    slopes: list[float]


class Toy(Method):
    state_type = ToyState
    result_type = Guesses
    default_work = 10**9

    @classmethod
    def compile(cls):
        """It has no kernels."""

    def start(self):
        return ToyState()

    def plan(self, state):
        units = self.settings.units if state.round < self.settings.rounds else 0
        return Plan(units, self.settings.planned, "guessing")

    def run(self, state, units):
        if state.round == 1 and self.settings.fault == "raise":
            raise ArithmeticError("bad\0luck")
        if state.round == 1 and self.settings.fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if state.round == 1 and self.settings.fault == "hoard":
            bytearray(2**31)
        if state.round == 1 and self.settings.gate:
            Gate(Path(self.settings.gate)).wait()
        time.sleep(self.settings.sleep * len(units))
        streams = (random.Random(f"{self.seed} {state.round} {unit}") for unit in units)
        return Guesses([state.slope + stream.gauss(0, 1) for stream in streams])

    def merge(self, state, results):
        slopes = [slope for result in results for slope in result.slopes]
        best, work = min([state.slope, *slopes], key=self._rmse), state.work + len(slopes)
        trail = zlib.crc32(repr(slopes).encode(), state.trail)
        points = (Point("guessing", work, self._rmse(best), 3),)
        ballast = random.Random(trail).randbytes(self.settings.ballast)
        own = {"round": state.round + 1, "slope": best, "trail": trail, "ballast": ballast}
        return ToyState(work=work, points=points, **own)

    def findings(self, state, *, final):
        line = parameter(state.slope) * variable(0)
        return Findings(
            best=line,
            reason="It is the best guess.",
            others=[constant(1.0)],
            blocks=[Block("guesses", line, math.inf)],
            series={"edges": [1.0, math.nan, -math.inf]},
            traits={"trail": state.trail, "report": "final" if final else "early", "nan": math.nan},
        )

    def _rmse(self, slope):
        return self.data.rmse(slope * self.data.columns[0])
