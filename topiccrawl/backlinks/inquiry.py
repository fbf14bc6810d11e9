"""One round of questions to an API: which page is asked for next, and when the round ends."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from topiccrawl.backlinks.answers import Answer, Answers, web_links
from topiccrawl.backlinks.provider import ApiProvider, Reply, Target

_REFUSALS_IN_A_ROW = 3


@dataclass
class Failures:
    """What has gone wrong in this run. None of it is stored, so the next run asks again."""

    #: Why the provider is asked no more.
    stop: str = ""
    #: Why it is asked no more about each of these targets.
    refused: dict[str, str] = field(default_factory=dict)
    #: How many of the latest targets were refused, with no answer between them.
    in_a_row: int = 0
    #: Why the provider would refuse another query. It is a failure only if one is needed.
    spent: str = ""


class Inquiry:
    """Targets take turns, a page each, so that a cap on queries leaves every one with its best results."""

    def __init__(
        self,
        provider: ApiProvider,
        targets: Iterable[Target],
        answers: Answers,
        failures: Failures,
        *,
        wave: int,
        queries: int,
    ) -> None:
        self.provider = provider
        self.failures = failures
        self.answered = 0
        self._waiting = deque(sorted(targets, key=lambda one: len(answers.of(provider.name, one.site).waves)))
        self._answers = answers
        self._wave = wave
        self._queries = queries

    @property
    def targets_left(self) -> int:
        return len(self._waiting)

    def next_query(self) -> tuple[Target, int] | None:
        """The target and page to ask for now."""
        if not self._waiting or self.answered >= self._queries:
            return None
        self.failures.stop = self.failures.stop or self.failures.spent
        if self.failures.stop:
            return None
        return self._waiting[0], len(self._so_far(self._waiting[0]).waves) + 1

    def take(self, reply: Reply) -> None:
        """Store the reply to the current query."""
        target = self._waiting.popleft()
        earlier = self._so_far(target)
        known = {link.url for link in earlier.links}
        page = Answer([link for link in dict.fromkeys(web_links(reply.links)) if link.url not in known])
        more = bool(page.links) if reply.more is None else reply.more
        if more and len(earlier.waves) + 1 >= self.provider.max_pages:
            page.gap = "cut at the provider's last page"
        elif more:
            page.complete = False
            self._waiting.append(target)
        self._answers.add(self.provider.name, target.site, [page], self._wave)
        self.answered += 1
        self.failures.spent, self.failures.in_a_row = reply.spent, 0

    def set_aside(self, reason: str) -> None:
        """Leave the current target unanswered. After several in a row, the provider itself counts as failed."""
        self.failures.refused[self._waiting.popleft().site] = reason
        self.failures.in_a_row += 1
        if self.failures.in_a_row >= _REFUSALS_IN_A_ROW:
            self.failures.stop = reason

    def _so_far(self, target: Target) -> Answer:
        return self._answers.of(self.provider.name, target.site)
