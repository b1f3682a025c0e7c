"""From the front of genomes to the formulas that are reported."""

import math
from dataclasses import replace

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.fitting import fit_constants
from lexfit.formula.intervals import bounds
from lexfit.formula.terms import Factor, Term, combined, multiplied_out, terms_of
from lexfit.formula.tree import PARAMETER, Node, constant, fold, parameter
from lexfit.formula.writing import tree_of
from lexfit.search.protocol import Findings
from lexfit.search.tir.choice import NODE_COST, costs_of, final_costs_of, reason_for
from lexfit.search.tir.fitter import Rational, outer_of
from lexfit.search.tir.population import Population
from lexfit.search.tir.problem import exact_error
from lexfit.search.tir.space import Space

_ITERATIONS = 20  # of Levenberg-Marquardt, which starts close
_LARGEST_LOG = 700


def findings_of(front: Population, space: Space, final: bool) -> Findings:
    data = space.data
    if data.y.min() == data.y.max():
        return Findings(parameter(data.y[0]), "The target is constant.")
    mean = parameter(data.mean)
    models = space.fitter.models(front.genomes)
    trees = [model.tree if model else mean for model in models]
    costs = final_costs_of(front, trees, space) if final else costs_of(front, space)
    if final and space.fitter.problem.fitted < space.sample.rows:
        refitted = space.fitter_for(space.sample, "none").models(front.genomes)
        models = [new or old for new, old in zip(refitted, models, strict=True)]
        trees = [model.tree if model else mean for model in models]

    for i in np.argsort(costs, kind="stable"):
        versions, model = [trees[i]], models[i]
        exact = bool(space.is_exact(front.errors[i]))
        if model and final and (exact or space.settings.refine):
            model = _pruned(model, exact, space.sample)
            forms = filter(None, (_as_product(model, space.box), _cleared(model), model.tree))
            versions[:0] = (_refined(form, exact, space.sample) for form in forms)
        if best := next((tree for tree in versions if _is_defined(tree, space)), None):
            reason, others = reason_for(front.errors[i], space), trees[:i] + trees[i + 1 :]
            is_sampled = space.sample.rows < data.rows
            return Findings(best, reason, others, is_sampled=is_sampled, is_exact=exact)
    return Findings(mean, "No other formula is defined on every row.")


def _is_defined(tree: Node, space: Space) -> bool:
    if space.checks_poles:
        return bounds(tree, space.box) is not None
    return bool(np.isfinite(evaluate(tree, space.data.columns)).all())


def _as_product(model: Rational, box: Floats) -> Node | None:
    """exp(a*log(x) + b + rest) as c * x**a * exp(rest), where x is positive and c is in range."""
    if model.outer != "exp" or model.q:
        return None
    scale, rest = Term(()), []
    powers: list[Factor] = []
    for term in model.p:
        match term.factors:
            case [] if abs(term.coefficient) < _LARGEST_LOG:
                scale = Term((), math.exp(term.coefficient), free=True)
            case [Factor("log", (Term(inputs),))] if all(box[f.argument, 0] > 0 for f in inputs):
                powers += (Factor(*f[:2], f.exponent * term.coefficient, True) for f in inputs)
            case _:
                rest.append(term)
    if rest:
        powers.append(Factor("exp", tuple(rest)))
    return tree_of((scale._replace(factors=combined(powers)),))


def _cleared(model: Rational) -> Node | None:
    """(a/b) / (1/b + 1) as a / (b + 1), unless that is longer."""
    divisors = [f for term in model.q for f in term.factors if f.exponent < 0]
    highest = {f.argument: f._replace(exponent=-f.exponent) for f in sorted(divisors, reverse=True)}
    common = Term(combined(highest.values()))
    p, q = (multiplied_out(side, (common,)) for side in (model.p, (*model.q, Term(()))))
    tree = outer_of(model.outer, tree_of(p) / tree_of(q))
    return tree if divisors and tree.size <= model.tree.size else None


def _refined(tree: Node, exact: bool, data: Data) -> Node:
    """Minimise the error in y, which the linearised fit does not."""
    tree = tree_of(terms_of(fit_constants(tree, data, _ITERATIONS)))
    if exact:
        rounded = tree_of(terms_of(fold(tree, _round_number)))
        if _error(rounded, data) <= 4 * _error(tree, data):
            return rounded
    return tree


def _pruned(model: Rational, exact: bool, data: Data) -> Rational:
    """Drop an intercept that does not pay for its nodes, and any term an exact fit can spare."""

    def error(model: Rational) -> float:
        return _error(fit_constants(model.tree, data, _ITERATIONS), data)

    allowed = error(model) * math.exp(2 * NODE_COST / data.rows)
    for term in (*model.p, *model.q):
        if exact or not term.factors:
            p, q = (tuple(t for t in side if t is not term) for side in (model.p, model.q))
            if p and error(shorter := replace(model, p=p, q=q)) <= allowed:
                model = shorter
    return model


def _error(tree: Node, data: Data) -> float:
    relative = data.rmse(evaluate(tree, data.columns)) / data.spread
    return max(relative * relative, exact_error(data))


def _round_number(node: Node, args: list[Node]) -> Node:
    """2.9999999999999996 is 3, and as a constant it is not written when it is 1."""
    if node.op != PARAMETER:
        return replace(node, args=tuple(args))
    short = float(f"{node.value:.6g}")
    if not math.isclose(short, node.value, rel_tol=1e-9):
        return node
    return constant(short) if short.is_integer() else parameter(short)
