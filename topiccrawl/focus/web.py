"""The part of the web that a crawl has seen, in columns that scorers can compute on."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress, count, repeat
from urllib.parse import unquote

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.judge.arrays import mask_of, ranges
from topiccrawl.pages.links import NO_BLOCK
from topiccrawl.text.words import Tokenizer
from topiccrawl.urls.addresses import host_of, page_key

from .columns import Columns
from .fetched import Fetched, fingerprint
from .texts import EMPTY, Numbering, Texts

NOT_FETCHED = -1
NO_PARENT = -1
#: The columns of `Web.targets` that hold the number of a group.
GROUP_KINDS = ("host", "folder", "shape")
#: A block is part of a host's template if it stands on this many of its pages, and on this share of them.
TEMPLATE_PAGES, TEMPLATE_SHARE = 3, 0.5
PROSE_WORDS = 30  # A page with fewer words outside links is judged by its links too.
MENU_LINKS = 5  # Of the links to one URL from outside the main texts, only this many are kept.
WORDS_LIKE_A_LINK = 25  # This many words take about as much memory as one link.
TITLE_WEIGHT, URL_WEIGHT = 3, 2
#: The extra weight of a page's first word, and the number of words after which a quarter of it is left.
OPENING_WEIGHT, OPENING_WORDS = 3, 60
EXPLORING_PAGES = (
    300  # The bonus for lying near a seed reaches its full size when the crawl has this many pages.
)
_UNKNOWN_DEPTH = np.iinfo(np.int32).max
# These split the path of a URL into words, and reduce it to its shape.
_PAGE_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp)\b|(?<=[a-zA-Z])(?=[0-9])|(?<=[a-z])(?=[A-Z])")
_NAME = re.compile(r"[^\0/?~.0-9][^\0/?.]*")
_NUMBER = re.compile(r"[0-9][^\0/?.]*")
_link_key = lru_cache(maxsize=30_000)(page_key)  # Menus repeat on every page of a site.


class Web:
    """Targets (every URL met), pages (the fetched ones) and links, each numbered in order of arrival.

    Columns named for a text hold its number in `texts`. A page's texts lie together: the title at
    `first_text`, then its blocks up to `last_block`, then its anchors and the words of new URLs.
    A page's `lead` is how much its links are trusted. That is about its relevance, once the topic has been found.
    Its `load` is the room that it takes, and its `promise` the priority of its best link while it is shelved.
    """

    def __init__(self, tokenizer: Tokenizer, keywords: Iterable[str] = ()) -> None:
        self.texts = Texts(tokenizer, keywords)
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
            menu_links=np.int8,
        )
        self.pages = Columns(
            target=np.int32,
            example=bool,
            verdict=np.float32,
            corrected=np.float32,
            relevance=np.float32,
            relevant=bool,
            lead=np.float32,
            cosine=np.float32,
            first_text=np.int32,
            last_block=np.int32,
            heading=np.int32,
            first_link=np.int32,
            links=np.int32,
            first_part=np.int32,
            parts=np.int32,
            fingerprint=np.int64,
            answered=bool,
            version=np.int64,
            load=np.int32,
            promise=np.float32,
        )
        #: The sum of the pages' loads. A load is the room that a page's links and texts take, counted in links.
        self.load = 0
        self.links = Columns(
            page=np.int32,
            target=np.int32,
            anchor=np.int32,
            block=np.int32,
            subheading=np.int32,
            section=np.int32,
            wording=(np.int16, 3),
        )
        # The texts that a page is judged by. Only its blocks have a fingerprint, and can be part of a template.
        self.parts = Columns(page=np.int32, text=np.int32, weight=np.float32, fingerprint=np.int64, own=bool)

    def add_targets(
        self, keys: Sequence[str], urls: Sequence[str], parent: int = NO_PARENT, language: str = ""
    ) -> np.ndarray:
        """The numbers of these pages, which are added if new.

        `parent` is the target that links to them, and `language` that of its page.
        """
        numbers = np.fromiter(map(self.numbers.get, keys, repeat(-1)), np.int32, len(keys))
        unknown = (numbers < 0).nonzero()[0].tolist()
        if new := {keys[row]: urls[row] for row in unknown}:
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
                url_words=self.texts.add(words, language) + np.arange(len(new)),
                page=NOT_FETCHED,
                depth=0 if parent == NO_PARENT else _UNKNOWN_DEPTH,
                parent=parent,
            )
            numbers[unknown] = [self.numbers[keys[row]] for row in unknown]
        return numbers

    def add(self, fetched: Fetched) -> int:
        """Add a fetched page with its links, and return its number."""
        page = len(self.pages)
        names = [*fetched.via, fetched.key]
        if names[0] not in self.numbers:
            self.add_targets(names[:1], [fetched.url], language=fetched.language)
        target = self.numbers[names[0]]
        for name in names:
            self.targets["page"][self.numbers.setdefault(name, target)] = page
        self.urls[target] = fetched.url
        self.pages.append(
            1,
            target=target,
            example=fetched.example,
            verdict=fetched.verdict,
            corrected=fetched.corrected,
            version=fetched.version,
            first_part=len(self.parts),
            fingerprint=fingerprint("\n".join(fetched.blocks)),
            answered=bool(fetched.blocks or fetched.links),
        )
        self._add_parts(page, fetched, self.add_links(page, fetched))
        return page

    def add_links(self, page: int, fetched: Fetched) -> slice:
        """Add a new or shelved page's links and texts. Returns the rows of the links."""
        target, words_before = self.pages["target"][page], len(self.texts.tokens)
        anchors, ends, holders = self._new_links(fetched, target)
        title = self.texts.add([fetched.title, *fetched.blocks, *anchors], fetched.language)
        first_block, size = title + 1, len(fetched.blocks)
        heading, sections, subheadings = fetched.headings_above(title)
        rows = self.links.append(
            len(anchors),
            page=page,
            target=ends,
            anchor=np.arange(first_block + size, len(self.texts)),
            block=np.where(holders == NO_BLOCK, EMPTY, first_block + holders),
            section=sections[holders],
            subheading=subheadings[holders],
            wording=fetched.wordings(anchors, holders),
        )
        load = 1 + len(anchors) + (len(self.texts.tokens) - words_before) // WORDS_LIKE_A_LINK
        self.load += load
        self.pages.set(
            page,
            first_text=title,
            last_block=title + size,
            heading=heading,
            first_link=rows.start,
            links=len(anchors),
            load=load,
            promise=-np.inf,
        )
        return rows

    def _new_links(self, fetched: Fetched, source: int) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The anchors of the page's links that are worth keeping, their targets, and the blocks that hold them.

        A menu stands on every page of a site, and after a few times it says nothing new.
        """
        urls = [link.url for link in fetched.links]
        ends = self.add_targets(list(map(_link_key, urls)), urls, source, fetched.language)
        self._note_paths(source, ends, fetched.example)
        holders, menu_links = np.array(fetched.link_blocks, np.int32), self.targets["menu_links"]
        in_text = holders != NO_BLOCK
        kept = in_text | (menu_links[ends] < MENU_LINKS)
        menu_links[ends[kept & ~in_text]] += 1
        return [link.anchor for link in compress(fetched.links, kept.tolist())], ends[kept], holders[kept]

    def drop_links(self, pages: np.ndarray) -> None:
        """Forget these pages' links. Their texts and targets stay until `shelf` clears them away."""
        stays = ~mask_of(len(self.pages), pages)[self.links["page"]]
        self.pages.set(pages, links=0, load=0, first_text=0, last_block=0, heading=0)
        first = self.pages["first_link"]
        first[:] = np.append(self.links.keep(stays), 0)[first.clip(0, len(stays))]
        self.load = int(self.pages["load"].sum())
        # A waiting URL that has lost its menu links may keep new ones, up to MENU_LINKS again.
        in_menus = np.bincount(self.links["target"], self.links["block"] == EMPTY, len(self.targets))
        waiting = self.targets["page"] == NOT_FETCHED
        self.targets["menu_links"][waiting] = in_menus[waiting].clip(max=MENU_LINKS)

    def withdraw(self, pages: np.ndarray) -> np.ndarray:
        """Make these pages empty, and their URLs unfetched. Returns the targets of those."""
        self.drop_links(pages)
        parts = ranges(self.pages["first_part"][pages], self.pages["parts"][pages])
        self.parts.set(parts, weight=0, fingerprint=0)
        self.pages.set(pages, example=False, verdict=np.nan, promise=-np.inf)
        targets = np.flatnonzero(np.isin(self.targets["page"], pages))
        self.targets["page"][targets] = NOT_FETCHED
        return targets

    def page_of(self, key: str) -> int | None:
        """The number of the page that a URL gave, if it was fetched."""
        page = self.targets["page"][self.numbers[key]] if key in self.numbers else NOT_FETCHED
        return None if page == NOT_FETCHED else int(page)

    def _add_parts(self, page: int, fetched: Fetched, links: slice) -> None:
        """Note the texts that a page is judged by. Its title, URL and first lines tell most, so they weigh more."""
        title, url = self.pages["first_text"][page], self.targets["url_words"][self.pages["target"][page]]
        written = fetched.blocks
        blocks = np.arange(title + 1, title + 1 + len(written))
        lengths = self.texts.lengths(blocks)
        holders = np.maximum(self.links["block"][links] - title, 0)  # 0 stands for no block.
        linked = np.bincount(holders, self.texts.lengths(self.links["anchor"][links]), len(blocks) + 1)
        is_prose = linked[1:] < lengths
        prose = lengths * is_prose
        weights = 1 + is_prose * OPENING_WEIGHT / (1 + (prose.cumsum() - lengths / 2) / OPENING_WORDS) ** 2
        # Blocks that are only links are a menu beside a page's own prose, and its content where it has none.
        own = (is_prose | (prose.sum() < PROSE_WORDS)).nonzero()[0]
        names = [title, url if written else EMPTY]
        self.parts.append(
            len(own) + 2,
            page=page,
            text=np.concatenate([names, blocks[own]]),
            weight=np.concatenate([[TITLE_WEIGHT, URL_WEIGHT], weights[own]]),
            fingerprint=[0, 0, *(fingerprint(written[block]) for block in own.tolist())],
            own=True,
        )
        self.pages["parts"][page] = len(own) + 2

    def _note_paths(self, source: int, targets: np.ndarray, example: bool) -> None:
        """Update the `depth` and `reach` of the targets that `source` links to.

        `reach` is the chance that random clicks from a seed take the likeliest path to a target on its host. An example
        only describes the topic, so no path starts there.
        """
        reach = self.targets["reach"]
        if self.targets["parent"][source] == NO_PARENT:
            reach[source] = not example
        depth = self.targets["depth"]
        depth[targets] = np.minimum(depth[targets], depth[source] + 1)
        inner = targets[self.targets["host"][targets] == self.targets["host"][source]]
        reach[inner] = np.maximum(reach[inner], reach[source] / (len(targets) + 1))

    def own_words(self, page: int) -> np.ndarray:
        """The words of a page's title and blocks."""
        first, last = self.pages["first_text"][page], self.pages["last_block"][page]
        return self.texts.word_numbers(first, last + 1)

    def way_in(self, targets: np.ndarray) -> np.ndarray:
        """A bonus for lying near a seed. Lists of relevant pages often lie there, and are too rare to learn from."""
        return self.targets["reach"][targets] ** (1 / 3) * min(1.0, len(self.pages) / EXPLORING_PAGES)

    def chosen(self, pages: np.ndarray) -> np.ndarray:
        """Those of `pages` that a link led to. Seeds and examples were given, and say nothing about links."""
        return pages[self.targets["parent"][self.pages["target"][pages]] != NO_PARENT]

    def links_of(self, pages: np.ndarray) -> np.ndarray:
        """The rows in `links` of these pages' links."""
        return ranges(self.pages["first_link"][pages], self.pages["links"][pages])

    def links_among(self, pages: np.ndarray) -> np.ndarray:
        """A matrix with a 1 where one of these pages links to another from its main text."""
        links = self.links_of(pages)
        links = links[self.links["block"][links] != EMPTY]
        place = np.full(len(self.pages) + 1, len(pages))  # NOT_FETCHED picks the extra one at the end.
        place[pages] = np.arange(len(pages))
        among = np.zeros((len(pages), len(pages) + 1), np.float32)
        among[place[self.links["page"][links]], place[self.targets["page"][self.links["target"][links]]]] = 1
        return among[:, :-1]

    def link_texts(self, links: np.ndarray) -> list[np.ndarray]:
        """The four texts around these links: main heading, section heading, sub-heading and block."""
        blocks = self.links["block"][links]
        return [
            self.pages["heading"][self.links["page"][links]],
            self.links["section"][links],
            self.links["subheading"][links],
            np.where(blocks == EMPTY, self.links["anchor"][links], blocks),
        ]

    def page_words(self, pages: np.ndarray) -> csr_array:
        """These pages' weighted word counts, without the blocks that were found to be their hosts' templates."""
        sizes = self.pages["parts"][pages]
        rows = ranges(self.pages["first_part"][pages], sizes)
        weights = self.parts["weight"][rows] * self.parts["own"][rows]
        bounds = np.append(0, sizes.cumsum()).astype(np.int32)
        parts = csr_array((weights, self.parts["text"][rows], bounds), shape=(len(pages), len(self.texts)))
        return parts @ self.texts.counts()

    def new_page_words(self, page: int) -> tuple[np.ndarray, np.ndarray]:
        """The distinct words of a page that was just added, and their weighted counts.

        Unlike that of `page_words`, its cost does not grow with the vocabulary.
        """
        rows = slice(self.pages["first_part"][page], None)
        return self.texts.summed(self.parts["text"][rows], self.parts["weight"][rows])

    def find_templates(self) -> None:
        """Find the blocks that stand on most pages of their host, as menus and footers do whatever their markup."""
        blocks = np.flatnonzero(self.parts["fingerprint"])
        pages = self.parts["page"][blocks]
        hosts = self.targets["host"][self.pages["target"]].astype(np.int64)
        candidates = np.unique(pages)
        distinct = np.zeros(len(self.pages), bool)  # Copies of one page make no template.
        copies = (hosts << 32 | self.pages["fingerprint"])[candidates]
        distinct[candidates[np.unique(copies, return_index=True)[1]]] = True
        _, kinds = np.unique(hosts[pages] << 32 | self.parts["fingerprint"][blocks], return_inverse=True)
        _, once_a_page = np.unique(kinds * len(self.pages) + pages, return_index=True)
        seen_on = np.bincount(kinds[once_a_page], distinct[pages[once_a_page]])[kinds]
        least = np.maximum(TEMPLATE_PAGES, TEMPLATE_SHARE * np.bincount(hosts, distinct))
        self.parts["own"][blocks] = seen_on < least[hosts[pages]]
