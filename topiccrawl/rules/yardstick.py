"""What candidates are held against: the seeds' kinds and text, the members' links, and the user's decisions."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from topiccrawl.rules.dossier import Dossier, Standing
from topiccrawl.rules.kinds import Confidence, Kind, KindGuess, KindJudge
from topiccrawl.rules.likeness import Likeness
from topiccrawl.urls.sites import own_domain, site_host

#: One linking page is a full vote from a site of up to this many pages. It takes three from one of 1,000.
_SMALL_SITE = 50
#: A member keeps its full vote while this share of the sites that it links to read like the seeds.
_TRUSTED_SHARE = 0.5
_LEAST_TRUST = 0.3
_MOST_COMPARED = 50
#: The likeness of a site on a neighbouring subject.
_NEIGHBOURING = 0.35
#: A member that is no seed votes with this share of a seed's weight.
_LATER_VOTE = 0.4
#: A site with fewer terms than this says too little of itself to be judged by them alone.
ENOUGH_TERMS = 60


class Lesson(NamedTuple):
    """What became of the sites that have one trait."""

    included: int
    excluded: int
    undecided: int

    @property
    def lean(self) -> float:
        """From -1 to 1. People exclude the bad sites and leave the good ones, so undecided sites weaken it."""
        decided = self.included + self.excluded
        return (self.included - self.excluded) / (2 + decided + self.undecided / 2) if decided > 1 else 0.0


@dataclass
class Yardstick:
    #: The seeds and the sites that the user has included.
    examples: Sequence[Dossier]
    candidates: Sequence[Dossier]
    #: The number of pages of each member whose links count.
    sizes: Mapping[str, int]
    #: What a site is listed as among the services that turn up under every topic, or else ``""``.
    service: Callable[[str], str]
    topic: str = ""
    universities: Collection[str] = ()
    #: The sites that the user has included (True) or excluded.
    decided: Mapping[str, bool] = field(default_factory=dict)
    _guesses: dict[str, KindGuess] = field(default_factory=dict)

    @cached_property
    def dossiers(self) -> dict[str, Dossier]:
        return {dossier.site: dossier for dossier in (*self.candidates, *self.examples)}

    @cached_property
    def example_sites(self) -> frozenset[str]:
        return frozenset(example.site for example in self.examples)

    @cached_property
    def kinds(self) -> KindJudge:
        unbiased = KindJudge({}, self.universities)
        return KindJudge(
            {one.site: one.guess_kind(unbiased).kind for one in self.examples}, self.universities
        )

    def kind(self, dossier: Dossier) -> KindGuess:
        if (site := dossier.site) not in self._guesses:
            listed = site not in self.example_sites and self.service(site)
            self._guesses[site] = (
                KindGuess(Kind.SERVICE, Confidence.CERTAIN, listed)
                if listed
                else dossier.guess_kind(self.kinds)
            )
        return self._guesses[site]

    def is_general(self, dossier: Dossier) -> bool:
        """Whether the site is of a kind that has no topic, while the seeds are not."""
        guess = self.kind(dossier)
        is_welcome = guess.kind in self.kinds.peers and guess.kind != Kind.SERVICE
        return guess.confidence == Confidence.CERTAIN and not is_welcome

    def summary(self, dossier: Dossier) -> tuple[str, float | None]:
        """The site's kind and topic score, as the table of sites shows them."""
        score = None if self.is_foreign(dossier) else self.likeness.score(dossier.site)
        return str(self.kind(dossier).kind), None if score is None else round(score, 2)

    @cached_property
    def likeness(self) -> Likeness:
        terms = {site: one.portrait.terms for site, one in self.dossiers.items() if one.portrait}
        return Likeness(terms, self.example_sites)

    @cached_property
    def _languages(self) -> set[str]:
        return {example.portrait.language for example in self.examples if example.portrait} - {""}

    def is_foreign(self, dossier: Dossier) -> bool:
        """Whether the site is in a language that no seed is in, so that its words cannot be like theirs."""
        language = dossier.portrait.language if dossier.portrait else ""
        return bool(language and self._languages) and language not in self._languages

    def votes(self, dossier: Dossier) -> dict[str, float]:
        """What each member's links to the site count for, from 0 to 1."""
        return {
            # A menu or footer stands on every page, and is one full choice.
            member: (1 if member in dossier.in_templates else min(1, pages / self._pages_for_a_vote(member)))
            * self.weight(member)
            # A site that was read shows for itself whether it is on the topic.
            * (1 if dossier.portrait else self._trust.get(member, 1))
            for member, pages in dossier.meant_pages.items()
        }

    def _pages_for_a_vote(self, member: str) -> float:
        return 1 + 1.5 * math.log10(max(self.sizes.get(member, 0) / _SMALL_SITE, 1))

    def weight(self, member: str) -> float:
        return 1 if member in self.example_sites else _LATER_VOTE

    @cached_property
    def _trust(self) -> dict[str, float]:
        """Below 1 for a member that links to sites on all sorts of topics, as a general directory does."""
        read: Counter[str] = Counter()
        alike: Counter[str] = Counter()
        for dossier in self.candidates:
            has_text = dossier.portrait and len(dossier.portrait.terms) >= ENOUGH_TERMS
            if has_text and self.kind(dossier).kind in self.kinds.peers and not self.is_foreign(dossier):
                members = list(dossier.meant_pages)
                read.update(members)
                alike.update(members if (self.likeness.score(dossier.site) or 0) >= _NEIGHBOURING else ())
        # Each member starts with a few good links to its credit, so that one or two bad ones cost it nothing.
        shares = {member: (alike[member] + 3) / (count + 3) for member, count in read.items()}
        return {member: min(1, max(_LEAST_TRUST, share / _TRUSTED_SHARE)) for member, share in shares.items()}

    @cached_property
    def neighbourhood(self) -> frozenset[str]:
        """The likely peers that a seed links to. That two sites link to one platform says nothing."""
        return frozenset(
            dossier.site
            for dossier in self.candidates
            if any(
                one.member in self.example_sites and one.standing > Standing.FOOTER for one in dossier.meant
            )
            and (not self.kinds.peers or self.kind(dossier).kind in self.kinds.peers)
            and not self.is_general(dossier)
            and ((score := self.likeness.score(dossier.site)) is None or score >= 0.5)
        )

    def read_sites(self, *, included: bool) -> list[str]:
        """The examples, or else the excluded sites, that a candidate's text is compared with one by one."""
        return self._read_sites[included]

    @cached_property
    def _read_sites(self) -> dict[bool, list[str]]:
        read = sorted(site for site, dossier in self.dossiers.items() if dossier.portrait)
        excluded = [site for site in read if self.decided.get(site) is False]
        examples = [site for site in read if site in self.example_sites]
        return {False: excluded[:_MOST_COMPARED], True: examples[:_MOST_COMPARED]}

    def traits(self, dossier: Dossier) -> list[str]:
        """What the site may have in common with one that the user has decided on, in words."""
        members = list(dossier.meant_pages)
        traits = [f"of the kind {self.kind(dossier).kind}", f"under {own_domain(site_host(dossier.site))}"]
        return traits + [f"that only {member} links to" for member in members if len(members) == 1]

    @cached_property
    def lessons(self) -> dict[str, Lesson]:
        """What the user's decisions teach of each trait."""
        traits = {
            site: self.traits(dossier)
            for site, dossier in self.dossiers.items()
            if site in self.decided or not self.is_general(dossier)
        }
        counts = Counter((trait, self.decided.get(site)) for site, found in traits.items() for trait in found)
        whole = {trait: Lesson(*(counts[trait, word] for word in (True, False, None))) for trait, _ in counts}
        # A decision counts for the one trait that explains it best. Excluding a seed's project pages
        # then teaches something of project pages, and nothing of the people that the seed links to.
        explained: Counter[tuple[str, bool]] = Counter()
        for site, included in self.decided.items():
            if site in traits:
                best = (max if included else min)(traits[site], key=lambda trait: whole[trait].lean)
                explained[best, included] += 1
        return {
            trait: Lesson(explained[trait, True], explained[trait, False], whole[trait].undecided)
            for trait, _ in explained
        }
