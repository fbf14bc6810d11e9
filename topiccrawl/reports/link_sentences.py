"""The sentence around each link of a page, worked out from the stored text, anchors and line numbers."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from topiccrawl.storage import Page
from topiccrawl.text.passages import sentence

#: An anchor that may stand anywhere in a longer stretch than this gets no sentence.
_LONGEST_DOUBT = 400
_MOST_OCCURRENCES = 50


class LinkSentences:
    """`page` needs its text and its links."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._lines = page.text.split("\n")
        # A pipeline may have changed the links or the text, and then the numbers of their lines no longer hold.
        blocks = page.link_blocks or []
        self._blocks = (
            blocks if len(blocks) == len(page.links) and max(blocks, default=0) < len(self._lines) else []
        )
        self._places: dict[int, dict[int, tuple[int, int]]] = {}

    def around(self, number: int) -> str:
        """The sentence of `page.links[number]`. It is empty where the stored text does not tell which one it is."""
        anchor = self._page.links[number].anchor
        if not self._blocks or (block := self._blocks[number]) < 0:
            return self._outside_main_text(anchor)
        line = self._lines[block]
        if line in anchor:  # The link is a whole line, or a card of several.
            return anchor
        if block not in self._places:
            self._places[block] = self._places_in(block)
        if number not in self._places[block]:  # Its anchor is a picture's label, which is on no line.
            return ""
        start, end = self._places[block][number]
        return sentence(line, start, end) if end - start <= _LONGEST_DOUBT else ""

    @cached_property
    def _links_by_block(self) -> dict[int, list[int]]:
        numbers = defaultdict(list)
        for number, block in enumerate(self._blocks):
            numbers[block].append(number)
        return numbers

    def _places_in(self, block: int) -> dict[int, tuple[int, int]]:
        """For each link of a line, the stretch in which its anchor must stand.

        Links are stored in the page's order. That tells apart the anchors that a line repeats, such as "here".
        """
        line, links = self._lines[block], self._page.links
        starts, position = {}, 0
        for number in self._links_by_block[block]:
            anchor = links[number].anchor
            # A target that the page has linked before is out of order.
            if (start := next(_occurrences(anchor, line, position), -1)) >= 0:
                starts[number], position = start, start + len(anchor)
        places, position = {}, len(line)
        for number, start in reversed(starts.items()):
            anchor = links[number].anchor
            *_, position = start, *_occurrences(anchor, line[:position], start)
            places[number] = start, position + len(anchor)
        for number in set(self._links_by_block[block]) - places.keys():
            if found := list(_occurrences(links[number].anchor, line)):
                places[number] = found[0], found[-1] + len(links[number].anchor)
        return places

    @cached_property
    def _other_lines(self) -> dict[str, None]:
        """The lines that can hold a link which has no line of the main text."""
        main = set(self._lines) if self._blocks else set()
        return dict.fromkeys(line for line in self._page.full_text.split("\n") if line not in main)

    @cached_property
    def _other_text(self) -> str:
        return "\n".join(self._other_lines)

    def _outside_main_text(self, anchor: str) -> str:
        if anchor in self._other_lines:
            return anchor
        text = self._other_text
        found = list(islice(_occurrences(anchor, text), 2))
        if len(found) != 1:
            return ""
        line_start = text.rfind("\n", 0, found[0]) + 1
        line_end = text.find("\n", found[0])
        start = found[0] - line_start
        return sentence(text[line_start : line_end if line_end >= 0 else None], start, start + len(anchor))


def _occurrences(anchor: str, text: str, start: int = 0) -> Iterator[int]:
    """Where `anchor` stands in `text`, other than inside a longer word of a script that has spaces and case."""
    for _ in range(_MOST_OCCURRENCES if anchor else 0):
        if (start := text.find(anchor, start)) < 0:
            return
        end = start + len(anchor)
        if not (_joins(text[start - 1 : start], anchor[0]) or _joins(anchor[-1], text[end : end + 1])):
            yield start
        start += 1


def _joins(left: str, right: str) -> bool:
    return right.islower() and (left.islower() or left.isupper())
