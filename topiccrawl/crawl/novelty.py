"""What a page adds to the pages of its site that were read before it."""

from collections import Counter
from collections.abc import Collection, Iterable

from topiccrawl.storage import Link, Page

#: A page counts for at most this many new hosts, so that one long list does not promote its whole folder.
_MOST_HOSTS = 10
#: What new text, or a new link to a known host, is worth beside a new host.
_SMALL_NEWS = 0.2
#: Text is new if it has this many new characters, or this share of new ones.
_NEW_CHARACTERS, _NEW_SHARE = 100, 0.2


class Novelty:
    def __init__(self) -> None:
        self._hosts: set[str] = set()
        self._lines: set[int] = set()

    def of(self, page: Page, new_links: Collection[Link]) -> float:
        """The page's worth in new hosts. It is 0 if the page has no `new_links` to other sites and no new text."""
        hosts = {link.site for link in new_links} - self._hosts
        self._hosts |= hosts
        lines = dict(enumerate(page.text.split("\n")))
        new = {number: line for number, line in lines.items() if hash(line) not in self._lines}
        self._lines.update(map(hash, new.values()))
        has_news = bool(new_links) or _is_much(page, new.keys(), new.values())
        return min(len(hosts), _MOST_HOSTS) + _SMALL_NEWS * has_news


def _is_much(page: Page, numbers: Collection[int], lines: Iterable[str]) -> bool:
    """Whether the new lines hold much text. Anchors do not count, or each list of a faceted search would."""
    linked: Counter[int] = Counter()
    for link, number in zip(page.links, page.link_blocks or (), strict=False):
        if number in numbers:
            linked[number] += _characters(link.anchor)
    needed, found = min(_NEW_CHARACTERS, _NEW_SHARE * len(page.text)), 0
    for number, line in zip(numbers, lines, strict=True):
        found += max(0, _characters(line) - linked[number])
        if found > needed:
            return True
    return False


def _characters(text: str) -> int:
    return sum(map(str.isalnum, text))
