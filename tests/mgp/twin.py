"""Derive in plain Python and NumPy: what the kernel is tested and timed against."""

import math
from typing import NamedTuple

import numpy as np

from lexfit.formula.dispatch import ARITIES, CODES
from lexfit.formula.operators import OPERATORS

UFUNCS = [operator.ufunc for operator in OPERATORS.values()]
ORDERED = {CODES["sub"], CODES["div"], CODES["pow"]}
TIE = 1e-12


class Semantic(NamedTuple):
    expression: tuple
    values: np.ndarray
    error: float  # RMSE, in units of the target's spread
    parts: tuple = ()


class Incomplete(NamedTuple):
    operand: Semantic
    operators: frozenset


class Operator(NamedTuple):
    arity: int
    operators: frozenset
    depth: int = 0


def beats(error, other):
    return error < other * (1 - TIE) - TIE


def best_of(objects):
    """The first object that ties with the lowest finite error."""
    lowest = min((each.error for each in objects), default=math.inf)
    return next((o for o in objects if o.error < math.inf and not beats(lowest, o.error)), None)


def uniforms(keys, count):
    """The first draws of a SplitMix64 stream, all at once."""

    def outputs(state, count):
        z = state + np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return z ^ (z >> np.uint64(31))

    state = np.uint64(0)
    for key in (*keys, 0):
        state = outputs(state, 1)[0] ^ np.uint64(key)
    return ((outputs(state, count) >> np.uint64(11)) * 2.0**-53).tolist()


class Twin:
    """The derivations of a `Round`."""

    def __init__(self, round):
        self.round, self.stage, self.settings = round, round.stage, round.settings
        data = round.data
        self.weights = None if data.weights is None else data.root_weights
        self.scale = data.spread * math.sqrt(data.rows)
        self.residual = np.empty(data.rows)
        with np.errstate(all="ignore"):
            self.variables = [self.semantic((-1 - i,), x) for i, x in enumerate(data.columns)]
            self.seeds = [self.built(expression) for expression in round.seeds]
        self.categories = [
            [Operator(ARITIES[CODES[word]], frozenset([CODES[word]])) for word in category]
            for atoms, category in self.stage.operators
            for _ in range(atoms if category else 0)
        ]

    def derive(self, derivation):
        """The semantic objects that a derivation makes, and its count of merges."""
        stage = self.stage
        draws = len(self.categories) + stage.variables + 5 * stage.steps
        self.uniform = uniform = iter(uniforms((*self.round.key, derivation), draws)).__next__
        atoms = self.categories + [self.variables] * stage.variables
        workspace = [atom[int(uniform() * len(atom))] for atom in atoms] + self.seeds
        with np.errstate(all="ignore"):
            return self.merge_all(workspace)

    def merge_all(self, workspace):
        stage, uniform = self.stage, self.uniform
        elitist = stage.elitist_survival or stage.elitist_selection > 0
        elite = self.elite_of(workspace) if elitist else None
        made, merges = [], 0
        while merges < stage.steps and len(workspace) > 1:
            favoured = stage.elitist_selection > 0 and uniform() < stage.elitist_selection
            first = elite if favoured and elite is not None else int(uniform() * len(workspace))
            used = [first]
            if (right := self.internal_part(workspace[first])) is None:
                second = int(uniform() * (len(workspace) - 1))
                used.append(second + (second >= first))
                right = workspace[used[1]]
            new = self.merge(workspace[first], right)
            merges += 1

            deposed = elite in used and not stage.elitist_survival
            for entry in sorted(used, reverse=True):
                if entry != elite or deposed:
                    workspace[entry] = workspace[-1]
                    workspace.pop()
                    elite = entry if elite == len(workspace) else elite
            workspace.append(new)
            if deposed:
                elite = self.elite_of(workspace)
            if type(new) is Semantic:
                made.append(new)
                lowest = math.inf if elite is None else workspace[elite].error
                if elitist and beats(new.error, lowest):
                    elite = len(workspace) - 1
        return made, merges

    def elite_of(self, workspace):
        elite, lowest = None, math.inf
        for entry, each in enumerate(workspace):
            if type(each) is Semantic and beats(each.error, lowest):
                elite, lowest = entry, each.error
        return elite

    def internal_part(self, whole):
        if self.settings.external_merge == 1 or type(whole) is Operator:
            return None
        parts = prefix(whole.operand) if type(whole) is Incomplete else prefix(whole)[1:]
        if not parts or self.uniform() < self.settings.external_merge:
            return None
        return parts[int(self.uniform() * len(parts))]

    def merge(self, left, right):
        if type(left) is Operator and type(right) is Operator:
            depth = max(left.depth, right.depth) + 1
            if (left.depth, left.arity) == (right.depth, right.arity):
                return Operator(left.arity, left.operators | right.operators, depth)
            head = left if (left.depth, left.arity) < (right.depth, right.arity) else right
            return Operator(head.arity, head.operators, depth)
        if type(left) is Operator or type(right) is Operator:
            operator, other = (left, right) if type(left) is Operator else (right, left)
            a = other.operand if type(other) is Incomplete else other
            if operator.arity == 2:
                return Incomplete(a, operator.operators)
            a = a.parts[0] if len(a.parts) == 1 else a
            if len(a.expression) >= self.settings.max_size:
                return self.either(a, a)
            return self.choose([(code, a) for code in sorted(operator.operators)])

        a, p = left if type(left) is Incomplete else (left, frozenset())
        b, q = right if type(right) is Incomplete else (right, frozenset())
        if not (p or q) or len(a.expression) + len(b.expression) >= self.settings.max_size:
            return self.either(a, b)
        options = [(code, a, b) for code in sorted(p | q)]
        if self.settings.operand_order == "interface":
            options += [(code, b, a) for code in sorted((p | q) & ORDERED)]
        return self.choose(options)

    def either(self, a, b):
        second = beats(b.error, a.error) if self.stage.by_fitness else self.uniform() >= 0.5
        return b if second else a

    def choose(self, options):
        if not self.stage.by_fitness:
            return self.applied(*options[int(self.uniform() * len(options))])
        chosen = self.applied(*options[0])
        for option in options[1:]:
            trial = self.applied(*option)
            chosen = trial if beats(trial.error, chosen.error) else chosen
        return chosen

    def applied(self, code, a, b=None):
        if b is None:
            return self.semantic((*a.expression, code), UFUNCS[code](a.values), (a,))
        values = UFUNCS[code](a.values, b.values)
        return self.semantic((*a.expression, *b.expression, code), values, (a, b))

    def semantic(self, expression, values, parts=()):
        residual = np.subtract(values, self.round.target, out=self.residual)
        if self.weights is not None:
            residual *= self.weights
        error = math.sqrt(residual.dot(residual)) / self.scale
        return Semantic(expression, values, error if error < math.inf else math.inf, parts)

    def built(self, expression):
        stack = []
        for code in expression:
            if code < 0:
                stack.append(self.variables[-1 - code])
            else:
                stack[-ARITIES[code] :] = [self.applied(code, *stack[-ARITIES[code] :])]
        return stack[0]


def prefix(whole):
    return [whole, *(inner for part in whole.parts for inner in prefix(part))]
