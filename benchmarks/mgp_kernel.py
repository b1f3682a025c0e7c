"""Merges a CPU second of MGP's kernel and of its NumPy twin, on the same derivations.

python -m benchmarks.mgp_kernel
"""

import time
from collections import Counter

import numpy as np

from benchmarks.harness.nguyen import PROBLEMS
from lexfit.data import Data
from lexfit.search.mgp.method import MGP
from lexfit.search.mgp.stages import ARCHIVE
from lexfit.search.rounds import one_blas_thread
from tests.mgp.runs import method_for, states_of
from tests.mgp.twin import Twin

PROBLEM = "nguyen-9"
NOISE = 0.1  # so that no fit is perfect, and every stage runs in full


def timed(mesh: int) -> tuple[Counter, Counter, Counter]:
    """Merges, the kernel's seconds and the twin's, by stage. Each pays for its own set-up."""
    X, y = PROBLEMS[PROBLEM].training(mesh)
    data = Data.of(X, y + np.random.default_rng(0).normal(0, NOISE, len(y)))
    merges, kernel, plain = Counter(), Counter(), Counter()
    method = method_for(data)
    for state in list(states_of(method))[:-1]:
        round = method.round(state)
        derivations = range(state.derivations, state.derivations + method.plan(state).units)
        start = time.process_time()
        derived = round.derive(derivations, keep_all=round.stage.kind == ARCHIVE)
        middle = time.process_time()
        twin = Twin(round)
        count = sum(twin.derive(derivation)[1] for derivation in derivations)
        end = time.process_time()
        assert count == derived.merges.sum()
        for stage in (state.stage, "whole run"):
            merges[stage] += count
            kernel[stage] += middle - start
            plain[stage] += end - middle
    return merges, kernel, plain


def main() -> None:
    MGP.compile()
    for mesh in (10, 100):
        with one_blas_thread():
            merges, kernel, plain = timed(mesh)
        print(f"\n{f'{mesh**2:,} rows':28}{'kernel':>12}{'twin':>10}{'ratio':>8}")
        for stage in sorted(merges, key=lambda stage: stage == "whole run"):
            fast, slow = merges[stage] / kernel[stage], merges[stage] / plain[stage]
            print(f"{stage:28}{fast:12,.0f}{slow:10,.0f}{fast / slow:8.1f}")


if __name__ == "__main__":
    main()
