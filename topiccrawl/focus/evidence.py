"""What is known about a URL before it is fetched, as a few numbers that speak for or against it."""

import numpy as np
from scipy.sparse import csr_array

from .columns import Columns
from .fetched import WORDINGS
from .meaning import Meaning
from .nodes import node_links
from .relevance import TopicModel
from .texts import EMPTY
from .web import GROUP_KINDS, Web

#: Each kind of evidence, with its weight in the log-odds before the crawl has taught any.
#: The first kinds belong to a link, and a URL gets their mean over all the links to it.
LINK_EVIDENCE = {
    "your keywords in its anchors": 3.0,
    "your keywords around its links": 1.5,
    "the words of its anchors": 0.8,
    "the text around its links": 0.8,
    "how specific its anchors are": 0.3,
    "what links worded like its own led to": 1.4,
    "the headings above its links": 0.3,
    "the meaning of its anchors and their surroundings": 0.5,
    "what links with such anchors led to": 0.6,
    "the likeness of its links to T-graph nodes": 0.6,
    "the share of its parents' links known to be relevant": 0.7,
    "what its parents' other links led to": 0.3,
    "what the links next to its own led to": 0.6,
    "its links' standing in menus or footers": -0.5,
    "its links' coming from other hosts": -0.5,
}
URL_EVIDENCE = {
    "your keywords in its URL": 2.0,
    "the words of its URL": 1.0,
    "what URLs with such words led to": 0.6,
    "the number of relevant pages that link to it": 0.4,
    "the number of other pages that link to it": -0.2,
    "the yield of its host": 0.3,
    "the yield of its folder": 0.3,
    "the yield of URLs of its shape": 0.3,
}
EVIDENCE = LINK_EVIDENCE | URL_EVIDENCE
TUNNEL_WORTH = 0.5  # A page that only leads to relevant pages is worth at most this share of one.
#: The keywords' weight halves once this many pages are relevant, since those pages describe the topic more fully.
KEYWORDS_LEAD = 5
MODEL_SHARE = 0.7  # The page model has this weight in a text's score, beside the topic's centroid.
# A link learns from the three links on each side of it, the nearer ones counting more.
_NEIGHBOURS = np.array([1 / 3, 1 / 2, 1, 0, 1, 1 / 2, 1 / 3], np.float32)
# The columns of a text's scores. The last four are for the four texts of the T-graph.
_TOPIC, _YIELD_AS_ANCHOR, _YIELD_AS_URL, _MEANING, _KEYWORDS, _RARITY, _GRAPH = range(7)


class LinkFeatures:
    """Keeps the evidence for every target up to date: all of it in `relearn`, a page's worth in `update`."""

    def __init__(self, web: Web, topic: TopicModel, meaning: Meaning) -> None:
        self.web, self.topic, self.meaning = web, topic, meaning
        #: What fetching each page was worth: its relevance, or part of that for leading to relevant pages.
        self.pages = Columns(worth=np.float32)
        self._clear()

    def _clear(self) -> None:
        self._texts = Columns(scores=(np.float32, _GRAPH + 4))
        # A link's last two values are its page's relevance and 1. A target's sums count its relevant and all parents.
        self._links = Columns(values=(np.float32, len(LINK_EVIDENCE) + 2))
        self._targets = Columns(sums=(np.float32, len(LINK_EVIDENCE) + 2))
        self._groups = Columns(found=np.float32, tried=np.float32)

    def __len__(self) -> int:
        """How many targets have evidence."""
        return len(self._targets)

    def relearn(self) -> None:
        web = self.web
        self._clear()
        self._grow()
        self.pages["worth"][:] = self._worth()
        chosen = web.chosen(np.arange(len(web.pages)))
        targets, worth = web.pages["target"][chosen], self.pages["worth"][chosen]
        # The mean worth of a choice, and the share of the pages that are relevant.
        self._rate = (worth.sum() + 0.5) / (len(worth) + 2)
        self._share = (web.pages["lead"].sum() + 1) / (len(web.pages) + 2)
        self._keywords_part = KEYWORDS_LEAD / (KEYWORDS_LEAD + web.pages["relevance"].sum())
        self._count_groups(chosen)
        self._word_weights = self._weigh_words(targets, worth)
        self._wording_yields = self._weigh_wordings(targets, worth)
        self._texts_scored = 0
        self._score_new_texts()
        if len(web.links):
            values = self._links["values"][:] = self._link_values(np.arange(len(web.links)))
            ones = np.ones(len(values), np.float32)
            incidence = csr_array(
                (ones, web.links["target"], np.arange(len(ones) + 1)), (len(ones), len(web.targets))
            )
            self._targets["sums"][:] = incidence.T @ values

    def update(self, pages: np.ndarray) -> np.ndarray:
        """Take in new pages. Returns the targets that they or their parents link to, whose evidence has changed."""
        web = self.web
        self._grow()
        self._score_new_texts()
        self.pages["worth"][pages] = web.pages["lead"][pages]
        chosen = web.chosen(pages)
        self._count_groups(chosen)
        parents = web.targets["page"][web.targets["parent"][web.pages["target"][chosen]]]
        links = web.links_of(np.union1d(pages, parents))
        targets = web.links["target"][links]
        if len(links):
            values = self._link_values(links)
            width = np.int64(values.shape[1])
            cells = targets[:, None] * width + np.arange(width)  # `np.add.at` is quicker on a flat array.
            np.add.at(
                self._targets["sums"].ravel(), cells.ravel(), (values - self._links["values"][links]).ravel()
            )
            self._links["values"][links] = values
        return targets

    def of(self, targets: np.ndarray) -> np.ndarray:
        """A row for each target, and a column for each kind in EVIDENCE."""
        columns = self.web.targets
        sums = self._targets["sums"][targets]
        parents, relevant = sums[:, -1], sums[:, -2].clip(0)
        url = self._texts["scores"][columns["url_words"][targets]]
        groups = np.array([columns[kind][targets] for kind in GROUP_KINDS])
        return np.vstack(
            [
                sums[:, :-2].T / parents.clip(1),
                url[:, _KEYWORDS],
                url[:, _TOPIC],
                url[:, _YIELD_AS_URL],
                np.log(relevant + 0.3),
                np.log((parents - relevant).clip(0) * self._share / (1 - self._share) + 0.5),
                self._lift(self._groups["found"][groups], self._groups["tried"][groups]),
            ]
        ).T

    def _grow(self) -> None:
        web = self.web
        for own, shared in (
            (self.pages, web.pages),
            (self._texts, web.texts),
            (self._links, web.links),
            (self._targets, web.targets),
            (self._groups, web.groups.spellings),
        ):
            own.grow_to(len(shared))

    def _count_groups(self, pages: np.ndarray) -> None:
        groups = np.concatenate(
            [self.web.targets[kind][self.web.pages["target"][pages]] for kind in GROUP_KINDS]
        )
        np.add.at(self._groups["found"], groups, np.tile(self.pages["worth"][pages], len(GROUP_KINDS)))
        np.add.at(self._groups["tried"], groups, np.float32(1))

    def _worth(self) -> np.ndarray:
        """Each page's relevance, raised by the relevant pages that it links to."""
        web = self.web
        relevance, targets = web.pages["lead"], web.links["target"]
        found = np.append(relevance, 0)[web.targets["page"]]
        # A relevant page that many pages link to would have been found anyway.
        credit = found / np.sqrt(np.bincount(targets, minlength=len(found)).clip(1))
        led_to = np.bincount(web.links["page"], credit[targets], len(relevance))
        return relevance + (1 - relevance) * TUNNEL_WORTH * (1 - np.exp(-led_to))

    def _lift(self, found: np.ndarray, tried: np.ndarray) -> np.ndarray:
        """The log of how many more relevant pages were found than the crawl's own rate would give."""
        return np.log((found + 0.5) / (tried * self._rate + 0.5))

    def _weigh_words(self, fetched: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """A row for each word. A text's scores follow from the sum of its words' rows."""
        web, idf, counts = self.web, self.topic.idf, self.web.texts.counts()
        topic, background = self.topic.word_weights()
        # Only one link to each fetched page counts. Otherwise a menu's anchors would count on every page.
        one_link = np.full(len(web.targets), EMPTY)
        one_link[web.links["target"]] = web.links["anchor"]
        yields = [
            self._lift(worth @ rows, rows.sum(axis=0))
            for rows in (counts[one_link[fetched]], counts[web.targets["url_words"][fetched]])
        ]
        nearness = self.meaning.nearness(topic - background) if self.meaning else np.zeros_like(idf)
        columns = [topic, *yields, nearness, self.topic.described / idf]
        columns += [np.ones_like(idf) / idf.max(), *self._graph_centroids()]
        # The last three only go into other scores, and are not kept.
        columns += [self.topic.page_model, background, idf]
        return (np.array(columns, np.float32) * idf).T.copy()

    def _weigh_wordings(self, fetched: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """The lift of each wording. All links to one page count as one."""
        web, ends = self.web, self.web.links["target"]
        worth_of = np.full(len(web.targets), -1, np.float32)
        worth_of[fetched] = worth
        followed = np.flatnonzero(worth_of[ends] >= 0)
        shares = 1 / np.bincount(ends)[ends[followed]]
        found, tried = (
            np.bincount(web.links["wording"][followed].ravel(), np.repeat(weights, 3), WORDINGS)
            for weights in (shares * worth_of[ends[followed]], shares)
        )
        lifts = np.log((found + 1) / (tried * self._rate + 1), dtype=np.float32)
        lifts[0] = 0  # Links outside the main text have no wording.
        return lifts

    def _graph_centroids(self) -> list[np.ndarray]:
        """For each of the four texts, the direction of the T-graph's nodes, lower levels counting more."""
        levels = node_links(self.web, self.web.pages["relevant"])
        weights = np.concatenate(
            [np.full(len(nodes), 0.5**n / (len(nodes) + 5)) for n, nodes in enumerate(levels)]
        )
        vectors = self.topic.text_vectors(np.concatenate(self.web.link_texts(np.concatenate(levels))))
        return list(np.kron(np.eye(4), weights) @ vectors)

    def _score_new_texts(self) -> None:
        """Fill the rows of `_texts` that have no scores yet, from the sums of their words' weights."""
        known, start = len(self._word_weights) - 1, self._texts_scored
        counts = self.web.texts.counts(start)
        # Words newer than the last relearning take the row of word 0, which no text holds.
        words = counts.indices if counts.shape[1] <= known + 1 else counts.indices * (counts.indices <= known)
        sums = (
            csr_array((counts.data, words, counts.indptr), (counts.shape[0], known + 1)) @ self._word_weights
        )
        keywords = np.tanh(4 * sums[:, _KEYWORDS] / np.diff(counts.indptr).clip(8) ** 0.5)
        rarity = (sums[:, _RARITY] + 0.3) / (np.diff(counts.indptr) + 0.5)
        sums /= np.sqrt(sums[:, -1:] + 1)
        sums[:, _RARITY] = 5 * rarity
        topic, (model, background) = sums[:, _TOPIC], sums[:, -3:-1].T
        contrast = (topic - background) / np.sqrt(topic + background + 0.01)
        sums[:, _TOPIC] = 10 * ((1 - MODEL_SHARE / 2) * contrast + MODEL_SHARE * model)
        sums[:, _KEYWORDS] = self._keywords_part * keywords
        sums[:, _MEANING] /= np.diff(counts.indptr).clip(1) ** 0.5
        self._texts["scores"][start:] = sums[:, :-3]
        self._texts_scored = len(self.web.texts)

    def _link_values(self, links: np.ndarray) -> np.ndarray:
        """A row for each link: its LINK_EVIDENCE, its page's relevance and a 1. `links` must hold whole pages."""
        web, scores = self.web, self._texts["scores"]
        pages = web.links["page"][links]
        ends = web.targets["page"][web.links["target"][links]]
        tried = ends >= 0
        found = self.pages["worth"][ends] * tried
        relevance = web.pages["lead"][pages]

        starts = np.flatnonzero(np.diff(pages, prepend=-1))
        sizes = np.diff(starts, append=len(links))
        page_found, page_tried = (
            np.add.reduceat(values, starts, dtype=np.float32) for values in (found, tried)
        )
        page_yield = (page_found + 0.2 + relevance[starts]) / (page_tried + 2)
        # Gaps between pages keep one page's last links from neighbouring the next one's first.
        spaced = np.arange(len(links)) + 3 * np.repeat(np.arange(1, len(starts) + 1), sizes)

        def nearby(values: np.ndarray) -> np.ndarray:
            row = np.zeros(spaced[-1] + 4, np.float32)
            row[spaced] = values
            return np.convolve(row, _NEIGHBOURS, "same")[spaced]

        anchor = scores[web.links["anchor"][links]]
        heading, section, subheading, block = (scores[texts] for texts in web.link_texts(links))
        graph = heading[:, _GRAPH] + section[:, _GRAPH + 1] + subheading[:, _GRAPH + 2] + block[:, _GRAPH + 3]
        return np.array(
            [
                anchor[:, _KEYWORDS],
                block[:, _KEYWORDS],
                anchor[:, _TOPIC],
                block[:, _TOPIC],
                anchor[:, _RARITY],
                self._wording_yields[web.links["wording"][links]].sum(axis=1),
                subheading[:, _TOPIC],
                2 * (anchor[:, _MEANING] + block[:, _MEANING]),
                anchor[:, _YIELD_AS_ANCHOR],
                2.5 * graph,
                np.repeat(np.log((page_found + 0.5) / (sizes - page_found + 1.5)), sizes),
                np.repeat(np.log(page_yield / (1 - page_yield)), sizes),
                np.log((nearby(found) + 0.3) / (nearby(tried - found) + 0.7)),
                web.links["block"][links] == EMPTY,
                web.targets["host"][web.links["target"][links]]
                != web.targets["host"][web.pages["target"][pages]],
                relevance,
                np.ones(len(links)),
            ],
            np.float32,
        ).T
