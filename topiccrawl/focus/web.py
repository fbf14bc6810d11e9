"""The part of the web that a crawl has seen, in columns that scorers can compute on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.text.words import Tokenizer
from topiccrawl.urls.addresses import host_of

from .columns import Columns
from .outline import NO_BLOCK
from .texts import EMPTY, Numbering, Texts

NOT_FETCHED = -1
NO_PARENT = -1
TEMPLATE_PAGES, TEMPLATE_SHARE = 3, 0.5
PROSE_WORDS = 30
EXPLORING_PAGES = 300  # a smaller crawl cannot afford to look around much
_PAGE_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp)\b|(?<=[a-zA-Z])(?=[0-9])|(?<=[a-z])(?=[A-Z])")
_NAME = re.compile(r"[^\0/?~.0-9][^\0/?.]*")
_NUMBER = re.compile(r"[0-9][^\0/?.]*")


class OutLink(NamedTuple):
    key: str
    url: str
    anchor: str
    block: int = NO_BLOCK
    """The number of the block that holds the link. Links in menus and footers have none."""


@dataclass
class Document:
    """A fetched page. A failed request is a document with no text."""

    key: str
    url: str
    title: str = ""
    blocks: Sequence[str] = ()
    headings: Mapping[int, int] = field(default_factory=dict)
    """The level, 1 to 6, of each block that is a heading."""
    links: Sequence[OutLink] = ()
    #: The keys of the redirects that led here, from the one that was asked for.
    via: Sequence[str] = ()
    example: bool = False
    verdict: float = np.nan
    """The page's relevance, where the user's own model gives it."""


class Web:
    """Targets (every URL met), pages (the fetched ones) and links, each numbered in order of arrival.

    Columns named for a text hold its number in `texts`. A page's texts lie together: the title at
    `first_text`, then its blocks up to `last_block`, then its anchors and the words of new URLs.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.texts = Texts(tokenizer)
        self.numbers: dict[str, int] = {}
        self.urls: list[str] = []
        #: Hosts, folders and URL shapes such as `~a/0.a`, numbered in one series.
        self.groups = Numbering()
        self.targets = Columns(
            host=np.int32,
            folder=np.int32,
            shape=np.int32,
            url_words=np.int32,
            page=np.int32,
            depth=np.int32,
            parent=np.int32,
            reach=np.float32,
        )
        self.pages = Columns(
            target=np.int32,
            example=bool,
            verdict=np.float32,
            relevance=np.float32,
            relevant=bool,
            cosine=np.float32,
            first_text=np.int32,
            last_block=np.int32,
            heading=np.int32,
            first_link=np.int32,
            links=np.int32,
            fingerprint=np.int64,
        )
        self.links = Columns(
            page=np.int32,
            target=np.int32,
            anchor=np.int32,
            block=np.int32,
            subheading=np.int32,
            section=np.int32,
        )
        self._blocks = Columns(page=np.int32, text=np.int32, fingerprint=np.int64)

    def add_targets(self, keys: Sequence[str], urls: Sequence[str], parent: int = NO_PARENT) -> np.ndarray:
        """The numbers of these pages, which are added if new. `parent` is the target that links to them."""
        new = {key: url for key, url in zip(keys, urls, strict=True) if key not in self.numbers}
        if new:
            self.numbers.update(zip(new, count(len(self.urls))))
            self.urls += new.values()
            paths = "\0".join([key.partition("/")[2] for key in new])
            shapes = _NAME.sub("a", _NUMBER.sub("0", paths)).split("\0")
            words = _PAGE_SUFFIX.sub(" ", unquote(paths.replace("%00", ""))).split("\0")
            group = self.groups.__getitem__
            self.targets.append(
                len(new),
                host=list(map(group, map(host_of, new.values()))),
                folder=[group(key[: key.rfind("/", 0, -1) + 1] or key) for key in new],
                shape=[group("/" + shape) for shape in shapes],
                url_words=self.texts.add(words) + np.arange(len(new)),
                page=NOT_FETCHED,
                depth=0 if parent == NO_PARENT else np.iinfo(np.int32).max,
                parent=parent,
            )
        return np.array(list(map(self.numbers.__getitem__, keys)), np.int32)

    def add(self, document: Document) -> int:
        """Add a fetched page with its links, and return its number."""
        page = len(self.pages)
        names = [*document.via, document.key]
        (target,) = self.add_targets(names[:1], [document.url])
        self.targets["page"][[self.numbers.setdefault(name, int(target)) for name in names]] = page
        keys, urls, anchors, blocks = zip(*document.links, strict=True) if document.links else ((),) * 4
        title = self.texts.add([document.title, *document.blocks, *anchors])
        first_block, size = title + 1, len(document.blocks)
        heading, sections, subheadings = _headings_above(document, title)
        holders = np.array(blocks, np.int32)
        rows = self.links.append(
            len(keys),
            page=page,
            target=self.add_targets(keys, urls, target),
            anchor=first_block + size + np.arange(len(keys)),
            block=np.where(holders == NO_BLOCK, EMPTY, first_block + holders),
            section=sections[holders],
            subheading=subheadings[holders],
        )
        self._note_paths(target, self.links["target"][rows], document.example)
        self.pages.append(
            1,
            target=target,
            example=document.example,
            verdict=document.verdict,
            first_text=title,
            last_block=title + size,
            heading=heading,
            first_link=rows.start,
            links=len(keys),
            fingerprint=hash(tuple(document.blocks)),
        )
        texts = first_block + np.arange(size)
        own = ~self._link_lists(texts, self.links["anchor"][rows], holders)
        fingerprints = np.array(list(map(hash, document.blocks)), np.int64)
        self._blocks.append(own.sum(), page=page, text=texts[own], fingerprint=fingerprints[own])
        return page

    def _note_paths(self, source: int, targets: np.ndarray, example: bool) -> None:
        """`reach` is the chance that random clicks from a seed take the likeliest path to a target on its host.

        An example shows what to look for, and is no way into a site, so it has none.
        """
        reach = self.targets["reach"]
        if self.targets["parent"][source] == NO_PARENT:
            reach[source] = not example
        depth = self.targets["depth"]
        depth[targets] = np.minimum(depth[targets], depth[source] + 1)
        inner = targets[self.targets["host"][targets] == self.targets["host"][source]]
        reach[inner] = np.maximum(reach[inner], reach[source] / (len(targets) + 1))

    def _link_lists(self, blocks: np.ndarray, anchors: np.ndarray, holders: np.ndarray) -> np.ndarray:
        """Which blocks are only links. Beside a page's own prose they are a menu; without it, its content."""
        lengths = self.texts.lengths(blocks)
        linked = np.bincount(holders + 1, self.texts.lengths(anchors), len(blocks) + 1)[1:]
        only_links = linked >= lengths
        return only_links & (lengths[~only_links].sum() >= PROSE_WORDS)

    def own_words(self, page: int) -> np.ndarray:
        """The words of a page's title and blocks."""
        first, last = self.pages["first_text"][page], self.pages["last_block"][page]
        return self.texts.word_numbers(first, last + 1)

    def way_in(self, targets: np.ndarray) -> np.ndarray:
        """A priority for lying near a seed. Lists of relevant pages do, and are too rare to be learned in time."""
        return self.targets["reach"][targets] ** (1 / 3) * min(1.0, len(self.pages) / EXPLORING_PAGES)

    def chosen(self, pages: np.ndarray) -> np.ndarray:
        """Those of `pages` that a link led to. Seeds and examples were given, and say nothing about links."""
        return pages[self.targets["parent"][self.pages["target"][pages]] != NO_PARENT]

    def links_of(self, pages: np.ndarray) -> np.ndarray:
        """The rows in `links` of these pages' links."""
        sizes = self.pages["links"][pages]
        return np.repeat(self.pages["first_link"][pages] - sizes.cumsum() + sizes, sizes) + np.arange(
            sizes.sum()
        )

    def link_texts(self, links: np.ndarray) -> list[np.ndarray]:
        """The four texts around these links: main heading, section heading, sub-heading and block."""
        blocks = self.links["block"][links]
        return [
            self.pages["heading"][self.links["page"][links]],
            self.links["section"][links],
            self.links["subheading"][links],
            np.where(blocks == EMPTY, self.links["anchor"][links], blocks),
        ]

    def page_words(self) -> csr_array:
        """Each page's word counts, from its title and the blocks that are not part of its host's template."""
        own = ~self._in_template()
        every = np.arange(len(self.pages), dtype=np.int32)
        pages = np.concatenate([every, every, self._blocks["page"][own]])
        urls = self.targets["url_words"][self.pages["target"]] * (
            self.pages["last_block"] > self.pages["first_text"]
        )
        texts = np.concatenate([self.pages["first_text"], urls, self._blocks["text"][own]])
        parts = csr_array(
            (np.ones(len(pages), np.float32), (pages, texts)), shape=(len(self.pages), len(self.texts))
        )
        return parts @ self.texts.counts()

    def _in_template(self) -> np.ndarray:
        """Which blocks stand on most pages of their host, as menus and footers do whatever their markup."""
        hosts = self.targets["host"][self.pages["target"]].astype(np.int64)
        distinct = np.zeros(len(self.pages), bool)  # copies of one page make no template
        distinct[np.unique(self.pages["fingerprint"] ^ hosts, return_index=True)[1]] = True
        pages = self._blocks["page"]
        _, kinds = np.unique(self._blocks["fingerprint"] ^ hosts[pages], return_inverse=True)
        _, once_a_page = np.unique(kinds * len(self.pages) + pages, return_index=True)
        seen_on = np.bincount(kinds[once_a_page], distinct[pages[once_a_page]])[kinds]
        return (
            seen_on >= np.maximum(TEMPLATE_PAGES, TEMPLATE_SHARE * np.bincount(hosts, distinct))[hosts[pages]]
        )


def _headings_above(document: Document, title: int) -> tuple[int, np.ndarray, np.ndarray]:
    """The page's main heading, and each block's section heading and nearest sub-heading, as text numbers.

    The arrays end with an extra EMPTY, which is what NO_BLOCK picks.
    """
    sections, subheadings = np.full((2, len(document.blocks) + 1), EMPTY, np.int32)
    headings = sorted(document.headings.items())
    main = title + 1 + headings.pop(0)[0] if headings and headings[0][1] == 1 else title
    section_level = min((level for _, level in headings), default=0)
    for (block, level), end in zip(headings, [block for block, _ in headings[1:]] + [-1], strict=False):
        subheadings[block:end] = title + 1 + block
        sections[block:end] = title + 1 + block if level == section_level else sections[block - 1]
    return main, sections, subheadings
