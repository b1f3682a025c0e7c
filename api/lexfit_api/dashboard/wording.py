"""Numbers and times as people read them. A number that is not finite arrives here as None."""

from datetime import UTC, datetime
from math import floor, log10

from lexfit import wording

METHOD_NAMES = {"auto": "Default search", "mgp": "MGP", "tir": "TIR", "itea": "ITEA"}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


def number(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "undefined"
    text = f"{value:.{digits}g}"
    return _typeset(f"{float(text):.0f}" if 10**digits <= abs(float(text)) < 1e6 else text)


def score(r2: float | None) -> str:
    """R², with enough digits to tell it from 1."""
    if r2 is None or not 0 < r2 < 1:
        return number(r2)
    decimals = max(4, 1 - floor(log10(1 - r2)))
    return f"{r2:.{decimals}f}" if decimals <= 9 else "≈ 1"


def measured(value: float, error: float | None) -> str:
    return _typeset(wording.measured(value, error))


def percent(share: float) -> str:
    """It says 0% and 100% only of none and all."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def duration(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= 1.5 * length:
            return f"{number(seconds / length, 2)} {unit}"
    return f"{number(seconds, 2)} s"


def ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    if seconds >= 7 * 86400:
        return f"{moment.day} {moment:%b %Y}"
    whole = (f"{seconds // length:.0f} {unit} ago" for unit, length in _UNITS if seconds >= length)
    return next(whole, "just now")


def method_name(method: str) -> str:
    return METHOD_NAMES.get(method, method)


def words(identifier: str) -> str:
    text = identifier.replace("_", " ")
    return (text[:1].upper() + text[1:]).replace("rmse", "RMSE")


def _typeset(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    scale = f"×10{str(int(exponent)).translate(_SUPERSCRIPTS)}" if exponent else ""
    return mantissa.replace("-", "−") + scale
