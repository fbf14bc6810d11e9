"""Fonts and text widths for the still picture."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

# Matplotlib ships this one, so text is measured alike on every machine.
_BASE = "DejaVu Sans"
CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei", "Noto Sans SC"),
    *("Hiragino Sans GB", "SimHei", "WenQuanYi Zen Hei", "Noto Sans CJK JP", "Arial Unicode MS"),
)
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plain_line(text: str) -> str:
    """`text` on one line, with a space for each character that XML forbids."""
    return _NOT_XML.sub(" ", text)


@cache
def _font(family: str) -> FT2Font:
    return font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))


@cache
def _advance(character: str) -> float:
    font = _font(_BASE)
    if unicodedata.east_asian_width(character) in "WF" or not font.get_char_index(ord(character)):
        return 1.0
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100


def text_width(text: str) -> float:
    """The width of `text` in ems."""
    return sum(map(_advance, text))


def shorten(text: str, ems: float) -> str:
    """`text` on one line, cut to about this width."""
    text = plain_line(text[:200])
    if text_width(text) <= ems:
        return text
    while text_width(text) > ems - 1:
        text = text[:-1]
    return f"{text}…"


def choose_fonts(texts: Iterable[str]) -> tuple[list[str], str]:
    """Installed font families that draw `texts`, and the characters that none of them has."""
    families = [_BASE]
    missing = _lacking(_BASE, set("".join(texts)))
    installed = {font.name for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name}
    for family in [*(name for name in CHINESE_FONTS if name in installed), *sorted(installed)]:
        if missing and (still_missing := _lacking(family, missing)) != missing:
            families.append(family)
            missing = still_missing
    return families, "".join(sorted(filter(str.isalpha, missing)))


def _lacking(family: str, characters: set[str]) -> set[str]:
    font = _font(family)
    return {character for character in characters if not font.get_char_index(ord(character))}
