"""The default link scorer: a logistic model of the evidence, trained on what the crawl's own choices gave."""

from collections import Counter

import numpy as np

from topiccrawl.judge.arrays import fit_logistic, thinned

from .columns import Columns
from .evidence import EVIDENCE, LinkFeatures
from .meaning import Meaning
from .relevance import TopicModel
from .scorers import LinkScorer
from .web import EXPLORING_PAGES, NO_PARENT, NOT_FETCHED, Web

FIRMNESS = 50  # The weights are held this strongly to their starting values.
RECENT_PAGES = 3000  # The model learns from this many of the latest choices.
RIVALS = 300  # To explain a URL, it is compared with this many of the others that wait.
HOST_DISCOUNT = 0.5  # A host that gave every page so far has its priorities cut by this share.
TRUSTED_HOSTS = 5  # New hosts are trusted as if this many had answered before the crawl began.
# A weight keeps this share of its starting value, so that no evidence turns into its opposite.
LEAST_SHARE = 0.2
_START = np.array([*EVIDENCE.values(), 0.0])


class AutoScorer(LinkScorer):
    """A URL's priority is the probability that it is relevant or leads to relevant pages."""

    def __init__(self, web: Web, topic: TopicModel, meaning: Meaning) -> None:
        super().__init__(web, topic, meaning)
        self.evidence = LinkFeatures(web, topic, meaning)
        self.weights = _START.copy()
        #: The mean evidence of the choices, which the weights are measured from.
        self._usual = np.zeros(len(EVIDENCE))
        # Each fetched page's evidence is noted as it arrives, because later evidence includes the page's own outcome.
        self.choices = Columns(page=np.int32, evidence=(np.float32, len(EVIDENCE)))
        #: The mean evidence of the waiting URLs. `explain` computes it when needed, and relearning clears it.
        self._rivals: np.ndarray | None = None
        self._host_pages: Counter[int] = Counter()
        self._live_hosts: set[int] = set()
        #: For each host, the relevance that its pages had since the last relearning, and what was expected.
        self._since_relearning: dict[int, tuple[float, float]] = {}

    def relearn(self) -> None:
        self.evidence.relearn()
        self._since_relearning.clear()
        self._host_pages.clear()
        self._live_hosts.clear()
        self._count_hosts(np.arange(len(self.web.pages)))
        rows, pages = self.choices["evidence"][-RECENT_PAGES:], self.choices["page"][-RECENT_PAGES:]
        if len(rows):
            self._usual = rows.mean(axis=0)
            centred = np.column_stack([rows - self._usual, np.ones(len(rows))])
            firmness = np.append(np.full(len(EVIDENCE), FIRMNESS), 1)
            self.weights = fit_logistic(centred, self.evidence.pages["worth"][pages], _START, firmness)
            turned = self.weights * _START < LEAST_SHARE * _START**2
            self.weights[turned] = LEAST_SHARE * _START[turned]
        self._rivals = None

    def _count_hosts(self, pages: np.ndarray) -> None:
        hosts = self.web.targets["host"][self.web.pages["target"][pages]]
        self._host_pages.update(hosts.tolist())
        self._live_hosts.update(hosts[self.web.pages["answered"][pages]].tolist())

    def update(self, pages: np.ndarray) -> np.ndarray:
        web = self.web
        self._count_hosts(pages)
        # A page may have come by a link so new that no evidence was ever drawn from it.
        chosen = web.chosen(pages[web.pages["target"][pages] < len(self.evidence)])
        targets = web.pages["target"][chosen]
        evidence = self.evidence.of(targets)
        self.choices.append(len(chosen), page=chosen, evidence=evidence)
        outcomes = web.targets["host"][targets], web.pages["lead"][chosen], self._probability(evidence)
        for host, relevance, probability in zip(*(column.tolist() for column in outcomes), strict=True):
            found, expected = self._since_relearning.get(host, (0.0, 0.0))
            self._since_relearning[host] = (found + relevance, expected + probability)
        return self.evidence.update(pages)

    def priorities(self, targets: np.ndarray) -> np.ndarray:
        probability = self._probability(self.evidence.of(targets))
        return probability + (1 - probability) * self.web.way_in(targets)

    def host_weight(self, host: int) -> float:
        found, expected = self._since_relearning.get(host, (0.0, 0.0))
        share = self._host_pages.get(host, 0) / (len(self.web.pages) + 1)
        return (
            min(1.0, (found + 2) / (expected + 2))
            * (1 - HOST_DISCOUNT * share)
            * self._chance_of_answer(host)
        )

    def _chance_of_answer(self, host: int) -> float:
        """The chance that a host gives pages at all. In old or spammy webs, most of those linked to do not."""
        if host in self._live_hosts:
            return 1.0
        usual = (len(self._live_hosts) + TRUSTED_HOSTS) / (len(self._host_pages) + TRUSTED_HOSTS)
        return usual / (1 + self._host_pages.get(host, 0))

    def explain(self, target: int) -> list[str]:
        """What set the URL apart from the others that waited, since only that decides which goes first."""
        web = self.web
        if self._rivals is None or len(web.pages) < EXPLORING_PAGES:
            seen = web.targets["parent"][: len(self.evidence)] != NO_PARENT
            waiting = np.flatnonzero(seen & (web.targets["page"][: len(seen)] == NOT_FETCHED))
            self._rivals = self.evidence.of(thinned(np.append(waiting, target), RIVALS)).mean(axis=0)
        evidence = self.evidence.of(np.array([target]))
        effects = zip(((evidence[0] - self._rivals) * self.weights[:-1]).tolist(), EVIDENCE, strict=True)
        strongest = sorted(effects, key=lambda effect: -abs(effect[0]))[:5]
        way_in = float(web.way_in(np.array(target)))
        host_weight = self.host_weight(int(web.targets["host"][target]))
        lines = [f"it was given a {self._probability(evidence)[0]:.0%} chance of being worth fetching"]
        lines += [
            f"{'raised' if effect > 0 else 'lowered'} by {name} ({effect:+.2f})"
            for effect, name in strongest
            if abs(effect) >= 0.01
        ]
        if way_in >= 0.05:
            lines.append(f"raised by lying near a seed (+{way_in:.0%})")
        if host_weight < 0.9 and len(self._host_pages) > 1:
            lines.append(
                f"lowered against other hosts by what its host has had and given (-{1 - host_weight:.0%})"
            )
        return lines

    def _probability(self, evidence: np.ndarray) -> np.ndarray:
        log_odds = evidence @ self.weights[:-1] + self.weights[-1] - self._usual @ self.weights[:-1]
        return 1 / (1 + np.exp(-log_odds.clip(-50, 15)))
