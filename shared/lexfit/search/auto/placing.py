"""Draw the numbers inside f(k*v + shift), so that f bends where the values of v lie.

Nothing then hangs on the inputs' units. Where a range happens to suit them, the plain numbers 1, 2
and 1/2 are tried as well.
"""

import numpy as np

from lexfit.arrays import Floats
from lexfit.compiled import reduction, step
from lexfit.formula.dispatch import CODES
from lexfit.search.streams import Stream, below, uniform

POWER_OF_SUM = -1  # stands beside the functions' codes

_EXP, _SIN, _COS, _ASIN, _ACOS = (CODES[name] for name in ("exp", "sin", "cos", "asin", "acos"))
_PLAIN_FREQUENCIES = (1.0, 1.0, 1.0, 2.0, 0.5)


@step
def off_zero(values: Floats, may_stay: bool, stream: Stream) -> tuple[float, float]:
    """A sign and a shift that make the values positive."""
    low, high = ends_of(values)
    if may_stay and (low > 0 or high < 0) and uniform(stream) < 0.6:
        return (1.0 if low > 0 else -1.0), 0.0
    if 0.05 < high - low < 30 and uniform(stream) < 0.3:
        sign = 1.0 if uniform(stream) < 0.5 else -1.0
        if low > 1 and sign < 0:
            return 1.0, -1.0
        if min(sign * low, sign * high) > -1:
            return sign, 1.0
    sign, end = (1.0, low) if uniform(stream) < 0.65 else (-1.0, -high)
    within, way = sign * values[below(stream, len(values))], uniform(stream)
    if way < 0.25 and end > 0:  # Beside the values themselves.
        return sign, within * log_uniform(stream, 0.05, 3.0)
    # Where values crowd at one end, as those of exp do, so may the bend.
    reach = within - end if way < 0.65 and within > end else width_of(values)
    return sign, reach * log_uniform(stream, 0.05, 5.0) - end


@step
def onto_bend(values: Floats, kind: int, is_sum: bool, stream: Stream) -> tuple[float, float]:
    """A scale and a shift that stretch the values over the part where the function bends."""
    width, within = width_of(values), values[below(stream, len(values))]
    plain = uniform(stream) < 0.3
    if kind == POWER_OF_SUM:
        return 1.0, 0.0 if is_sum and uniform(stream) < 0.6 else -within
    if kind in (_ASIN, _ACOS):
        low, high = ends_of(values)
        largest = max(-low, high)
        return 1.0 if plain and largest <= 1 else (0.5 + 0.5 * uniform(stream)) / largest, 0.0
    if kind in (_SIN, _COS):
        if plain and 0.5 < width < 30:
            return _PLAIN_FREQUENCIES[below(stream, len(_PLAIN_FREQUENCIES))], 0.0
        phase = np.pi * uniform(stream) if uniform(stream) < 0.3 else 0.0
        return log_uniform(stream, 0.7, 20.0) / width, phase
    scale = 1.0 if plain and 0.3 < width < 12 else log_uniform(stream, 0.4, 10.0) / width
    if kind == _EXP:
        return -scale if uniform(stream) < 0.55 else scale, 0.0
    return scale, 0.0 if plain or uniform(stream) < 0.5 else -scale * within


@step
def ends_of(values: Floats) -> tuple[float, float]:
    low = high = values[0]
    for value in values:
        low, high = value if value < low else low, value if value > high else high
    return low, high


@reduction
def width_of(values: Floats) -> float:
    """The range that evenly spread values of this variance would have."""
    total = squares = 0.0
    for row in range(len(values)):
        total += values[row] - values[0]
        squares += (values[row] - values[0]) ** 2
    return float(np.sqrt(12 * (squares - total * total / len(values)) / len(values)))


@step
def log_uniform(stream: Stream, low: float, high: float) -> float:
    return float(low * (high / low) ** uniform(stream))
