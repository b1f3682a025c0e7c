"""How each tool is set up and asked for its formula.

This file also runs in the peers' environment, so each tool is imported only when it is called.
"""

import math
import re
import signal
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness.printed import Array


class Task(NamedTuple):
    X: Array
    y: Array
    seconds: float
    seed: int
    is_table: bool = False  # Only Operon is told, as its length limit differs.


class Fit(NamedTuple):
    formula: str
    seconds: float
    cpu_seconds: float
    work: float | None = None


def lexfit(task: Task) -> Fit:
    import lexfit

    model = lexfit.SymbolicRegressor(max_time=task.seconds, n_jobs=1, random_state=task.seed)
    seconds, cpu_seconds = _timed(model, task)
    return Fit(str(model.formula_), seconds, cpu_seconds, float(model.work_))


def operon(task: Task, evaluations: int) -> Fit:
    from pyoperon.sklearn import SymbolicRegressor  # type: ignore[import-not-found]

    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sin,cos,exp,log,sqrt,square,tanh,constant,variable",
        objectives=["r2", "length"],
        optimizer_iterations=3,
        population_size=500,
        max_length=50 if task.is_table else 30,
        model_selection_criterion="bayesian_information_criterion",
        generations=10**9,
        max_evaluations=evaluations,
        max_time=math.ceil(task.seconds),
        n_threads=1,
        random_state=task.seed,
    )
    times = _timed(model, task._replace(X=np.asfortranarray(task.X)))
    # Operon prints a fixed number of decimals; 60 keep every digit of the least float32.
    text = model.get_model_string(model.model_, 60, [f"x{i}" for i in range(task.X.shape[1])])
    text = re.sub(r"\d+\.\d+", lambda number: repr(float(number[0])), text)
    return Fit(text.replace("^", "**"), *times)


def rils_rols(task: Task, evaluations: int) -> Fit:
    from rils_rols.rils_rols import RILSROLSRegressor  # type: ignore[import-not-found]

    model = RILSROLSRegressor(
        max_fit_calls=evaluations, max_time=math.ceil(task.seconds), random_state=task.seed
    )
    # Its last step gets 2 s in a thread that is then abandoned, and would go on taking the
    # processor from later fits. It gets the same 2 s from an alarm instead.
    simplify = model.call_model_symplify.__wrapped__
    model.call_model_symplify = lambda: _under_alarm(2, lambda: simplify(model))
    times = _timed(model, task)
    text = re.sub(r"\bE\b", "exp(1)", str(model.model_string()))
    return Fit(text.replace("Abs", "abs"), *times)


PEERS = {"operon": operon, "rils-rols": rils_rols}
TOOLS = ("lexfit", *PEERS)


def fit(tool: str, task: Task) -> Fit:
    return paced(PEERS[tool], task) if tool in PEERS else lexfit(task)


def paced(peer: Callable[[Task, int], Fit], task: Task) -> Fit:
    """Peers count whole seconds. For a fraction, find how many evaluations take that long."""
    if float(task.seconds).is_integer():
        return peer(task, 2 * 10**9)
    evaluations = 20_000 * task.seconds
    for _ in range(4):
        result = peer(task, math.ceil(evaluations))
        if 0.9 <= result.seconds / task.seconds <= 1.25:
            break
        evaluations = min(evaluations * 1.05 * task.seconds / result.seconds, 2e9)
    return result


def warm_up(tool: str) -> None:
    """Pay for imports and compilation before any fit is timed."""
    rng = np.random.default_rng(0)
    for columns, noise in [(3, 0.0)] if tool in PEERS else [(3, 0.0), (3, 0.1), (30, 0.1)]:
        X = rng.uniform(1, 3, (200 * columns, columns))
        y = X[:, 0] * np.sin(1.3 * X[:, 1]) / (0.7 + X[:, 2]) + rng.normal(0, noise, len(X))
        if tool in PEERS:
            PEERS[tool](Task(X, y, 1, 0), 1000)
            continue
        # Compiling one stage can use up the budget before the next stage is reached.
        for _ in range(5):
            if lexfit(Task(X, y, 0.5, 0)).cpu_seconds < 0.75:
                break


def _timed(model: Any, task: Task) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    model.fit(task.X, task.y)
    return time.perf_counter() - wall, time.process_time() - cpu


def _under_alarm(seconds: int, call: Callable[[], None]) -> None:
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(seconds)
    try:
        call()
    finally:
        signal.alarm(0)
