"""Run Lexfit and its peers side by side, and set each target beside its figure."""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

from threadpoolctl import threadpool_limits

from benchmarks.harness import results, suites
from benchmarks.harness.results import Entrant, Key, Result
from benchmarks.harness.runner import Runner
from benchmarks.harness.summary import summarise
from benchmarks.harness.worker import CannotStart

Plan = list[tuple[Key, suites.Problem]]


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(text.split(",")))


def _seeds(text: str) -> list[int]:
    spans = (part.split("-") for part in text.split(","))
    return [seed for span in spans for seed in range(int(span[0]), int(span[-1]) + 1)]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="the folder of feynman.tsv, strogatz.tsv, strogatz/, blackbox/")
    add("--suite", type=_names, default=[], help=f"any of {','.join(suites.SUITES)}")
    add("--tools", type=_names, default=["lexfit"], help="e.g. lexfit,operon,operon@50,rils-rols")
    add("--seconds", type=float, default=5.0, help="the time for a fit (default: 5)")
    add("--seeds", type=_seeds, nargs="+", default=[[0]], help="e.g. 0,1,2 or 0-29 (default: 0)")
    add("--only", type=_names, default=[], help="names of problems, separated by commas")
    add("--count", type=int, default=30, help="problems in random and noise (default: 30)")
    add("--first-seed", type=int, default=0, help="the seed of the first of them (default: 0)")
    add("--time-to-law", action="store_true", help="double the budget from 0.05 s until clean")
    add("--srbench", action="store_true", help="score Feynman by SRBench's rule as well")
    add("--processes", type=int, choices=(1, 2), default=1, help="fits at a time (default: 1)")
    add("--peer-python", type=Path, default=sys.executable, help="the peers' interpreter")
    add("--out", type=Path, help="a JSONL file to resume and extend; alone, it is summarised")
    return parser


def _plan(options: argparse.Namespace) -> Plan:
    """Every fit to make. Tools take turns on each problem, so that they meet the same machine."""
    if not options.data and (needy := suites.NEED_DATA.intersection(options.suite)):
        raise ValueError(f"--data is needed for {', '.join(sorted(needy))}")
    if options.time_to_law and not set(options.suite) <= set(suites.LAW_SUITES):
        raise ValueError(f"--time-to-law applies to {', '.join(suites.LAW_SUITES)}")
    entrants = dict.fromkeys(Entrant.parse(tool, options.seconds) for tool in options.tools)
    generated = range(options.first_seed, options.first_seed + options.count)
    plan = [
        (Key(suite, name, seed, *entrant, options.time_to_law), problem)
        for suite in options.suite
        for name, problem in suites.problems(suite, options.data, generated).items()
        if name in options.only or not options.only
        for seed in sorted(set().union(*options.seeds))
        for entrant in entrants
    ]
    if unknown := set(options.only) - {key.problem for key, _ in plan}:
        raise ValueError(f"no problem in these suites is called {', '.join(sorted(unknown))}")
    return plan


def _run(plan: Plan, runners: list[Runner]) -> Iterator[Result]:
    idle: SimpleQueue[Runner] = SimpleQueue()
    for runner in runners:
        idle.put(runner)

    def attempt(key: Key, problem: suites.Problem) -> list[Result]:
        runner = idle.get()
        try:
            return list(runner.run(key, problem(key.seed)))
        finally:
            idle.put(runner)

    pool = ThreadPoolExecutor(len(runners))
    try:
        for batch in pool.map(lambda fit: attempt(*fit), plan):
            yield from batch
    finally:
        pool.shutdown(cancel_futures=True)
        for runner in runners:
            runner.stop()


def _compare(options: argparse.Namespace) -> list[Result]:
    if not options.suite:
        if not options.out:
            raise ValueError("give a --suite to run, or an --out file to summarise")
        return list(results.load(options.out).values())
    plan = _plan(options)
    if options.out:
        options.out.touch()
    done = results.load(options.out) if options.out else {}
    python = str(options.peer_python.absolute())
    runners = [Runner(python, options.srbench, done) for _ in range(options.processes)]
    finished = []
    for result in _run(plan, runners):
        print(result, flush=True)
        finished.append(result)
        if options.out and result is not done.get(result.key):
            results.append(options.out, result)
    return finished


def main(arguments: list[str] | None = None) -> None:
    parser = _parser()
    try:
        with threadpool_limits(1):
            finished = _compare(parser.parse_args(arguments))
    except (ValueError, OSError, CannotStart) as error:
        parser.exit(2, f"error: {error}\n")
    print(*summarise(finished), sep="\n")


if __name__ == "__main__":
    main()
