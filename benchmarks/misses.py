"""Why the default search misses the laws that it misses.

python -m benchmarks.misses --data DIR --suites laws-wider random

A law is *untidy* if it was recommended in too long a form, and *not chosen* if another formula of
the front was the law. Otherwise it was *badly fitted* if some move proposed its structure, as it is
written or one step of algebra away, and else *never proposed*. A law that was proposed only in some
further form therefore counts as never proposed.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import permutations
from pathlib import Path

from benchmarks.harness import suites
from benchmarks.harness.printed import Printed
from lexfit import Formula, SymbolicRegressor
from lexfit.data import Data
from lexfit.formula.terms import Factor, Sum, Term, terms_of
from lexfit.search.auto.context import Context
from lexfit.search.auto.moves import MOVES, Move
from lexfit.search.auto.normal import NO_VALUE, normalised
from lexfit.search.auto.rewriting import rewritten
from lexfit.search.auto.sample import Sample

CAUSES = ("clean", "untidy", "not chosen", "badly fitted", "never proposed")
ODDS = dict(MOVES)


def covers(terms: Sum, law: Sum) -> bool:
    """Whether some choice of its numbers makes a formula the law."""
    places = ([i for i, term in enumerate(terms) if _term_covers(term, one)] for one in law)
    taken: list[set[int]] = [set()]
    for options in places:
        taken = [{*used, i} for used in taken for i in options if i not in used][:100]
    return bool(taken)


def _term_covers(term: Term, law: Term) -> bool:
    for chosen in permutations(term.factors, len(law.factors)) if len(term.factors) < 8 else ():
        spare = (factor for factor in term.factors if factor not in chosen)
        if all(f.free or f.function == "exp" for f in spare) and all(
            map(_factor_covers, chosen, law.factors)
        ):
            return True
    return False


def _factor_covers(factor: Factor, law: Factor) -> bool:
    if factor.function != law.function or not (factor.free or factor.exponent == law.exponent):
        return False
    return covers(factor.inner, law.inner) if law.inner else factor.argument == law.argument


def cause_of(trial: suites.Trial, work: int, seed: int) -> str:
    proposals: list[Sum] = []

    def recorded(move: Move, parent: Sum, context: Context) -> Iterator[Sum]:
        for proposal in move(parent, context):
            proposals.append(proposal)
            yield proposal

    try:
        MOVES.clear()
        MOVES.update({partial(recorded, move): odds for move, odds in ODDS.items()})
        model = SymbolicRegressor(max_work=work, random_state=seed).fit(trial.X, trial.y)
    finally:
        MOVES.clear()
        MOVES.update(ODDS)

    def verdict(formula: Formula) -> str:
        return str(trial.score(Printed(str(formula)))["verdict"])

    if (own := verdict(model.formula_)) != "missed":
        return "clean" if own == "clean" else "untidy"
    if any(verdict(other.formula) != "missed" for other in model.front_ if not other.recommended):
        return "not chosen"
    data = Data.of(trial.X, trial.y)
    sample = Sample(data, data.box)
    law = normalised(terms_of(Formula.parse(trial.truth, data.names).tree), sample)
    forms = [law, *_normal(rewritten(law, sample), sample)]
    was_proposed = any(covers(p, form) for p in _normal(proposals, sample) for form in forms)
    return "badly fitted" if was_proposed else "never proposed"


def _normal(formulas, sample: Sample) -> Iterator[Sum]:
    for terms in formulas:
        with suppress(*NO_VALUE):
            yield normalised(terms, sample)


def _cause(options: argparse.Namespace, problem: suites.Problem) -> str:
    return cause_of(problem(options.seed), options.work, options.seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--suites", nargs="+", choices=suites.LAW_SUITES, required=True)
    parser.add_argument("--work", type=int, default=5_000_000)
    parser.add_argument("--count", type=int, default=40, help="of random formulas")
    parser.add_argument("--first-seed", type=int, default=2000, help="of the first of them")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=1)
    options = parser.parse_args()
    generated = range(options.first_seed, options.first_seed + options.count)
    print(f"{'':16}", *(f"{cause:>15}" for cause in CAUSES))
    with ProcessPoolExecutor(options.processes) as pool:
        for suite in options.suites:
            problems = suites.problems(suite, options.data, generated).values()
            counts = Counter(pool.map(partial(_cause, options), problems))
            print(f"{suite:16}", *(f"{counts[cause]:15}" for cause in CAUSES), flush=True)


if __name__ == "__main__":
    main()
