"""An experiment's runs as arrays, and the tables that are made of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lexfit.arrays import Floats
from lexfit.experiments.design import Problem, Protocol
from lexfit.experiments.schemas import Cell, Group, Recurrence, Spread, Standing
from lexfit.experiments.statistics import bootstrap_interval, compare, median, ranks
from lexfit.schemas import finite

_SEEDS = 1  # the axis
_ENDS = ("succeeded", "failed", "cancelled")
_WORST = {
    **dict.fromkeys(["score", "train_r2", "test_r2"], -np.inf),
    **dict.fromkeys(["train_rmse", "test_rmse"], np.inf),
}


class Results:
    """Each column of `runs` is shaped (data sets, seeds, configurations), with NaN for no value.

    A run that failed, or whose formula is undefined on some row, has the worst possible errors
    and recovered nothing. One that was cancelled or has not ended is only counted.
    """

    def __init__(
        self,
        problems: Sequence[Problem],
        configs: Sequence[str],
        protocol: Protocol,
        runs: dict[str, Floats],
    ) -> None:
        self._problems, self._configs, self._protocol = problems, configs, protocol
        self._seeds = runs["score"].shape[_SEEDS]
        judged = runs["succeeded"] + runs["failed"] > 0
        # All that follow are shaped (data sets, configurations).
        self._median = {name: median(runs[name], _SEEDS) for name in ("size", "seconds")}
        self._best = {}
        for name, worst in _WORST.items():
            values = np.where(judged & np.isnan(runs[name]), worst, runs[name])
            self._median[name] = median(values, _SEEDS)
            self._best[name] = (np.fmax if worst < 0 else np.fmin).reduce(values, _SEEDS)
        has_truth = np.array([problem.truth is not None for problem in problems])
        flags = {
            **{name: runs[name] == 1 for name in (*_ENDS, "recovered")},
            "could_recover": judged & has_truth[:, None, None],
            **{f"boosted_{stages}": runs["boosting_stages"] >= stages for stages in range(3)},
        }
        self._count = {name: flag.sum(_SEEDS) for name, flag in flags.items()}

    def groups(self) -> list[Group]:
        tags = dict.fromkeys(tag for problem in self._problems for tag in problem.tags)
        return [self._group(tag) for tag in (None, *tags)]

    def cell(self, dataset: int, config: int, forms: Sequence[Any]) -> Cell:
        """`forms` are the cell's commonest, and each knows how many `forms` there are."""
        at, problem = (dataset, config), self._problems[dataset]
        names = {"dataset": str(problem.name), "config": self._configs[config]}
        count = {name: int(counts[at]) for name, counts in self._count.items()}
        is_tested = bool(self._protocol.test_share or problem.test_dataset_id)
        return Cell(
            **names,
            runs=self._seeds,
            **{end: count[end] for end in _ENDS},
            score=finite(self._median["score"][at]),
            train_r2=self._spread("train_r2", at),
            train_rmse=self._spread("train_rmse", at),
            test_r2=self._spread("test_r2", at) if is_tested else None,
            test_rmse=self._spread("test_rmse", at) if is_tested else None,
            recovered=None if problem.truth is None else count["recovered"],
            boosted=(count["boosted_1"], count["boosted_2"]) if count["boosted_0"] else None,
            size=finite(self._median["size"][at]),
            seconds=finite(self._median["seconds"][at]),
            distinct_formulas=forms[0].forms if forms else 0,
            formulas=[Recurrence(**names, form=f.form, runs=f.runs, run=f.run) for f in forms],
        )

    def _spread(self, name: str, at: tuple[int, int]) -> Spread:
        return Spread(median=finite(self._median[name][at]), best=finite(self._best[name][at]))

    def _group(self, tag: str | None) -> Group:
        members = [i for i, each in enumerate(self._problems) if tag is None or tag in each.tags]
        ranked = ranks(self._median["score"][members])
        standings = [
            self._standing(members, config, ranked[:, config].mean() if len(ranked) else np.nan)
            for config in range(len(self._configs))
        ]
        return Group(
            tag=tag, datasets=len(members), standings=standings, comparison=compare(ranked)
        )

    def _standing(self, members: list[int], config: int, mean_rank: float) -> Standing:
        count = {name: int(counts[members, config].sum()) for name, counts in self._count.items()}
        medians = {
            name: self._median[name][members, config] for name in ("score", "size", "seconds")
        }
        low, high = bootstrap_interval(medians["score"])
        tried, staged = count["could_recover"], count["boosted_0"]
        boosting = (count["boosted_1"] / staged, count["boosted_2"] / staged) if staged else None
        return Standing(
            config=self._configs[config],
            runs=len(members) * self._seeds,
            **{end: count[end] for end in _ENDS},
            **{name: finite(float(median(values))) for name, values in medians.items()},
            low=finite(low),
            high=finite(high),
            mean_rank=finite(mean_rank),
            recovery_rate=count["recovered"] / tried if tried else None,
            boosting_rates=boosting,
        )
