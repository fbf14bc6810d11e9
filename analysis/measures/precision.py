"""The study's precision: the share of its members that belong, by the user's answers on a random sample."""

import math
from collections.abc import Iterable, Mapping
from enum import StrEnum
from hashlib import blake2b
from itertools import takewhile
from statistics import NormalDist
from typing import NamedTuple

from topiccrawl.study import Site, Study
from topiccrawl.study.log import Done, collection_of
from topiccrawl.text.wording import counted

_Z = NormalDist().inv_cdf(0.975)


class Answer(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    UNSURE = "unsure"


class Precision(NamedTuple):
    """Of `members` sites, `judged` were drawn and judged, and `right` of those belong.

    `unsure` more were drawn that the user could not judge. `low` and `high` are the 95% interval of `share`.
    """

    judged: int
    right: int
    members: int
    unsure: int
    share: float
    low: float
    high: float

    def describe(self) -> str:
        unsure = f" Another {self.unsure:,} could not be judged." if self.unsure else ""
        return (
            f"Of {counted(self.judged, 'site')} drawn at random from the {self.members:,} added to the seeds, "
            f"{self.right:,} belonged to the topic: a precision of {self.share:.0%} "
            f"(95% interval {self.low:.0%} to {self.high:.0%}).{unsure}"
        )


def drawing_order(sites: Iterable[Site], answers: Mapping[str, Answer]) -> list[str]:
    """The sites to check, in a random order that stays the same when others join or leave.

    They are the members other than the seeds. A site that was judged and then excluded still counts, or
    else excluding the wrong ones would make any sample look perfect.
    """
    names = (
        site.site for site in sites if site.status == "included" or (site.decided and site.site in answers)
    )
    return sorted(names, key=lambda name: blake2b(name.encode(errors="replace"), digest_size=8).digest())


def sample_of(order: list[str], answers: Mapping[str, Answer]) -> list[str]:
    """The judged sites up to the first that is not judged. Only those are a random sample of all."""
    return list(takewhile(answers.__contains__, order))


def precision_of(order: list[str], answers: Mapping[str, Answer]) -> Precision | None:
    """The share of right sites in the sample, with Wilson's interval, corrected for a finite population."""
    given = [answers[name] for name in sample_of(order, answers)]
    right, unsure = given.count(Answer.RIGHT), given.count(Answer.UNSURE)
    if not (judged := len(given) - unsure):
        return None
    share, unjudged = right / judged, (len(order) - judged) / max(len(order) - 1, 1)
    interval = wilson_interval(share, judged / unjudged if unjudged else math.inf)
    return Precision(judged, right, len(order), unsure, share, *interval)


def wilson_interval(share: float, size: float) -> tuple[float, float]:
    """The 95% interval of a share among `size` independent draws (Wilson 1927)."""
    spread = _Z**2 / size
    middle = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return max(0.0, min(share, middle - margin)), min(1.0, max(share, middle + margin))


def answers_of(study: Study) -> dict[str, Answer]:
    return {site: Answer(answer) for site, answer in study.decisions("checks").items()}


def store_answer(study: Study, site: str, answer: Answer) -> Done:
    words = {Answer.RIGHT: "belongs", Answer.WRONG: "does not belong", Answer.UNSURE: "could not be judged"}
    return study.log.record(
        "check", f"Checked {site}, which {words[answer]}", {collection_of("checks"): {site: answer}}
    )


def checked_precision(study: Study) -> Precision | None:
    """The study's precision, or None if no member has been judged in the workbench."""
    answers = answers_of(study)
    return precision_of(drawing_order(study.sites(), answers), answers) if answers else None
