"""Whether a round is worth fanning out, and into how many batches."""

from collections.abc import Callable
from math import ceil

from lexfit.search.protocol import Plan

# All are seconds on one core. A batch costs some milliseconds of the database's time.
CHEAP_ROUND = 0.05
SHORTEST_BATCH = 0.02
EVEN_SHARE = 0.5  # Beyond this a worker's share is halved, so that a quick worker can take more.
LONGEST_BATCH = 2.0  # No job holds a worker for much longer while another waits.
MOST_BATCHES = 4096


def count_batches(plan: Plan, free_workers: Callable[[], int]) -> int:
    """1 means that the worker which planned the round runs it by itself."""
    if plan.seconds < CHEAP_ROUND or plan.units == 1:
        return 1
    workers = max(1, free_workers())
    share = plan.seconds / workers
    waves = max(ceil(share / LONGEST_BATCH), 2 if workers > 1 and share > EVEN_SHARE else 1)
    return min(workers * waves, int(plan.seconds / SHORTEST_BATCH), plan.units, MOST_BATCHES)
