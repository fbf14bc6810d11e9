"""What a study's check has found, in figures and in sentences for a paper."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from topiccrawl.checking import estimates
from topiccrawl.checking.agreement import Agreement, sample_agreement
from topiccrawl.checking.estimates import Interval, StratumAnswers
from topiccrawl.checking.sample import Belongs, Coding, coding_of, members_changed
from topiccrawl.checking.strata import Stratum
from topiccrawl.storage import StoredStudy
from topiccrawl.text.wording import counted, listed, long_date


@dataclass(frozen=True, repr=False)
class CheckResult:
    """All figures are of the sites as they were when the sample was drawn, without the seeds."""

    coding: Coding
    strata: list[StratumAnswers]
    #: Each is None while a stratum that it needs has neither a yes nor a no.
    precision: Interval | None
    recall: Interval | None
    #: How many of the rejected candidates belong.
    missed: Interval | None
    #: Recall without the candidates that were unread, or rejected by a rule or by hand, if there are such.
    recall_of_read: Interval | None
    #: The least and the most that the unsure sites could make of each figure, if they bear on it.
    precision_bounds: tuple[float, float] | None
    recall_bounds: tuple[float, float] | None
    agreement: Agreement | None
    #: How many sites have joined the members since the draw, and how many have left.
    joined: int
    left: int

    @property
    def members_changed(self) -> bool:
        return bool(self.joined or self.left)

    @property
    def answered(self) -> int:
        return sum(one.answered for one in self.strata)

    @property
    def unanswered(self) -> int:
        return len(self.coding.sample.sites) - self.answered

    @property
    def is_of_format_2(self) -> bool:
        """A check of format 2 drew members only, and its interval is Wilson's."""
        return self.strata[0].stratum is Stratum.MEMBERS

    def __repr__(self) -> str:
        return self.describe()

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.describe())}</p>"

    def describe(self) -> str:
        return " ".join([*self.design(), *self.findings(), *self.changes()])

    def design(self) -> Iterator[str]:
        members = [one for one in self.strata if one.stratum.is_members]
        rejected = [one for one in self.strata if not one.stratum.is_members]
        drawn = sum(one.drawn for one in self.strata)
        if self.is_of_format_2:
            yield (
                f"Of {counted(drawn, 'site')} drawn at random from the {members[0].size:,} added to the seeds, "
                f"{members[0].yes:,} belonged to the topic. The interval is Wilson's (Wilson 1927)."
            )
            return
        parts = [
            _share_drawn(some, noun) + which
            for some, noun, which in (
                (members, "member", " added to the seeds"),
                (rejected, "rejected candidate", ""),
            )
            if some
        ]
        strata = f", in {len(self.strata)} strata by the study's verdicts" if len(self.strata) > 1 else ""
        day = long_date(self.coding.sample.date)
        yield f"On {day} we drew {counted(drawn, 'site')} at random{strata}: {listed(parts)}."
        if earlier := self.coding.earlier:
            yield f"It followed {counted(earlier, 'earlier sample')}, whose answers do not count here."
        if coders := self.coding.coders:
            judged = f"Of these, {self.answered:,}" if self.unanswered else "They"
            yield (
                f"{judged} {'was' if self.answered == 1 else 'were'} judged by {counted(len(coders), 'coder')}, from a "
                "shuffled list that showed no verdict, probability or other coder's answer."
            )
        if self.precision or self.recall:
            yield (
                "Estimates are weighted by the sizes of the strata, and intervals are simulated from each stratum's "
                "beta-binomial distribution, with Jeffreys' prior (Brown et al. 2001)."
            )

    def findings(self) -> Iterator[str]:
        if not self.answered:
            yield "No site has an answer yet."
            return
        if self.precision:
            is_count = all(one.yes + one.no == one.size for one in self.strata if one.stratum.is_members)
            share = f"{self.precision.value:.0%}, with all judged" if is_count else self.precision.as_share()
            yield f"Precision, the share of those members that belong, was {share}."
        if self.recall and self.missed:
            yield (
                f"Recall among the candidates was {self.recall.as_share()}: an estimated {self.missed.value:,.0f} of "
                f"those rejected belong ({self.missed.low:,.0f} to {self.missed.high:,.0f}). "
                "Sites that the crawl never met are not counted."
            )
        if self.recall_of_read:
            yield f"Among the sites that the judge read and weighed, recall was {self.recall_of_read.as_share()}."
        if lacking := [one.stratum for one in self.strata if not one.yes + one.no]:
            figure = "recall" if self.precision else "precision or recall"
            among = listed((f"the {stratum.label}" for stratum in lacking), len(lacking))
            yield f"There is no estimate of {figure}, for lack of a yes or a no among {among}."
        yield from self.gaps()
        yield from self._unsure()
        if self.agreement:
            yield self.agreement.describe()

    def gaps(self) -> Iterator[str]:
        if self.unanswered and (self.precision or self.recall):
            yield (
                f"There is no answer on {counted(self.unanswered, 'drawn site')}. The estimates hold only if the "
                "coders did not choose which sites to leave out."
            )

    def _unsure(self) -> Iterator[str]:
        if not (unsure := sum(one.unsure for one in self.strata)) or not (self.precision or self.recall):
            return
        conflicts = " or had conflicting answers" if self.agreement and self.agreement.conflicts else ""
        ranges = [
            f"{name} between {bounds[0]:.0%} and {bounds[1]:.0%}"
            for name, bounds in (("precision", self.precision_bounds), ("recall", self.recall_bounds))
            if bounds and f"{bounds[0]:.0%}" != f"{bounds[1]:.0%}"
        ]
        yield f"The estimates leave out {counted(unsure, 'site')} that could not be judged{conflicts}."
        if ranges:
            yield f"Counting {'it' if unsure == 1 else 'them'} either way puts {listed(ranges)}."

    def changes(self) -> Iterator[str]:
        if self.members_changed:
            yield (
                f"The members have changed since the draw ({self.joined:,} joined and {self.left:,} left), "
                "and the check is of the members as they were then."
            )


def _share_drawn(strata: list[StratumAnswers], noun: str) -> str:
    drawn, size = sum(one.drawn for one in strata), sum(one.size for one in strata)
    return ("the " if size == 1 else "all " if drawn == size else f"{drawn:,} of the ") + counted(size, noun)


def current_check(study: StoredStudy) -> CheckResult | None:
    """The result of the study's latest sample, or None if none has been drawn."""
    if not (coding := coding_of(study)):
        return None
    strata = _answers_by_stratum(coding)
    read = [one for one in strata if not one.stratum.is_unweighed]
    return CheckResult(
        coding,
        strata,
        estimates.precision(strata),
        estimates.recall(strata),
        estimates.missed(strata),
        estimates.recall(read) if read != strata else None,
        estimates.bounds(estimates.precision, strata),
        estimates.bounds(estimates.recall, strata),
        sample_agreement(coding),
        *members_changed(study, coding.sample),
    )


def _answers_by_stratum(coding: Coding) -> list[StratumAnswers]:
    sizes = coding.sample.sizes
    drawn = Counter(stratum for _, stratum, _ in coding.sample.sites)
    given = Counter((stratum, coding.outcome(name)) for name, stratum, _ in coding.sample.sites)
    return [
        StratumAnswers(one, sizes[one], drawn[one], *(given[one, answer] for answer in Belongs))
        for one in Stratum
        if one in sizes
    ]
