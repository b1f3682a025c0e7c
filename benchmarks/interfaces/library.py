"""The estimators."""

import json
import multiprocessing
import sys
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
import psutil

import lexfit
from benchmarks.interfaces.ledger import peak_memory, run, timed
from benchmarks.interfaces.tables import BRIEF, ENDLESS, LARGEST_TIMED, PARALLEL, Bench, Shape
from lexfit.formats import EXPORT_FORMATS

LAW = "a*x0*x1/(x2 + b) + c*sin(x3) - x4**2"  # 18 nodes
PLAIN_LAW = "a*x0*x1/(x2 + b) + c*x3 - x4*x0"  # with no slow function to hide behind
FLAT_MB = 20  # that a fit ten times as long may add: caches fill as it goes


def estimator(method: str, **options: object) -> lexfit.SymbolicRegressor:
    return lexfit.SymbolicRegressor(method=method, **ENDLESS.get(method, {}), **options)


def fitting(bench: Bench) -> None:
    """Each method and table in a new process, so that its memory is its own."""
    ledger = bench.ledger
    for method in bench.methods:
        seconds, memory = {}, {}
        for shape in bench.shapes:
            taken = json.loads(run([sys.executable, "-m", __name__, method, shape]).output)
            what = f"{method}, {shape}"
            seconds[shape], memory[shape] = taken["brief"]
            ledger.time(f"estimator fit, {what}", seconds[shape], BRIEF, "max_time")
            ledger.time(f"estimator exports, {what}", *taken["exports"], "its text, for each")
            bench.check_memory(f"estimator, {method}", shape, memory[shape], 0)
            if frame := taken.get("frame"):
                ledger.time(f"estimator fit of a frame, {what}", frame[0], BRIEF, "max_time")
                bench.check_memory(f"estimator on a frame, {method}", shape, frame[1], 0)
            if five := taken.get("five"):
                ledger.at_most(f"max_time=5: {what} (R² {taken['r2']:.2f})", five[0], 6, "s")
                growth = five[1] - memory[shape]
                ledger.at_most(f"memory: added by 5 s over 0.5 s, {what}", growth, FLAT_MB, "MB")
            if longer := taken.get("longer"):
                growth = longer[1] - taken["five"][1]
                ledger.at_most(f"memory: added by 25 s over 5 s, {what}", growth, FLAT_MB, "MB")
        bench.check_growth(f"time, estimator, {method}", seconds)
        bench.check_growth(f"memory, estimator, {method}", memory)


def _fit_here(method: str, shape: Shape) -> dict[str, object]:
    """Each fit's seconds, and its peak in MB above what the process and the table took before."""
    X, y = shape.generated()
    model = estimator(method, max_time=0.01).fit(X[:20], y[:20])  # This loads the kernels.
    inputs = {"brief": (BRIEF, X)}
    if shape.rows <= LARGEST_TIMED and shape.mb > 1:
        inputs["five"] = 5, X
    if method == "auto":
        if shape.rows == LARGEST_TIMED:  # Its sample grows during the first seconds.
            inputs["longer"] = 25, X
        inputs["frame"] = BRIEF, pd.DataFrame(X, copy=False)
    taken: dict[str, object] = {}
    before = psutil.Process().memory_info().rss / 1e6
    for name, (limit, table) in inputs.items():
        with peak_memory(psutil.Process()) as peak:
            seconds = timed(partial(model.set_params(max_time=limit).fit, table, y))
        taken[name] = seconds, peak.mb - before
        if name == "five":
            taken["r2"] = model.model_.holdout.r2
    text = timed(lambda: str(model.formula_), 3) * len(EXPORT_FORMATS)
    exports = timed(lambda: [model.predictor_.export(to) for to in EXPORT_FORMATS], 2)
    return taken | {"exports": (exports, text)}


def predicting(bench: Bench) -> None:
    for width in (5, 30):
        X, y = Shape(1_000_000, width).generated()
        frame = pd.DataFrame({f"x{i}": column for i, column in enumerate(X.T)})
        for kind, table in (("matrix", X), ("frame", frame)):
            names = {
                f"x{i}": np.asarray(frame[f"x{i}"] if kind == "frame" else X[:, i])
                for i in range(5)
            }
            for law, written in ((LAW, _written), (PLAIN_LAW, _written_plain)):
                model = lexfit.TIRRegressor(formulas=[law], max_work=0).fit(table[:200], y[:200])
                by_hand = partial(
                    written, **{c.name: c.value for c in model.model_.constants}, **names
                )
                np.testing.assert_allclose(model.predict(table), by_hand(), rtol=1e-9)
                ours, floor = timed(partial(model.predict, table), 7), timed(by_hand, 7)
                what = f"a {kind} of 1000000x{width}, {model.formula_.size} nodes"
                bench.ledger.time(f"predict, {what}", ours, floor, "NumPy")
                bench.ledger.at_most(f"predict against NumPy: {what}", ours / floor, 1.5, "x")


def _written(a, b, c, x0, x1, x2, x3, x4):
    return a * x0 * x1 / (x2 + b) + c * np.sin(x3) - x4**2


def _written_plain(a, b, c, x0, x1, x2, x3, x4):
    return a * x0 * x1 / (x2 + b) + c * x3 - x4 * x0


def in_parallel(bench: Bench) -> None:
    """The work that one process does in 5 s, and then the same work on two: the median of three.

    The machine's own ceiling is the gain from running two such fits side by side.
    """
    X, y = PARALLEL.generated()
    for method in bench.methods:
        one = estimator(method, max_time=5).fit(X, y)
        found = one.formula_
        one.set_params(max_time=None, max_work=one.work_)
        two = estimator(method, max_work=one.work_, n_jobs=2)
        gains, ceilings = [], []
        for _ in range(3):
            shared, alone = (timed(partial(each.fit, X, y)) for each in (two, one))
            assert two.formula_ == one.formula_ == found, "the formulas differ"
            gains.append(alone / shared)
            ceilings.append(2 * alone / timed(partial(_twice_at_once, partial(one.fit, X, y))))
        what = f"two processes: estimator, {method} (two fits: {median(ceilings):.2f}x)"
        bench.ledger.at_least(what, median(gains), 1.8, "x")


def _twice_at_once(action: Callable[[], object]) -> None:
    (other := multiprocessing.get_context("fork").Process(target=action)).start()
    action()
    other.join()


if __name__ == "__main__":
    print(json.dumps(_fit_here(sys.argv[1], Shape.parse(sys.argv[2]))))
