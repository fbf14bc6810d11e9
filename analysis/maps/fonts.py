"""Fonts and text widths for the pictures."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import matplotlib
from PIL import ImageFont

# Matplotlib ships this font, so text is measured alike on every machine.
BASE_FONT = "DejaVu Sans"
CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei", "Noto Sans SC"),
    *("Hiragino Sans GB", "SimHei", "WenQuanYi Zen Hei", "Noto Sans CJK JP", "Arial Unicode MS"),
)
FONT_LIST = (
    "".join(f"'{name}', " for name in (BASE_FONT, "Helvetica", "Arial", *CHINESE_FONTS[:4])) + "sans-serif"
)
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plain_line(text: str) -> str:
    """`text` on one line, with a space for each character that XML forbids."""
    return _NOT_XML.sub(" ", text)


@cache
def _base_font() -> ImageFont.FreeTypeFont:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    return ImageFont.truetype(path, 1000, layout_engine=ImageFont.Layout.BASIC)


@cache
def _advance(character: str) -> float:
    return (
        1.0 if unicodedata.east_asian_width(character) in "WF" else _base_font().getlength(character) / 1000
    )


def text_width(text: str) -> float:
    """The width of `text` in ems."""
    return sum(map(_advance, text))


def shorten(text: str, ems: float) -> str:
    """`text` on one line, cut to about this width."""
    text = plain_line(text[:300])
    if text_width(text) <= ems:
        return text
    while text_width(text) > ems - 1:
        text = text[:-1]
    return f"{text}…"


def wrap(text: str, ems: float) -> list[str]:
    """`text` in lines of at most this width. They end at a space, where the script has any."""
    lines = [""]
    for character in plain_line(text):
        if text_width(lines[-1] + character) > ems:
            line, space, rest = lines[-1].rpartition(" ")
            lines[-1:] = [line, rest] if space else [rest, ""]
        lines[-1] += character
    return lines
