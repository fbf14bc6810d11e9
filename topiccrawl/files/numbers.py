"""Numbers as spreadsheets of different countries write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

_SPACERS = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_FORMS = {
    ".": re.compile(r"[+-]?(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?(?:[eE][+-]?\d+)?"),
    ",": re.compile(r"[+-]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:[eE][+-]?\d+)?"),
}


def parse_number(text: str, decimal_mark: str | None = None) -> float:
    """The finite number in `text`, or a ValueError that says what is wrong.

    Where the decimal mark is not known, `1.234` has a decimal point and `1,234` is refused.
    """
    readings = _readings(text)
    if not readings:
        raise ValueError(f"{text[:40]!r} is not a number")
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    if decimal_mark is None and "." in text:
        decimal_mark = "."
    if decimal_mark in readings:
        return readings[decimal_mark]
    raise ValueError(
        f"{text!r} could be {readings['.']:g} or {readings[',']:g}; "
        "save numbers with a decimal point and no thousands separator"
    )


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks of those `texts` that can be read in one way only."""
    return {mark for readings in map(_readings, texts) if len(readings) == 1 for mark in readings}


def _readings(text: str) -> dict[str, float]:
    """The value of `text` under each decimal mark that fits it."""
    text = _SPACERS.sub("", unicodedata.normalize("NFKC", text).strip()).replace("−", "-")
    readings = {}
    for mark, form in _FORMS.items():
        if form.fullmatch(text):
            try:
                value = float(text.replace("," if mark == "." else ".", "").replace(",", "."))
            except ValueError:
                continue
            if math.isfinite(value):
                readings[mark] = value
    return readings
