"""The search's main step: drop some terms of one sum, and MERGE the best new ones into it."""

from collections.abc import Collection, Iterator

import numpy as np

from lexfit.arrays import Floats
from lexfit.formula.terms import INPUT, Factor, Sum, Term
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import COEFFICIENT, TERM, factors_cost
from lexfit.search.auto.linearisation import Linearisation
from lexfit.search.auto.screening import Bases, Picks, best_merges, regress
from lexfit.search.auto.sites import Path, Product, with_sum
from lexfit.search.auto.workspace import Wish, Workspace

_MOST_BASES = 10
_RIVALS = 6  # families of blocks whose best is fitted before one is chosen
_RUNNER_UP = 0.5  # how often a rival that lost is tried as well


def grown(
    parent: Sum, path: Path, dropped: Collection[int], most: int, wish: Wish, context: Context
) -> Iterator[Sum]:
    """Children whose sum at this path has up to `most` new terms in place of the dropped ones."""
    view = Linearisation(parent, path, dropped, context)
    workspace = Workspace(parent, wish, context)
    kept = {term.factors: view.product(i) for i, term in enumerate(view.terms) if i not in dropped}
    if wish.logs or context.chance(0.6):
        kept[()] = view.slope
    fitted = np.vstack([*kept.values(), view.outer])
    held = np.vstack([fitted, view.bends]) if context.chance(0.75) else fitted

    offered = _bases(view, dropped, wish, context)
    products, pool, price = list(offered), workspace.pool, context.price / 2
    costs = np.array([factors_cost(product, context.per_input) for product in products])
    bases = Bases(np.array(list(offered.values())), costs)
    chain, rivals, passes = best_merges(held, view.target, bases, pool, price, most, _RIVALS)
    screened = len(products) * len(pool.costs) * (len(held) + 2 * len(chain.errors) + 2) / 30_000
    context.work += 200 + (screened + passes * (len(held) + 5) / 350) * (context.sample.rows + 50)
    if not len(chain.errors):
        return

    def prices(picks: Picks) -> Floats:
        both: Floats = costs[picks.pairs[:, 0]] + pool.costs[picks.pairs[:, 1]]
        return price * (both + TERM + COEFFICIENT)

    def child(picks: Picks, which: slice) -> Sum:
        coefficients = regress(np.vstack([picks.columns[which], fitted]), view.target).tolist()
        new = [products[base] + workspace.member(m) for base, m in picks.pairs[which].tolist()]
        context.work += 50
        return with_sum(parent, path, tuple(map(Term, [*new, *kept], coefficients)))

    lengths = np.log(chain.errors + context.sample.floor) + np.cumsum(prices(chain))
    yield child(chain, slice(1 + int(np.argmin(lengths))))
    lengths = np.log(rivals.errors) + prices(rivals)
    losers = [i for i in np.argsort(lengths)[1:4].tolist() if lengths[i] < np.inf]
    if losers and context.chance(_RUNNER_UP):
        loser = context.rng.choice(losers)
        yield child(rivals, slice(loser, loser + 1))


def _bases(
    view: Linearisation, dropped: Collection[int], wish: Wish, context: Context
) -> dict[Product, Floats]:
    """What a pool member may multiply: 1, the sum's terms, those less some factors, and inputs."""
    if wish.logs:
        return {(): view.slope}
    rng = context.rng
    options: list[tuple[float, int, tuple[int, ...]]] = []  # lots, drawn lowest first
    for i, (factors, _, _) in enumerate(view.terms):
        lot = 0.25 if i in dropped else 1.0
        options.append((lot * rng.random() / 2, i, ()))
        if len(factors) > 1:
            options += [(lot * rng.random(), i, (j,)) for j in range(len(factors))]
        if len(factors) > 2:
            blocks = tuple(j for j, factor in enumerate(factors) if factor.function != INPUT)
            options.append((lot * rng.random(), i, blocks))
            options.append((lot * rng.random(), i, tuple(rng.sample(range(len(factors)), 2))))
    bases: dict[Product, Floats] = {(): view.slope}
    for _, i, without in sorted(options)[: _MOST_BASES - 2]:
        factors = tuple(f for j, f in enumerate(view.terms[i].factors) if j not in without)
        bases[factors] = view.product(i, without)
    for _ in range(min(_MOST_BASES - len(bases), 4)):
        product, values = _some_product(context)
        bases[product] = view.slope * values
    return bases


def _some_product(context: Context) -> tuple[Product, Floats]:
    rng, sample = context.rng, context.sample
    factors, values = [], np.ones(sample.rows)
    for column in sorted(set(rng.choices(sample.varying, k=rng.randint(1, 2)))):
        power = rng.choice((1.0, 1.0, 1.0, -1.0, 2.0, -2.0)) if sample.positive[column] else 1.0
        factors.append(Factor(INPUT, column, power))
        values *= sample.data.columns[column] ** power
    return tuple(factors), values
