"""The formulas, names and rows on which every export must equal `predict`."""

import numpy as np

from lexfit import Formula
from lexfit.formula.operators import FUNCTIONS, OPERATORS
from lexfit.formula.tree import call, constant, fold, parameter, variable
from tests.trees import random_trees

NAMES = ("a", "b", "c")
ROWS = np.vstack(
    [
        np.random.default_rng(0).uniform(-2, 3, (8, 3)),
        np.random.default_rng(1).uniform(0.1, 1, (4, 3)),
        [[3, 2, 2], [-4, 0, 1e-4], [0, 0, 2], [-8, 1 / 3, 3], [800, -3, 0.5]],
        [[1.25, 1.25 + 2**-36, 1]],  # nearly equal inputs
    ]
)

# On some row these divide by infinity.
SATURATING = [
    "1/(1 + a**-4) + 1/(1 + b**-4)",
    "2.5/(1 + 3*exp(a - b))",
    "sqrt(b)/(exp(a) - 1)",
    "c**3/(exp(a/c) - 1)",
    "c/(1 + (2/a)**2)",
]
TRAPS = [
    "-a**2 + a",
    "exp(-a**2)",
    "(-a)**2",
    "(-2)**c",
    "--a",
    "a - -2",
    "a**b**c",
    "(a**b)**c",
    "2**-a**2",
    "a - (b - c)",
    "a/(b*c)",
    "a/(b/c)",
    "1/2*a",
    "a**(1/3)",
    "a**-0.2",
    "a**b",
    "a**0",
    "abs(a/7)",
    "log(a)",
    "sqrt(a)",
    "1/a",
    "exp(a)",
    *SATURATING,
    "1234567890123.4567*b - 1234567890122.2222*a",
    "6.62607015e-34*a",
    "1e22*a*1e22",
    "1.7976931348623157e308/(1e10 + a)",
    "1.2345678901234567e-300*a",
    "-pi*a",
    "2.5",
    "-3",
    "1/3",
    "1/0",
    "(-8)**0.5",
    "10**400",
    "9**9**9**9",
]

HOSTILE = (
    *["N", "I", "E", "S", "e", "pi", "π", "gamma", "γ", "mu", "µ", "μ", "x0", "x_0", "x10", "x1"],
    *["exec", "lambda", "None", "__debug__", "__builtins__", "np", "sympy", "columns", "value"],
    *["expression", "part1", "int", "double", "class", "sin", "pow", "fabs", "isfinite", "y0"],
    *["main", "errno", "linux", "NAN", "NAN_", "M_PI", "M_PIl", "M_E", "EOF", "FP_ZERO", "_Bool"],
    *["flow rate", "flow_rate", "flow-rate", "flow  rate", "flow_rate_2", "T (°C)", "T (C)", "T_C"],
    *["", " ", "_", "2", "2x", "a+b", "a--b", "温度", "湿度", "ﬁ", "fi", "é", "e\u0301", "😀"],
    *["*/ oops /*", "??/", "\\", 'say "hi"', "it's", '"""', "x\ny", "x\\ny", "x\r\ty", "\0"],
    *["\u2028", "\u202e", "\ud800", "coding: utf-7", "{0}", "%s", "$&#~^", "^^5c", "“2”"],
    *["<b>", "</math><script>alert(1)</script>", "&lt;", "A1", "=1+1", '")+1+N("', "long" * 80],
    r"\input{absent}",
)


def formulas(count):
    """The traps, each operator by itself, and some random trees."""
    alone = [call(op.name, *map(variable, range(op.arity))) for op in OPERATORS.values()]
    trees = [*alone, *random_trees(count, seed=5)]
    return [Formula.parse(text, NAMES) for text in TRAPS] + [Formula(t, NAMES) for t in trees]


def weighted_sum(names):
    """A formula that changes if any two of its inputs are confused, and a row for it."""
    tree = call("abs", call("sin", variable(0)) ** 2)  # It calls what some names would hide.
    for column in range(len(names)):
        tree = tree + parameter(column + 1) * variable(column)
    return Formula(tree, tuple(names)), np.sqrt(np.arange(2.0, len(names) + 2))[None, :]


def nested(depth):
    tree = variable(0)
    for _ in range(depth):
        tree = call("sin", constant(1) + tree)
    return Formula(tree, NAMES)


def arguments(formula, rows):
    return [rows[:, formula.names.index(name)] for name in formula.used_names]


def all_steps_in_range(formula, rows):
    """The rows on which no part of a formula is undefined, overflows or is a power's underflow."""

    def in_range(node, args):
        values = Formula(node, formula.names).predict(rows)
        fine = np.isfinite(values)
        if node.op == "pow":
            base = Formula(node.args[0], formula.names).predict(rows)
            fine &= (abs(values) >= np.finfo(float).tiny) | (base == 0)
        return np.logical_and.reduce([fine, *args])

    return fold(formula.tree, in_range)


def steady(formula, rows):
    """The rows that do not magnify a function's last digit, as tan(1e15) and acos(tanh(9)) do."""
    values, fine = formula.predict(rows), np.ones(len(rows), bool)
    for factor in (1 - 2**-52, 1 + 2**-52):

        def nudged(node, args, factor=factor):
            node = call(node.op, *args) if args else node
            return node * factor if node.op in (*FUNCTIONS, "pow") else node

        moved = Formula(fold(formula.tree, nudged), formula.names).predict(rows)
        fine &= ~(abs(moved - values) > 3e-12 * abs(values))
    return fine


def assert_close(values, formula, rows):
    """Equal to `predict`, but for the last digits in which mathematical libraries differ."""
    compared = steady(formula, rows)
    values, expected = np.asarray(values)[compared], formula.predict(rows)[compared]
    np.testing.assert_allclose(values, expected, rtol=1e-11, atol=0, err_msg=str(formula))
