"""Each entrant's figures, and each of Lexfit's targets beside what was measured."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from statistics import median

from benchmarks.harness.results import Entrant, Result
from benchmarks.harness.suites import KEPT_BACK, SUITES
from benchmarks.harness.tables import is_friedman

Fits = dict[tuple[str, int], Result]  # By problem and seed.

_TARGETS = {
    "feynman": ("108 of 119 clean", Fraction(108, 119)),
    "feynman-noisy": ("84 of 119 clean", Fraction(84, 119)),
    "strogatz": ("14 of 14 clean", Fraction(1)),
    **dict.fromkeys(KEPT_BACK, ("80% clean", Fraction(4, 5))),
    "random": ("two in three clean", Fraction(2, 3)),
    "nguyen": ("all clean, in every run of 30", Fraction(1)),
    "noise": ("the constant model in 95% of runs", Fraction(95, 100)),
}


def summarise(results: Iterable[Result]) -> Iterator[str]:
    suites: dict[str, dict[Entrant, Fits]] = defaultdict(lambda: defaultdict(dict))
    rungs = []
    for result in results:
        if result.key.ladder:
            rungs.append(result)
        else:
            suites[result.key.suite][result.entrant][result.key.problem, result.key.seed] = result
    for suite in filter(suites.__contains__, SUITES):
        yield f"\n{suite}"
        entrants = suites[suite]
        for entrant, fits in entrants.items():
            yield f"  {entrant!s:<14} {_figures(suite, list(fits.values()))}"
        for entrant in entrants:
            if entrant.tool == "lexfit":
                yield from _targets(suite, entrant, entrants)
    if rungs:
        yield from _time_to_law(rungs)


def _successes(fits: Iterable[Result]) -> int:
    return sum(fit.verdict in ("clean", "constant") for fit in fits)


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})"


def _median_size(fits: Iterable[Result]) -> float:
    return median([fit.size for fit in fits if fit.size] or [float("nan")])


def _figures(suite: str, fits: list[Result]) -> str:
    parts = []
    if suite == "tables":
        for group, friedman in (("Friedman", True), ("other", False)):
            if scores := [fit.r2 for fit in fits if is_friedman(fit.key.problem) == friedman]:
                parts.append(f"median R² {median(scores):.3f} on {len(scores)} {group}")
    elif suite == "noise":
        parts.append(f"constant {_share(_successes(fits), len(fits))}")
    else:
        parts.append(f"clean {_share(_successes(fits), len(fits))}")
        parts.append(f"found {sum(fit.verdict in ('clean', 'found') for fit in fits)}")
    if ruled := [fit.srbench for fit in fits if fit.srbench is not None]:
        parts.append(f"by SRBench's rule {_share(sum(ruled), len(ruled))}")
    parts.append(f"median size {_median_size(fits):g}")
    if times := [fit.seconds for fit in fits if fit.seconds is not None]:
        parts.append(f"median {median(times):.2f} s, longest {max(times):.2f} s")
    if failed := sum(fit.verdict == "failed" for fit in fits):
        parts.append(f"{failed} failed")
    return ", ".join(parts)


def _target(subject: object, goal: str, figure: str, met: bool) -> str:
    return f"  target for {subject}: {goal} | {figure} | {'met' if met else 'MISSED'}"


def _targets(suite: str, ours: Entrant, entrants: dict[Entrant, Fits]) -> Iterator[str]:
    fits = entrants[ours]
    if suite in _TARGETS:
        goal, share = _TARGETS[suite]
        count = _successes(fits.values())
        yield _target(ours, goal, _share(count, len(fits)), count >= share * len(fits))
    if suite == "tables":
        worst = min(fit.r2 for fit in fits.values())
        yield _target(ours, "no R² below -0.25", f"least {worst:.3f}", worst >= -0.25)
    for peer, theirs in entrants.items():
        pairs = [(fits[trial], theirs[trial]) for trial in fits if trial in theirs]
        if not pairs or peer.tool == "lexfit":
            continue
        if suite in KEPT_BACK and peer.seconds == ours.seconds:
            we, they = map(_successes, zip(*pairs, strict=True))
            met = we >= max(1, 2 * they)
            yield _target(ours, f"twice as many as {peer}", f"{we} against {they}", met)
        if suite == "tables" and peer.tool == "operon":
            yield from _against_operon(ours, peer, pairs)


def _against_operon(
    ours: Entrant, peer: Entrant, pairs: list[tuple[Result, Result]]
) -> Iterator[str]:
    wins = sum(we.verdict != "failed" and we.r2 >= they.r2 for we, they in pairs)
    figure, goal = _share(wins, len(pairs)), f"at least as accurate as {peer} on"
    if peer.seconds > ours.seconds:
        yield _target(ours, f"{goal} most", figure, 2 * wins > len(pairs))
    elif peer.seconds == ours.seconds:
        yield _target(ours, f"{goal} 75%", figure, 4 * wins >= 3 * len(pairs))
        we, they = map(_median_size, zip(*pairs, strict=True))
        goal = f"two thirds of the median size of {peer}"
        yield _target(ours, goal, f"{we:g} against {they:g}", 3 * we <= 2 * they)


def _time_to_law(rungs: list[Result]) -> Iterator[str]:
    least: dict[str, dict[tuple[str, str, int], float]] = {rung.key.tool: {} for rung in rungs}
    for rung in sorted(rungs, key=lambda rung: rung.key.budget):
        if rung.verdict == "clean":
            least[rung.key.tool].setdefault(rung.key[:3], rung.key.budget)
    yield "\ntime to the law"
    for tool, budgets in least.items():
        tried = len({rung.key[:3] for rung in rungs if rung.key.tool == tool})
        typical = f", median budget {median(budgets.values()):g} s" if budgets else ""
        yield f"  {tool:<14} clean {_share(len(budgets), tried)}{typical}"
    ours, theirs = least.get("lexfit", {}), least.get("operon", {})
    if ratios := [ours[law] / theirs[law] for law in ours if law in theirs]:
        figure = f"median ratio {median(ratios):.3g} over the {len(ratios)} that both find"
        yield _target("lexfit", "a tenth of Operon's", figure, median(ratios) <= 0.1)
