"""The user's own CSS selectors for a site's body, noise, date and author. They stand above the built-in rules."""

from typing import NamedTuple

from turbohtml import Document, Element

from topiccrawl.pages.layout import NOISE, Layout, one_line

_LONGEST_VALUE = 200


class Selectors(NamedTuple):
    """Where one is empty, or matches nothing on a page, the built-in rules apply."""

    body: str = ""
    noise: str = ""
    date: str = ""
    author: str = ""

    def lay_out(self, document: Document) -> tuple[Layout, list[int]]:
        """The page's layout without the noise, and the numbers of the lines in the body."""
        if not (self.noise or self.body):
            return Layout(document), []
        noise = document.select(self.noise) if self.noise else []
        bodies = set(document.select(self.body) if self.body else ())
        for element in noise:
            if element != document.root:
                element.wrap(Element(NOISE))
        # Any element can be the body, and only a block gets a box.
        bodies |= {
            one.wrap(Element("div")) for one in bodies if one.tag not in ("html", "tr", "td", "th", "li")
        }
        layout = Layout(document)
        boxes = [box for box in layout.boxes if box.element in bodies]
        return layout, sorted({number for box in boxes for number in range(box.start, box.end)})


NO_SELECTORS = Selectors()


def values_at(document: Document, selector: str) -> list[str]:
    """What each matching element states: its `datetime` or `content`, or else its text."""
    elements = document.select(selector)
    return [
        one_line(one.attr("datetime") or one.attr("content") or one.text, _LONGEST_VALUE) for one in elements
    ]
