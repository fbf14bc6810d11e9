"""The steps of an expansion, and all that their rules need beside the candidate."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

from topiccrawl.expansion.arguments import MEMBER_PAGES, SEED_PAGES, ExpandArguments
from topiccrawl.rules.blocklist import Blocklist
from topiccrawl.rules.domains import looks_academic
from topiccrawl.storage import Site
from topiccrawl.urls.patterns import UrlPatterns
from topiccrawl.urls.rollup import takes_subhosts
from topiccrawl.urls.sites import host_parts, site_host

FORWARD = "forward"
BACK = "back"
BACK_FORWARD = "back-forward"
FORWARD_BACK = "forward-back"
#: The baseline, which takes the place of all four.
COLINK = "co-link"

#: A site that two steps find is listed under the first.
IN_ORDER = (FORWARD, COLINK, BACK, BACK_FORWARD, FORWARD_BACK)
#: The steps that ask a provider, and what each finds the backlinks of.
BACK_STEPS = {BACK: "the seeds", FORWARD_BACK: "the forward set"}
#: Under the published rules, the arguments that set each step's thresholds of link strength and of link coupling.
STRENGTH_ARGUMENTS = {
    FORWARD: "min_links",
    BACK: "min_back_pages",
    BACK_FORWARD: "min_back_forward_links",
    FORWARD_BACK: "min_forward_back_pages",
}
COUPLING_ARGUMENTS = {BACK_FORWARD: "min_coupling", COLINK: "min_colinks"}


@dataclass(frozen=True)
class Criteria:
    """The same criteria hold for the whole crawl, whichever of `forward`, `backlink` and `expand` runs it."""

    #: Its `provider` is the one whose answers are stored, even in a run that asks none.
    arguments: ExpandArguments
    #: The steps to take, in order.
    steps: tuple[str, ...]
    academic: bool
    seed_suffixes: frozenset[str]
    universities: frozenset[str]
    blocklist: Blocklist
    ignored: UrlPatterns
    #: Whether the rule is `admit=evidence`. The co-link baseline goes with the published rules.
    weighs_evidence: bool

    @classmethod
    def of(cls, arguments: ExpandArguments, kept: Mapping[str, Any], seeds: Collection[str]) -> "Criteria":
        """`kept` is what the study keeps beside the arguments: the steps so far, the provider and the lists."""
        arguments = arguments.model_copy(
            update={name: kept.get(name) for name in ("provider", "full_counts")}
        )
        steps = (COLINK,) if arguments.colink else tuple(step for step in IN_ORDER if step in kept["steps"])
        universities = frozenset(kept.get("universities", ()))
        is_auto = arguments.profile == "auto"
        academic = looks_academic(sorted(seeds), universities) if is_auto else arguments.profile == "academic"
        suffixes = frozenset(host_parts(site_host(seed)).suffix for seed in seeds if "/" not in seed)
        weighs_evidence = arguments.admit == "evidence" and not arguments.colink
        blocklist = Blocklist.of_profile(academic, kept.get("blocklist", ""), shipped=not weighs_evidence)
        ignored = UrlPatterns.parse(arguments.ignore)
        return cls(arguments, steps, academic, suffixes, universities, blocklist, ignored, weighs_evidence)

    @property
    def member_pages(self) -> int:
        """The budget of a site that is no seed."""
        return self.arguments.pages_per_site or MEMBER_PAGES

    @property
    def seed_pages(self) -> int:
        return self.arguments.pages_per_site or SEED_PAGES

    @property
    def hops(self) -> int | None:
        """How many forward steps are taken. None goes on until nothing joins."""
        return 1 if self.arguments.hops is None and not self.weighs_evidence else self.arguments.hops

    def pages_allowed(self, site: Site) -> int:
        return self.seed_pages if site.status == "seed" else self.member_pages

    @cached_property
    def takes_subhosts(self) -> Callable[[str], bool]:
        """Whether the hosts below a site roll up into it. Every judging asks this of every candidate."""
        return cache(partial(takes_subhosts, academic=self.academic, universities=self.universities))
