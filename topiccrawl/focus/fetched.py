"""A fetched page in the form that the guide takes, and what can be read from its blocks of text alone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from zlib import crc32

import numpy as np

from topiccrawl.pages.links import NO_BLOCK
from topiccrawl.urls.links import Link

from .texts import EMPTY

WORDINGS = 8192  # Wordings are told apart by a hash with this many values.
_ANCHOR_SEARCH = 5000  # An anchor is looked for in this many characters after the one before it.
# A word in Latin letters, or else one sign or Chinese character. The text before an anchor is read backwards.
_NEXT_WORD = re.compile(r" ?([a-zA-Z]{0,12}+(?<=[a-zA-Z])|.?)")


def fingerprint(text: str) -> int:
    """A number for a text that is the same in every process, unlike `hash`."""
    return crc32(text.encode(errors="replace"))


@dataclass
class Fetched:
    """A page as it came. A failed request is a page with no text."""

    key: str
    url: str
    title: str = ""
    #: The lines of the main text.
    blocks: Sequence[str] = ()
    #: The level, 1 to 6, of each block that is a heading.
    headings: Mapping[int, int] = field(default_factory=dict)
    links: Sequence[Link] = ()
    #: For each link, the number of the block that holds it. A link in a menu or footer has NO_BLOCK.
    link_blocks: Sequence[int] = ()
    #: The keys of the redirects that led here, from the one that was asked for.
    via: Sequence[str] = ()
    #: The ISO 639-1 code of the main text, if it is known.
    language: str = ""
    example: bool = False
    #: The page's relevance, where the user's own model gives it.
    verdict: float = np.nan
    #: 1 or 0, where the user has corrected the verdict.
    corrected: float = np.nan
    #: Any number that changes when the stored page does.
    version: int = 0

    def wordings(self, anchors: Sequence[str], holders: np.ndarray) -> np.ndarray:
        """For each link in the main text, hashes of the word before its anchor, the word after, and its capitals.

        Stop words count here. They tell "beat <a>Carl Lewis</a>" from "in <a>Milan</a>" when neither name is known.
        """
        wordings = np.zeros((len(anchors), 3), np.int16)
        signs: list[str] = []
        rows, last_holder, position = [], NO_BLOCK, 0
        for row, (anchor, holder) in enumerate(zip(anchors, holders.tolist(), strict=True)):
            if holder == NO_BLOCK or not anchor:
                continue
            block = self.blocks[holder]
            if holder != last_holder:
                position, last_holder = 0, holder
            if (start := block.find(anchor, position, position + _ANCHOR_SEARCH)) < 0:
                continue
            position = start + len(anchor)
            before = _NEXT_WORD.match(block[max(0, start - 13) : start][::-1])
            after = _NEXT_WORD.match(block[position : position + 13])
            assert before and after
            capitals = "".join(["A" if word[0].isupper() else "a" for word in anchor.split(None, 3)])
            rows.append(row)
            signs += "<" + before[1].lower(), ">" + after[1].lower(), capitals
        if rows:
            wordings[rows] = np.array([fingerprint(sign) % WORDINGS for sign in signs]).reshape(-1, 3)
        return wordings

    def headings_above(self, title: int) -> tuple[int, np.ndarray, np.ndarray]:
        """The page's main heading, and each block's section heading and nearest sub-heading, as text numbers.

        `title` is the number of the title, which the blocks follow. The arrays end with an extra EMPTY, which is
        what NO_BLOCK picks.
        """
        sections, subheadings = [EMPTY] * (len(self.blocks) + 1), [EMPTY] * (len(self.blocks) + 1)
        headings = sorted(self.headings.items())
        main = title + 1 + headings.pop(0)[0] if headings and headings[0][1] == 1 else title
        section_level = min((level for _, level in headings), default=0)
        ends = [block for block, _ in headings[1:]] + [len(self.blocks)]
        section = EMPTY
        for (block, level), end in zip(headings, ends, strict=False):
            heading = title + 1 + block
            if level == section_level:
                section = heading
            sections[block:end], subheadings[block:end] = [section] * (end - block), [heading] * (end - block)
        return main, np.array(sections), np.array(subheadings)
