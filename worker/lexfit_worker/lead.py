"""Leading a job: the worker that merges a round carries on through the cheap rounds after it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from time import perf_counter
from typing import Any
from uuid import UUID

from lexfit.search import wire
from lexfit.search.protocol import Plan
from lexfit.search.rounds import Progress, Search, slices
from lexfit_services.reports import ReportRows
from lexfit_services.scheduling.checkpoints import Saved, Turn
from lexfit_services.scheduling.slicing import count_batches

TURN_SECONDS = 1.0  # between checkpoints, when cancellation is noticed and other jobs get in
REPORT_SHARE = 0.02  # of the search's time. Slow reports come less often than checkpoints.

RunRound = Callable[[Search, Progress[Any], Plan], Sequence[object]]


class Lead:
    """One turn of a search, in memory. No transaction is open while it works."""

    def __init__(self, job_id: UUID, search: Search, checkpoint: Saved | None) -> None:
        self._job_id = job_id
        self._search = search
        self._began = self._clock = perf_counter()
        self._progress = search.load_progress(checkpoint.progress) if checkpoint else search.start()
        self._first_round = self._progress.round
        self._points = checkpoint.points if checkpoint else 0
        self._report_due = checkpoint.report_due if checkpoint else 0.0
        self._metrics: list[dict[str, Any]] = []

    def merge(self, results: Sequence[object], seconds_elsewhere: float = 0.0) -> None:
        """End a round. This worker's own time is counted, the merge's included."""
        merged = self._search.merge(self._progress, results, seconds_elsewhere + self._lap())
        self._progress = replace(merged, seconds=merged.seconds + self._lap())
        for point in merged.points:
            place = {"job_id": self._job_id, "position": self._points, "seconds": merged.seconds}
            self._metrics.append(asdict(point) | place)
            self._points += 1

    def carry_on(
        self, free_workers: Callable[[], int], run_round: RunRound, stopping: Callable[[], bool]
    ) -> Turn:
        """Run rounds until one is worth fanning out, the turn is over, or the search is."""
        while (plan := self._search.plan(self._progress)).units:
            if (parts := count_batches(plan, free_workers)) > 1:
                return replace(self._turn(plan.stage), batches=slices(plan.units, parts))
            is_over = stopping() or perf_counter() - self._began > TURN_SECONDS
            if is_over and self._progress.round > self._first_round:
                return self._turn(plan.stage)
            self.merge(run_round(self._search, self._progress, plan))
        return replace(self.conclude(), share=1.0, is_last=True)

    def conclude(self) -> Turn:
        """A last turn, with the finished report."""
        return self._turn(self._metrics[-1]["stage"] if self._metrics else "", final=True)

    def _turn(self, stage: str, *, final: bool = False) -> Turn:
        progress = self._progress
        report = self._report(final) if final or progress.seconds >= self._report_due else None
        return Turn(
            checkpoint=Saved(wire.encode(progress), self._points, self._report_due),
            round=progress.round,
            work=progress.work,
            seconds=progress.seconds,
            share=self._search.share_spent(progress),
            stage=stage,
            metrics=self._metrics,
            report=report,
        )

    def _report(self, final: bool) -> ReportRows:
        self._lap()
        report = ReportRows.of(self._job_id, self._search.report(self._progress, final=final))
        pause = max(0.8 * TURN_SECONDS, self._lap() / REPORT_SHARE)
        self._report_due = self._progress.seconds + pause
        return report

    def _lap(self) -> float:
        previous, self._clock = self._clock, perf_counter()
        return self._clock - previous
