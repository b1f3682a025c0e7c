"""How people write numbers, gaps and dates. Python and Polars both read these patterns."""

from typing import Literal

Mark = Literal[".", ","]


def _number(decimal: str, thousands: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+(?:{decimal}[0-9]*)?"
    digits = f"(?:[0-9]+(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    return f"^[+-]?(?:{grouped}|{digits})$"


NUMBER: dict[Mark, str] = {".": _number(r"\.", ","), ",": _number(",", r"\.")}  # by decimal mark

# A number in any dress: bracketed, bounded, priced, with a unit or with an uncertainty.
_DIGITS = r"(?:\d+(?:[.,'’\s]\d{3})*(?:[.,]\d*)?|[.,]\d+)(?:[eEdD][-+−]?\d+|\s?[x×*]\s?10\^\S+)?"
NUMBER_LIKE = (
    rf"^[-+−–(<>≤≥~≈$€£¥]{{0,2}}\s?{_DIGITS}"
    r"(?:[-)%*]|\(\d+\)|\s?(?:±|\+/-).+|\s[^\d\s]{1,6}\d?)?$"
)

# Among numbers. Among words, "none", "Na" and "-" are values.
MISSING = (
    r"(?i)^(?:[-–—_=:.?*]*|n[./]?a\.?|[+-]?(?:nan|inf|infinity|∞)|nat|<na>|null|none|missing"
    r"|#(?:n/a|div/0!|value!|num!|ref!|name\?|null!))$"
)
MISSING_WORDS = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "<NA>", "null", "NULL"]

COMMENT = r"^(?:#|%|//|!)"
SUMMARY = (
    r"(?i)^(?:(?:grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median|min|max|count"
    r"|sd|st(?:d|dev|d\.? ?dev))[.:]?$"
)

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = (
    r"(?i)^(?:\d{4}[-/.]\d\d?[-/.]\d\d?(?:[T\s]|$)|\d\d?[-/.]\d\d?[-/.]\d{2,4}(?:[\s,]|$)"
    rf"|\d{{4}}-[01]\d$|\d\d?:\d\d|\d\d?\.?[- ]{_MONTH}\b|{_MONTH}\.?[- ]\d)"
)

_SYMBOL = (
    "[pnuµμmcdhkMGT]?(?:[mgslLAKNJWVCFHTSΩMB]|Hz|Pa|eV|mol|bar|Wh|Ah|Nm|[oO]hms?|rad|pc|cal|Jy|Bq)"
    "|[Å$€£hd]|deg ?[CF]?|min|sec|hrs?|yrs?|AU|au|atm|[pk]si|mmHg|Torr|rpm|pp[mb]|dB|cP|ft|in"
    "|lb[sf]?|mph|mag|erg|USD|EUR|a\\.u\\."
    "|(?i:(?:kilo|milli|centi)?(?:met(?:er|re)|gram|second|lit(?:er|re))s?"
    "|(?:minute|hour|day|year|degree|volt|amp|ampere|watt|newton|joule|count)s?|kelvin|celsius"
    "|.*unit(?:s|less)?|dimensionless)"
)
_POWER = rf"(?:{_SYMBOL})(?:-?\d)?"
UNIT = rf"^(?:\(.*\)|\[.*\]|[^(\[]*[/^%‰°·⁻²³].*|{_POWER}(?:[*. ]{_POWER}){{0,3}})$"
