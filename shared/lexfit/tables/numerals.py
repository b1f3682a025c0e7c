"""Reading a column of text as numbers, whatever its decimal mark."""

from collections.abc import Collection
from functools import cached_property

import polars as pl

from lexfit.tables.spelling import MISSING, NUMBER, Mark

_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_LOOKALIKES = dict(zip("−–０１２３４５６７８９．，－＋", "--0123456789.,-+", strict=True))
_AFFIXED = r"^([+-]?)([$€£¥]?)\s?([+-]?[\d.,]*\d(?:[eE][+-]?\d+)?)\s?([%‰°$€£¥\pL][^\s,;]{0,11})?$"


class Numerals:
    """A column's cells, respelled so that only the decimal mark is left to settle."""

    def __init__(self, words: pl.Series) -> None:
        self.unit: str | None = None  # what stood beside every number
        self.plain = words.cast(pl.Float64, strict=False)  # null where a cell is not like -1.5e3
        self.is_plain = words.filter(self.plain.is_null()).str.contains(MISSING).all()
        self._words = words

    @cached_property
    def text(self) -> pl.Series:
        """The respelled cells, null where one is missing."""
        return self._without_unit(_respelled(self._words))

    @cached_property
    def mark(self) -> Mark | None:
        """The decimal mark that most cells prove: 1,5 proves the comma, and 1,500 nothing."""
        mark = max(_OTHER, key=lambda mark: self._proves(mark).sum())
        return mark if self._proves(mark).any() else None

    @cached_property
    def groups(self) -> bool:
        """Whether a cell surely has a thousands separator, as 1,500.2 has."""
        return bool(self.mark and (self._proves(self.mark) & self._has(_OTHER[self.mark])).any())

    def read(
        self, decimal: Mark | None, file: Collection["Numerals"]
    ) -> tuple[pl.Series, pl.Series]:
        """The numbers, null where a cell is not one, and which of those cells are ambiguous."""
        mark, doubts = (decimal, set[Mark]()) if decimal else self._settle(file)
        unsure = pl.repeat(False, len(self.text), eager=True)
        for sign in doubts:
            unsure |= self._valid["."] & self._valid[","] & self._has(sign)
        text = self.text.str.replace_all(_OTHER[mark], "", literal=True)
        numbers = text.str.replace(mark, ".", literal=True).cast(pl.Float64, strict=False)
        if self.unit == "%":
            numbers /= 100
        return numbers.set(~self._valid[mark] | unsure, None), unsure

    def _settle(self, file: Collection["Numerals"]) -> tuple[Mark, set[Mark]]:
        """The decimal mark, and the signs that remain in doubt in a cell such as 1,234."""
        grouping = {each.mark for each in file if each.groups}
        marks = {self.mark} if self.mark else grouping or {each.mark for each in file} - {None}
        mark: Mark = "," if marks == {","} else "."
        if len(marks) > 1:
            return mark, {".", ","}
        doubts: set[Mark] = set() if mark in grouping else {_OTHER[mark]}
        # Whoever writes 15 without decimals does not mean 1.2 by 1,200.
        if mark == "," and not self.mark and self._some(r"^[+-]?\d+$") and self._some(r",\d\d0$"):
            doubts.add(",")
        return mark, doubts

    def _some(self, pattern: str) -> bool:
        return self.text.str.contains(pattern).any()

    @cached_property
    def _valid(self) -> dict[Mark, pl.Series]:
        return {mark: self.text.str.contains(NUMBER[mark]).fill_null(False) for mark in _OTHER}

    def _proves(self, mark: Mark) -> pl.Series:
        return self._valid[mark] & ~self._valid[_OTHER[mark]]

    def _has(self, mark: Mark) -> pl.Series:
        return self.text.str.contains(mark, literal=True).fill_null(False)

    def _without_unit(self, text: pl.Series) -> pl.Series:
        """Take off a unit or a currency, if every cell has the same one."""
        first = text.drop_nulls().head(1).str.replace(_AFFIXED, "${2}${4}")
        if first.is_empty() or not first[0]:
            return text
        if not text.str.replace(_AFFIXED, "${2}${4}").eq(first[0]).all():
            return text
        if not text.str.contains(_AFFIXED).all():
            return text
        self.unit = first[0]
        return text.str.replace(_AFFIXED, "${1}${3}")


def _respelled(words: pl.Series) -> pl.Series:
    """Gaps as nulls; signs, digits and exponents in ASCII; no spaces between thousands."""
    text = words.set(words.str.contains(MISSING).fill_null(False), None)
    if not text.str.contains(r"[^-+0-9.,eE]").any():
        return text
    text = text.str.replace_many(_LOOKALIKES)
    text = text.str.replace(r"(\d)(?:[dD]|\s?[x×*]\s?10\^)([+-]?\d+)$", "${1}e${2}")
    spaced = text.str.contains(r"^[+-]?\d{1,3}(?:[\s'’]\d{3})+(?:[.,]\d*)?$").fill_null(False)
    return text.str.replace_all(r"[\s'’]", "").zip_with(spaced, text)
