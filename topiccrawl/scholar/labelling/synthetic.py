"""Synthetic, model-labelled homepages of invented people, from the grammar in `data/synthetic/`.

In the grammar's text, `¶` starts a line, and `§label` starts a line and sets the label from there on.
"""

import random
import re
from importlib.resources import files

from topiccrawl.scholar.labelling.grammar import Grammar
from topiccrawl.scholar.lines import LabelledPage

_BREAKS = re.compile(r"(?<=\w{3}[.,]) |(?<=[。；])")


def page_grammar(seed: int = 0) -> Grammar:
    sources = sorted(
        (files("topiccrawl.scholar") / "data" / "synthetic").iterdir(), key=lambda source: source.name
    )
    return Grammar("\n".join(source.read_text(encoding="utf-8") for source in sources), seed)


def _roughen(text: str, chance: random.Random) -> str:
    """A section as markup may leave it: broken within its entries, or with its heading run in."""
    draw = chance.random()
    if draw < 0.12:
        return _BREAKS.sub(lambda space: "¶" if chance.random() < 0.4 else space[0], text)
    if draw < 0.18:
        return re.sub(r"(?<=\S)¶", " ", text, count=1)
    return text


def draw_page(grammar: Grammar) -> LabelledPage:
    page = LabelledPage([], [])
    for section in grammar.expand("page").split("§")[1:]:
        label, _, text = section.partition(" ")
        parts = _roughen(text, grammar.random).split("¶")
        lines = [line for part in parts if (line := " ".join(part.split()))]
        page.lines.extend(lines)
        page.labels.extend([label] * len(lines))
    return page


def synthetic_pages(count: int, seed: int = 0) -> list[LabelledPage]:
    grammar = page_grammar(seed)
    return [draw_page(grammar) for _ in range(count)]
