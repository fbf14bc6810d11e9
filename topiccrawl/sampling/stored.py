"""The samples as a study keeps them: their design, the URLs that each has tried, and the names of addresses."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import groupby, islice
from typing import Any, NamedTuple

from topiccrawl.storage.documents import Documents
from topiccrawl.storage.store import PAGES
from topiccrawl.storage.stored_study import StoredStudy
from topiccrawl.urls.addresses import page_key

_DESIGN = "sample-design"
_ROUNDS = "samples"
_KEYS_IN_A_DOCUMENT = 2000
_COLUMNS = ("key", "url", "site")


@dataclass
class Design:
    """The arguments that decide the samples. A later run must keep them, and may change only the samples' sizes."""

    #: This is "bfs" or "ip".
    method: str
    #: The start pages of breadth-first samples, each with its kind of task.
    starts: dict[str, str] = field(default_factory=dict)
    #: The sampled web is these suffixes. Without any it has no bounds.
    suffixes: list[str] = field(default_factory=list)
    #: The other arguments that matter, by name.
    others: dict[str, Any] = field(default_factory=dict)

    def difference(self, new: "Design") -> str | None:
        """The first argument in which `new` differs. It may leave the start pages out."""
        same = {
            "method": new.method == self.method,
            "seeds": not new.starts or set(map(page_key, new.starts)) == set(map(page_key, self.starts)),
            "suffix": set(new.suffixes) == set(self.suffixes),
            **{name: new.others.get(name) == value for name, value in self.others.items()},
        }
        return next((name for name in same if not same[name]), None)


class SampledPage(NamedTuple):
    sample: str
    level: int
    key: str
    url: str
    site: str


class SampleLog:
    """Writes the samples anew, round by round."""

    def __init__(self, study: StoredStudy, design: Design) -> None:
        study.documents("meta").put({_DESIGN: asdict(design)})
        self._rounds = study.documents(_ROUNDS)
        self._rounds.clear()
        self._written = 0

    def add_round(self, tried: Iterable[tuple[str, int, str]]) -> None:
        documents = {}
        for (sample, level), entries in groupby(tried, key=lambda entry: entry[:2]):
            keys = (key for _, _, key in entries)
            while some := list(islice(keys, _KEYS_IN_A_DOCUMENT)):
                self._written += 1
                documents[f"{self._written:09}"] = {"sample": sample, "level": level, "keys": some}
        self._rounds.put(documents)


def stored_design(study: StoredStudy) -> Design | None:
    design = study.documents("meta").get(_DESIGN)
    return Design(**design) if design else None


def sampled_pages(study: StoredStudy) -> Iterator[SampledPage]:
    """The pages of every sample, in the order of picking. A page in two samples comes twice."""
    pages = {row["key"]: (row["url"], row["site"]) for row in study.store.scan(PAGES, {"skip": ""}, _COLUMNS)}
    for _, tried in study.documents(_ROUNDS).items():
        for key in tried["keys"]:
            if page := pages.get(key):
                yield SampledPage(tried["sample"], tried["level"], key, *page)


def address_names(study: StoredStudy) -> Documents:
    """The host names of the addresses that gave a page."""
    return study.documents("address-names")
