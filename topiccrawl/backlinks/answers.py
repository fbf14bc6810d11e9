"""What providers have answered. The study keeps it page by page, so that no query is paid for twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from topiccrawl.storage import StoredStudy
from topiccrawl.urls.addresses import web_url

# A stored value must stay well below MongoDB's 16 MB.
_LINKS_IN_A_PAGE = 5000


class Evidence(StrEnum):
    """What a provider knows of a backlink. The values are stored."""

    #: A page that names the target. It counts only once it is fetched and seen to link.
    HIT = "search hit"
    #: A page that links to the target.
    PAGE = "linking page"
    #: A site, and how many of its pages link to the target.
    COUNT = "page count"
    #: A site that links to the target, from an unknown number of pages.
    HOST = "linking host"


class Backlink(NamedTuple):
    #: The page, or else the site's front page.
    url: str
    evidence: str
    pages: int = 1


def web_links(links: Iterable[Backlink]) -> list[Backlink]:
    """The links whose address is a `web_url`, in that form. All that reads a stored answer relies on it."""
    return [Backlink(url, link.evidence, link.pages) for link in links if (url := web_url(link.url))]


@dataclass
class Answer:
    """All or some of what one provider says about one target."""

    links: list[Backlink] = field(default_factory=list)
    complete: bool = True
    #: Why there may be backlinks beside these, though there is no more to ask.
    gap: str = ""
    #: The wave in which each of its pages came.
    waves: list[int] = field(default_factory=list)


class Answers:
    """A study's answers, which all its crawls share."""

    def __init__(self, study: StoredStudy, collection: str = "backlinks") -> None:
        self._documents = study.answers(collection)
        self._by_target: dict[str, dict[str, Answer]] = defaultdict(dict)
        for key, page in self._documents.items():
            provider, target, _ = key.split(" ")
            self._extend(provider, target, page)

    def _extend(self, provider: str, target: str, page: dict[str, Any]) -> None:
        answer = self._by_target[target].setdefault(provider, Answer(complete=False))
        if not answer.complete:  # A longer answer that was replaced may have left later pages behind.
            answer.links += (Backlink(*link) for link in page["links"])
            answer.complete, answer.gap = page["complete"], page["gap"]
            answer.waves.append(page["wave"])

    def __iter__(self) -> Iterator[tuple[str, str, Answer]]:
        """Each target, provider and answer."""
        for target, answers in sorted(self._by_target.items()):
            yield from ((target, provider, answer) for provider, answer in answers.items())

    def of(self, provider: str, target: str) -> Answer:
        return self._by_target[target].get(provider) or Answer(complete=False)

    def links_to(self, target: str) -> Iterator[Backlink]:
        """The backlinks to `target`, from all providers."""
        return (link for answer in self._by_target[target].values() for link in answer.links)

    def pages_since(self, provider: str, wave: int) -> int:
        """How many pages of results the provider has given from this wave on."""
        return sum(came >= wave for _, name, answer in self if name == provider for came in answer.waves)

    def add(self, provider: str, target: str, pages: Sequence[Answer], wave: int) -> None:
        """Store the next pages of an answer, in one write."""
        numbered = enumerate(pages, len(self.of(provider, target).waves) + 1)
        stored = {
            f"{provider} {target} {number:04}": {
                "wave": wave,
                "links": page.links,
                "complete": page.complete,
                "gap": page.gap,
            }
            for number, page in numbered
        }
        self._documents.put(stored)
        for page in stored.values():
            self._extend(provider, target, page)

    def replace(self, provider: str, target: str, answer: Answer, wave: int) -> None:
        """Store a whole answer in the place of any earlier one."""
        self._by_target[target].pop(provider, None)
        links = web_links(answer.links)
        starts = range(0, len(links) or 1, _LINKS_IN_A_PAGE)
        pages = [Answer(links[at : at + _LINKS_IN_A_PAGE], at == starts[-1], answer.gap) for at in starts]
        self.add(provider, target, pages, wave)
