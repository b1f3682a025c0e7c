"""The papers' statistics. NaN marks a run with no result yet, and is left out.

An infinite value is a result: the worst possible.
"""

from functools import cache

import numpy as np
from scipy import stats

from lexfit.arrays import Floats
from lexfit.experiments.schemas import Comparison

CONFIDENCE = 0.95
RESAMPLES = 1000
_FLOOR = -1e300  # stands in for minus infinity, between which SciPy cannot interpolate


def median(values: Floats, axis: int = 0) -> Floats:
    """Unlike NumPy's `nanmedian`, it neither warns of an empty slice nor overflows."""
    ordered = np.sort(values, axis)  # NaN comes last.
    count = np.sum(~np.isnan(values), axis, keepdims=True)
    low, high = (np.take_along_axis(ordered, at, axis) for at in ((count - 1) // 2, count // 2))
    return (low / 2 + high / 2).squeeze(axis)


@np.errstate(over="ignore")  # in a standard error that SciPy adds, and we do not use
def bootstrap_interval(scores: Floats) -> tuple[float, float]:
    """The percentile interval of the median of these data sets' scores. It takes two of them."""
    scores = scores[~np.isnan(scores)].clip(min=_FLOOR)
    if len(scores) < 2:
        return np.nan, np.nan
    low, high = stats.bootstrap(
        (scores,),
        np.median,
        n_resamples=RESAMPLES,
        confidence_level=CONFIDENCE,
        method="percentile",
        random_state=np.random.RandomState(0),
    ).confidence_interval
    return (-np.inf if low < _FLOOR / 1e10 else low), (-np.inf if high < _FLOOR / 1e10 else high)


def ranks(scores: Floats) -> Floats:
    """Of (data sets, configurations), on the data sets where none is missing. The highest is 1."""
    complete = scores[~np.isnan(scores).any(axis=1)]
    return np.asarray(stats.rankdata(-complete, axis=1), np.float64)


def compare(ranked: Floats) -> Comparison | None:
    """Friedman's test and Nemenyi's critical difference, as Demšar (2006) applies them."""
    datasets, configs = ranked.shape
    if datasets < 2 or configs < 2:
        return None
    if np.ptp(ranked) == 0:
        statistic, p_value = 0.0, 1.0  # Every rank is tied, which SciPy would divide by.
    elif configs == 2:  # SciPy wants three. For two, it is the chi-square of wins and losses.
        statistic, p_value = stats.chisquare((ranked == 1).sum(axis=0))
    else:
        statistic, p_value = stats.friedmanchisquare(*ranked.T)
    difference = _nemenyi_q(configs) * np.sqrt(configs * (configs + 1) / (6 * datasets))
    return Comparison(
        datasets=datasets, statistic=statistic, p_value=p_value, critical_difference=difference
    )


@cache
def _nemenyi_q(configs: int) -> float:
    return float(stats.studentized_range.ppf(CONFIDENCE, configs, np.inf) / np.sqrt(2))
