"""The default link scorer: a logistic model of the evidence, trained on what the crawl's own choices gave."""

from collections import Counter

import numpy as np

from .columns import Columns
from .evidence import EVIDENCE, Evidence
from .meaning import Meaning
from .relevance import TopicModel
from .scale import logistic
from .scorers import LinkScorer
from .web import Web

FIRMNESS = 50  # how strongly the weights are held to their starting values
RECENT_PAGES = 3000  # the choices learned from
HOG_DISCOUNT = 0.5  # a host that gave every page so far has its priorities cut by this share
TRUSTED_HOSTS = 5  # as if this many new hosts had answered before the crawl began
_START = np.array([*EVIDENCE.values(), 0.0])


def fit_logistic(
    rows: np.ndarray, outcomes: np.ndarray, start: np.ndarray, firmness: np.ndarray
) -> np.ndarray:
    """Logistic regression with a normal prior around `start`, by damped Newton steps."""
    weights = start.copy()
    for _ in range(8):
        predicted = logistic(rows @ weights)
        curvature = (rows.T * (predicted * (1 - predicted) + 0.02)) @ rows + np.diag(firmness)
        weights -= np.linalg.solve(curvature, rows.T @ (predicted - outcomes) + firmness * (weights - start))
    return weights


class AutoScorer(LinkScorer):
    """A URL's priority is the probability that it is relevant or leads to relevant pages."""

    def __init__(self, web: Web, topic: TopicModel, meaning: Meaning) -> None:
        super().__init__(web, topic, meaning)
        self.evidence = Evidence(web, topic, meaning)
        self.weights = _START.copy()
        self._usual = np.zeros(len(EVIDENCE))
        # The evidence as it stood when each page came, because afterwards it includes the page itself.
        self._choices = Columns(page=np.int32, evidence=(np.float32, len(EVIDENCE)))
        self._pages: Counter[int] = Counter()
        self._live_hosts: set[int] = set()
        self._since_relearning: dict[int, tuple[float, float]] = {}

    def relearn(self) -> None:
        self.evidence.relearn()
        self._since_relearning.clear()
        rows, pages = self._choices["evidence"][-RECENT_PAGES:], self._choices["page"][-RECENT_PAGES:]
        if len(rows):
            self._usual = rows.mean(axis=0)
            centred = np.column_stack([rows - self._usual, np.ones(len(rows))])
            firmness = np.append(np.full(len(EVIDENCE), FIRMNESS), 1)
            self.weights = fit_logistic(centred, self.evidence.pages["worth"][pages], _START, firmness)

    def update(self, pages: np.ndarray) -> np.ndarray:
        web = self.web
        hosts = web.targets["host"][web.pages["target"][pages]]
        self._pages.update(hosts.tolist())
        self._live_hosts.update(
            hosts[
                (web.pages["last_block"][pages] > web.pages["first_text"][pages])
                | (web.pages["links"][pages] > 0)
            ].tolist()
        )
        # A page may have come by a link so new that no evidence was ever drawn from it.
        chosen = web.chosen(pages[web.pages["target"][pages] < len(self.evidence)])
        targets = web.pages["target"][chosen]
        evidence = self.evidence.of(targets)
        self._choices.append(len(chosen), page=chosen, evidence=evidence)
        outcomes = web.targets["host"][targets], web.pages["relevance"][chosen], self._probability(evidence)
        for host, relevance, probability in zip(*(column.tolist() for column in outcomes), strict=True):
            found, expected = self._since_relearning.get(host, (0.0, 0.0))
            self._since_relearning[host] = (found + relevance, expected + probability)
        return self.evidence.update(pages)

    def priorities(self, targets: np.ndarray) -> np.ndarray:
        probability = self._probability(self.evidence.of(targets))
        return probability + (1 - probability) * self.web.way_in(targets)

    def host_weight(self, host: int) -> float:
        found, expected = self._since_relearning.get(host, (0.0, 0.0))
        share = self._pages.get(host, 0) / (len(self.web.pages) + 1)
        return min(1.0, (found + 2) / (expected + 2)) * (1 - HOG_DISCOUNT * share) * self._life(host)

    def _life(self, host: int) -> float:
        """The chance that a host gives pages at all. In old or spammy webs, most of those linked to do not."""
        if host in self._live_hosts:
            return 1.0
        usual = (len(self._live_hosts) + TRUSTED_HOSTS) / (len(self._pages) + TRUSTED_HOSTS)
        return usual / (1 + self._pages.get(host, 0))

    def explain(self, target: int) -> list[str]:
        evidence = self.evidence.of(np.array([target]))
        effects = zip(((evidence[0] - self._usual) * self.weights[:-1]).tolist(), EVIDENCE, strict=True)
        strongest = sorted(effects, key=lambda effect: -abs(effect[0]))[:5]
        way_in = float(self.web.way_in(np.array(target)))
        return [
            f"it was given a {self._probability(evidence)[0]:.0%} chance of being worth fetching",
            *(
                f"{'raised' if effect > 0 else 'lowered'} by {name} ({effect:+.2f})"
                for effect, name in strongest
                if abs(effect) >= 0.01
            ),
            *([f"raised by lying near a seed (+{way_in:.0%})"] if way_in >= 0.05 else []),
        ]

    def _probability(self, evidence: np.ndarray) -> np.ndarray:
        log_odds = evidence @ self.weights[:-1] + self.weights[-1] - self._usual @ self.weights[:-1]
        return 1 / (1 + np.exp(-log_odds.clip(-50, 15)))
