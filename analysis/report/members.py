"""The sites that a report lists, each with the evidence for its verdict."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from topiccrawl.checking.sample import Belongs, Coding
from topiccrawl.expansion.flow import as_ruled, is_candidate
from topiccrawl.rules.evidence import EVIDENCE
from topiccrawl.sites.decisions import CURATION, Decisions
from topiccrawl.sites.tags import stored_tags, tags_of
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.text.wording import highest_first, listed

#: A verdict's grounds with this start list words from the site's pages, which a report does not quote.
_OF_PAGE_TEXT = "words "
_ANSWERS = {Belongs.YES: "belongs", Belongs.NO: "does not belong", Belongs.UNSURE: "unsure, or in conflict"}


class Listed(NamedTuple):
    site: Site
    #: How it came in or stayed out, in a word or two.
    standing: str
    probability: float | None
    evidence: list[str]
    tags: Mapping[str, str]


def listed_sites(view: StoredStudy, sites: list[Site], coding: Coding | None) -> list[Listed]:
    tags, parts = stored_tags(view), Decisions(view).parts
    names, linkers = {site.site for site in sites}, defaultdict[str, dict[str, int]](dict)
    for link in view.links():
        if link.target in names:
            linkers[link.target][link.source] = link.weight
    found = []
    for site, ruled in as_ruled(view, sites):
        evidence = [] if site.step == "seed" and not site.decided else [_without_rule(site)]
        was_judged = is_candidate(site, ruled)
        if site.decided and was_judged:
            evidence.append(
                f"The rules had {'admitted it' if ruled.is_member else 'left it out'}: {_without_rule(ruled)}"
            )
        grounds = [line for line in ruled.evidence.get("grounds", ()) if not line.startswith(_OF_PAGE_TEXT)]
        if not (grounds and was_judged) and (sources := linkers[site.site]):
            grounds.append(f"linked from {listed(highest_first(sources), 3)}")
        evidence += grounds
        evidence += (f"own sign {name}: {points:+.1f}" for name, points, _ in ruled.evidence.get("signs", ()))
        if merged := parts.get(site.site):
            evidence.append(f"merged with {listed(merged)}")
        if answer := coding and coding.outcome(site.site):
            evidence.append(f"in the check: {_ANSWERS[answer]}")
        probability = ruled.probability if was_judged else None
        found.append(Listed(site, _standing(site, ruled), probability, evidence, tags_of(site, tags)))
    return found


def _without_rule(site: Site) -> str:
    """The site's reason, without the rule's name where the rest is a decision or a probability."""
    rule, _, detail = site.reason.partition(": ")
    return detail if rule in (CURATION, EVIDENCE) else site.reason


def _standing(site: Site, ruled: Site) -> str:
    if site.step == "seed":
        return "seed" if site.is_member else "seed, excluded"
    if not site.decided:
        return f"{site.step} step"
    if not site.is_member:
        return "excluded"
    return f"{site.step} step, confirmed" if ruled.is_member and is_candidate(site, ruled) else "by hand"
