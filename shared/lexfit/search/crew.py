"""Sharing a search's rounds among processes on this machine."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from lexfit.search import wire
from lexfit.search.child import Child
from lexfit.search.protocol import Plan
from lexfit.search.rounds import Progress, Search, slices

# All are seconds.
SHORTEST_SEARCH = 0.1  # One that ends sooner starts no process.
SHORTEST_ROUND = 0.004  # that is worth sharing
SHORTEST_BATCH = 0.015  # of several that one child runs in a round. Each has some setting up.
PATIENCE = 10.0  # and 20 times a batch's planned time: a child that is silent for longer is stuck

BATCHES_EACH = 8  # Units are uneven, so a child that is early takes another batch.


class Crew:
    """Runs rounds, on this many children once that pays. Close it to end them.

    A batch gives the same result anywhere, so whatever the children do not return, because they
    are starting, killed or stuck, or raised an error, is run in this process.
    """

    def __init__(self, search: Search, size: int) -> None:
        self._search = search
        self._size = size
        self._children: list[Child] = []
        self._threads = ThreadPoolExecutor(size, "crew")  # Each waits on a child's pipes.

    def run_round(self, progress: Progress[Any], plan: Plan) -> Sequence[object]:
        """The round's results, in unit order."""
        search, children = self._search, self._ready_for(progress, plan)
        if len(children) < 2:
            return [search.run(progress, range(plan.units))]
        each = min(BATCHES_EACH, max(1, int(plan.seconds / len(children) / SHORTEST_BATCH)))
        batches = slices(plan.units, each * len(children))
        patience = PATIENCE + 20 * plan.seconds / len(batches)
        returned = self._share(children, wire.encode(progress), batches, patience)
        return [
            search.load_result(returned[batch])
            if batch in returned
            else search.run(progress, batch)
            for batch in batches
        ]

    def close(self) -> None:
        self._dismiss(self._children.copy())
        self._threads.shutdown()

    def _ready_for(self, progress: Progress[Any], plan: Plan) -> list[Child]:
        wanted = min(self._size, plan.units)
        is_early = progress.seconds + plan.seconds < SHORTEST_SEARCH
        if wanted < 2 or is_early or plan.seconds < SHORTEST_ROUND:
            return []
        try:
            while len(self._children) < wanted:
                self._children.append(child := Child(self._search))
                self._threads.submit(child.prepare)  # One that fails here is never ready.
        except OSError:  # The system has no room for another process.
            self._size = len(self._children)
        return [child for child in self._children if child.is_ready][:wanted]

    def _share(
        self, children: list[Child], progress: bytes, batches: list[range], patience: float
    ) -> dict[range, bytes]:
        waiting, returned = deque(batches), dict[range, bytes]()

        def keep_busy(child: Child) -> None:
            with suppress(IndexError):
                while batch := waiting.popleft():
                    returned[batch] = child.run(progress, batch)

        tasks = {child: self._threads.submit(keep_busy, child) for child in children}
        before = -1
        while len(returned) > before:
            before = len(returned)
            if not wait(tasks.values(), patience).not_done:
                break
        self._dismiss([one for one, task in tasks.items() if not task.done() or task.exception()])
        return returned

    def _dismiss(self, children: list[Child]) -> None:
        """Others take their places in the next round."""
        for child in children:
            self._children.remove(child)
            child.end()
