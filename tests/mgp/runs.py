"""Driving MGP round by round."""

from lexfit.search.mgp.method import MGP
from lexfit.search.mgp.settings import MGPSettings

WIDE = ["add", "sub", "mul", "div", "pow", "sin", "cos", "exp", "log", "sqrt", "tanh"]


def method_for(data, seed=0, **settings):
    return MGP(data, MGPSettings(**settings), seed)


def states_of(method):
    """The state before each round, and the last one."""
    state = method.start()
    while units := method.plan(state).units:
        yield state
        state = method.merge(state, [method.run(state, range(units))])
    yield state
