"""What the reruns of a study have shown, as the study keeps it, and in words."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from html import escape
from statistics import median

import msgspec

from topiccrawl.shell import quoted
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.storage.rows import digest
from topiccrawl.text.wording import counted, listed

#: The study's collection, which is also the name of its revision.
ROBUSTNESS = "robustness"


class Change(StrEnum):
    NOTHING = "nothing"
    SEED = "seed"
    STRICTER = "stricter"
    LOOSER = "looser"


class Variant(msgspec.Struct, frozen=True):
    """How one rerun differs from the study's crawl."""

    change: Change
    #: The seed that it goes without, under its name as a member.
    seed: str = ""
    #: The thresholds that it has in the place of the study's.
    arguments: dict[str, float] = {}

    @property
    def label(self) -> str:
        if self.arguments:
            return ", ".join(f"{name}={value:g}" for name, value in self.arguments.items())
        return f"without {self.seed}" if self.seed else "nothing changed"


class Rerun(msgspec.Struct):
    variant: Variant
    #: The study's members that it keeps, those that it loses, and the other sites that it admits.
    kept: int
    left: list[str]
    joined: list[str]
    #: How many sites it would have read further than the study has, and how many a provider was never asked about.
    lacking_sites: int = 0
    lacking_answers: int = 0
    #: How many of the sites that joined have never met the user's own signs and filters.
    unfiltered: int = 0
    #: The adjusted Rand index of its communities and the study's, on the linked members that both have.
    agreement: float | None = None

    @property
    def is_complete(self) -> bool:
        """Whether it is what a fresh crawl of the same web would give."""
        return not (self.lacking_sites or self.lacking_answers)

    @property
    def gaps(self) -> str:
        """What it lacks, in words."""
        counts = {"pages": self.lacking_sites, "backlinks": self.lacking_answers}
        return " and ".join(f"{what} of {counted(count, 'site')}" for what, count in counts.items() if count)

    @property
    def members(self) -> int:
        return self.kept + len(self.joined)

    @property
    def overlap(self) -> float:
        """The Jaccard index of its members and the study's."""
        return self.kept / max(self.members + len(self.left), 1)

    @property
    def others_left(self) -> int:
        """The members that it loses, beside the seed that it goes without."""
        return len(self.left) - (self.variant.seed in self.left)


class Robustness(msgspec.Struct, dict=True):
    """Only the complete reruns count for `support` and the `core`."""

    measured_at: str
    members: list[str]
    #: How many seeds could be left out. Where there are fewer reruns, `random_seed` has drawn theirs.
    seeds: int
    random_seed: int
    #: The rerun in which nothing is changed. It should give the study's members.
    control: Rerun
    reruns: list[Rerun]
    #: Whether signs or filters of the user's own had judged the study's sites.
    has_own_filters: bool
    #: A digest of each thing that it rests on, and the names of those that have changed since.
    basis: dict[str, str]
    changed: list[str] = []

    @property
    def is_stale(self) -> bool:
        return bool(self.changed)

    @property
    def complete(self) -> list[Rerun]:
        return [one for one in self.reruns if one.is_complete]

    @property
    def incomplete(self) -> list[Rerun]:
        return [one for one in self.reruns if not one.is_complete]

    @property
    def lacks_pages(self) -> bool:
        return any(one.lacking_sites for one in self.reruns)

    @cached_property
    def support(self) -> dict[str, float]:
        """For the members and the sites that any complete rerun admits, the share of those reruns that keep it."""
        if not (runs := self.complete):
            return {}
        kept = Counter(dict.fromkeys(self.members, len(runs)))
        for one in runs:
            kept.update(one.joined)
            kept.subtract(one.left)
        return {name: count / len(runs) for name, count in kept.items()}

    @property
    def core(self) -> list[str]:
        """The members that every complete rerun keeps."""
        return [name for name in self.members if self.support.get(name) == 1]

    @property
    def weightiest(self) -> Rerun | None:
        """The complete rerun without the seed that matters most, if any seed moves another site."""
        moving = [one for one in self.complete if one.variant.seed and (one.others_left or one.joined)]
        return max(moving, key=lambda one: one.others_left + len(one.joined), default=None)

    def __repr__(self) -> str:
        return self.describe()

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.describe())}</p>"

    def describe(self) -> str:
        """The method and the findings, in sentences for a paper."""
        return " ".join([self._method(), *self.findings(), *self.cautions()])

    def _method(self) -> str:
        left_out = sum(one.variant.change == Change.SEED for one in self.reruns)
        ways = []
        if left_out:
            each = f"without each of the {self.seeds} seeds in turn"
            drawn = f"without {left_out} of the {self.seeds} seeds, drawn at random,"
            ways.append(each if left_out == self.seeds else drawn + " one at a time," * (left_out > 1))
        if labels := [one.variant.label for one in self.reruns if one.variant.arguments]:
            ways.append(f"at {counted(len(labels), 'other threshold')} ({'; '.join(labels)})")
        return f"To test its robustness, the selection was repeated on the stored pages {' and '.join(ways)}."

    def findings(self) -> Iterator[str]:
        runs, total = self.complete, len(self.members)
        if apart := len(self.incomplete):
            needed = "pages or backlinks" if any(one.lacking_answers for one in self.reruns) else "pages"
            yield (
                f"Of these {counted(len(self.reruns), 'rerun')}, {apart} would have needed {needed} "
                f"that were never fetched, and {'is' if apart == 1 else 'are'} not counted."
            )
            yield (
                "Judged without what was lacking, the members' overlap with the study's (Jaccard index) was "
                f"{_span([one.overlap for one in self.incomplete])}."
            )
        if not runs:
            return
        which = f"all {len(runs)} counted reruns" if len(runs) > 1 else "the one counted rerun"
        yield (
            f"Of the {counted(total, 'member')}, {len(self.core):,} ({len(self.core) / total:.0%}) stayed in "
            f"{which}, and form the {'provisional' if apart else 'stable'} core."
        )
        if by_seed := [one for one in runs if one.variant.seed]:
            overlaps = _span([one.overlap for one in by_seed])
            yield f"Without one seed, the members' overlap with the study's (Jaccard index) was {overlaps}."
        if most := self.weightiest:
            yield (
                f"The seed that mattered most was {most.variant.seed}: without it, "
                f"{counted(most.others_left, 'other member')} left and {counted(len(most.joined), 'site')} joined."
            )
        if sizes := [f"{one.members:,} at {one.variant.label}" for one in runs if one.variant.arguments]:
            yield f"The number of members was {'; '.join(sizes)}."
        if agreements := [one.agreement for one in runs if one.agreement is not None]:
            yield (
                "The communities' agreement with the study's on the linked members that both have "
                f"(adjusted Rand index, Hubert and Arabie 1985) was {_span(agreements)}."
            )

    def cautions(self) -> Iterator[str]:
        if self.has_own_filters:
            unknown = max(one.unfiltered for one in self.reruns)
            gap = f", which up to {counted(unknown, 'new site')} of a rerun did not have" if unknown else ""
            yield f"Custom signs and filters were not run again, and counted by their stored results{gap}."
        if self.control.left or self.control.joined:
            yield (
                f"Even with nothing changed, {counted(len(self.control.left), 'member')} left and "
                f"{counted(len(self.control.joined), 'site')} joined, so not all of the movement is due to the seeds "
                "and thresholds."
            )
        if self.changed:
            yield f"These figures are out of date: {listed(self.changed)} have changed since."


def _span(values: list[float]) -> str:
    low, high = f"{min(values):.2f}", f"{max(values):.2f}"
    return low if low == high else f"from {low} to {high}, with a median of {median(values):.2f}"


def basis_of(study: StoredStudy) -> dict[str, str]:
    """It goes by content, so a copy of the study has the same, and so has one whose last decision was undone."""
    view, decisions = study.of(MEMBERS), Decisions(study)
    verdicts = sorted((name, one.include) for name, one in decisions.verdicts.items())
    parts = {
        "the seeds": stored_seeds(view),
        "the arguments": (
            sorted(view.crawls()[MEMBERS].arguments.items()),
            list(view.own("criteria").items()),
        ),
        "the decisions": (verdicts, sorted(decisions.merges.items())),
        "the stored pages": sorted(view.count_visits("skip").items()),
        "the members": sorted(site.site for site in view.members()),
    }
    return {name: digest(part) for name, part in parts.items()}


def store_robustness(study: StoredStudy, result: Robustness) -> None:
    study.answers(ROBUSTNESS).put({"result": msgspec.to_builtins(result)})


def stored_robustness(study: StoredStudy) -> Robustness | None:
    """The study's latest result, if it has one. Its `changed` says whether it is out of date."""
    if (stored := study.documents(ROBUSTNESS).get("result")) is None:
        return None
    result, now = msgspec.convert(stored, Robustness), basis_of(study)
    result.changed = [name for name in now if now[name] != result.basis.get(name)]
    return result


def current_support(study: StoredStudy) -> dict[str, float] | None:
    """The support of the sites that the study shows. It is None before any measuring, and empty if out of date."""
    result = stored_robustness(study) if study.shown.crawl == MEMBERS else None
    if result is None:
        return None
    return {} if result.is_stale else result.support


def why_no_support(study: StoredStudy) -> str:
    """For a study whose sites have none now."""
    command = quoted("topiccrawl", "robustness", study.name)
    if study.shown.crawl != MEMBERS:
        return "only the members have a support and a core, and the sites of a topic do not"
    if not (result := stored_robustness(study)):
        return f"support has not been measured yet: {command}"
    if result.is_stale:
        return f"support is out of date, as {listed(result.changed)} have changed: {command}"
    return f"support is unknown, as no rerun had all that it needed: {command} --fetch"
