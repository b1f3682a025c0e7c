"""The `lexfit` command."""

import json
import sys
import tempfile

import numpy as np
import polars as pl

from benchmarks.interfaces.ledger import Ran, run, timed
from benchmarks.interfaces.tables import BRIEF, ENDLESS, PARALLEL, Bench
from lexfit.tables import read_table

NUMERIC = {"numpy", "scipy", "numba", "polars", "pandas", "sklearn", "sympy"}
_LEXFIT = "from lexfit_cli.main import app; app(prog_name='lexfit')"
# Lists, as a command ends, the modules of other projects that it has imported.
_LISTING = """
import atexit, sys
named = lambda: [n for n, m in sys.modules.items() if getattr(m, '__file__', None)]
atexit.register(lambda: print(*(n for n in named() if not n.startswith(('lexfit', '0')))))
"""
_IMPORTING = """
import contextlib, sys
for name in sys.argv[1:]:
    with contextlib.suppress(ImportError):
        __import__(name)
"""
REPEATS = 3


def lexfit(bench: Bench, *words: object, home: str = "", before: str = "") -> Ran:
    home = home or str(bench.folder / "home")
    return run([sys.executable, "-c", before + _LEXFIT, *words], LEXFIT_HOME=home)


def _libraries(bench: Bench, *words: object) -> list[str]:
    return lexfit(bench, *words, before=_LISTING).output.splitlines()[-1].split()


def _importing(libraries: list[str]) -> float:
    return min(run([sys.executable, "-c", _IMPORTING, *libraries]).seconds for _ in range(REPEATS))


def _settings(method: str) -> list[str]:
    pairs = (f"--set={name}={value}" for name, value in ENDLESS.get(method, {}).items())
    return ["--target=y", f"--method={method}", *pairs]


def start_up(bench: Bench) -> None:
    """A command's floor is a process that imports the same modules, less Lexfit's own."""
    a, b = np.random.default_rng(0).uniform(1, 4, (2, 50))
    law, model = bench.folder / "law.csv", bench.folder / "law.json"
    pl.DataFrame({"a": a, "b": b, "y": 3 * a * a / b}).write_csv(law)
    lexfit(bench, "fit", law, "--target=y", "--save", model)  # This makes the store.
    commands = {
        "--help": ["--help"],
        **{
            f"fit, {method}": ["fit", law, "--target=y", f"--method={method}"]
            for method in bench.methods
        },
        "predict": ["predict", model, law],
        "export": ["export", model, "--to=c"],
    }
    for name, words in commands.items():
        libraries = _libraries(bench, *words)
        seconds = min(lexfit(bench, *words).seconds for _ in range(REPEATS))
        floor = _importing(libraries)
        bench.ledger.time(f"lexfit {name}", seconds, floor, "importing its libraries")
        if name == "--help":
            loaded = len(NUMERIC.intersection(libraries))
            bench.ledger.at_most("start-up: numeric libraries that --help loads", loaded, 0)
        elif name == "fit, auto":
            what = "start-up: fit of an exact law, against importing its libraries"
            bench.ledger.at_most(what, seconds / floor, 1.5, "x")


def on_tables(bench: Bench) -> None:
    """The floor is the command on the smallest table, with Polars' time to read this one."""
    ledger, least = bench.ledger, dict[str, Ran]()
    seconds, memory = {}, {}
    model = bench.folder / "model.json"

    def note(what: str, ran: Ran, parsing: float) -> None:
        if (smallest := least.setdefault(what, ran)) is not ran:
            floor = smallest.seconds + parsing
            ledger.time(f"lexfit {what}, {shape}", ran.seconds, floor, "the smallest, and Polars")
            bench.check_memory(f"lexfit {what}", shape, ran.peak_mb, smallest.peak_mb)

    for shape in bench.shapes:
        path, parsing = bench.csv(shape), bench.parsing(shape)
        reading = timed(lambda: read_table(path.read_bytes()))  # noqa: B023
        ledger.time(f"reading, {shape}", reading, parsing, "Polars")
        for method in bench.methods_for(shape):
            words = ["fit", path, *_settings(method), f"--max-time={BRIEF}", "--workers=1"]
            with tempfile.TemporaryDirectory() as home:  # where the table is not yet stored
                ran = lexfit(bench, *words, "--save", model, home=home)
            note(f"fit, {method}", ran, parsing)
            if method == bench.methods[0]:
                seconds[shape] = ran.seconds
                memory[shape] = ran.peak_mb - least[f"fit, {method}"].peak_mb
        note("predict", lexfit(bench, "predict", model, path), parsing)
    bench.check_growth("time, lexfit fit", seconds)
    bench.check_growth("memory, lexfit fit", memory)


def in_parallel(bench: Bench) -> None:
    """By the job's own seconds of search, since starting the command cannot be shared."""
    for method in bench.methods:
        words = ["fit", bench.csv(PARALLEL), *_settings(method), "--json"]
        first = lexfit(bench, *words, "--workers=1", "--max-time=5")
        one = json.loads(first.output)
        second = lexfit(bench, *words, "--workers=2", f"--max-work={one['progress']['work']}")
        two = json.loads(second.output)
        assert one["best"]["formula"] == two["best"]["formula"], "the formulas differ"
        ratio = one["progress"]["seconds"] / two["progress"]["seconds"]
        what = f"lexfit fit, {method}, search alone ({first.seconds / second.seconds:.2f}x in all)"
        bench.ledger.at_least(f"two processes: {what}", ratio, 1.8, "x")
