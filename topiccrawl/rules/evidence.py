"""Which sites are kept under `admit=evidence`: those that have been read, and that the judge finds likely enough.

`topiccrawl/judge/sites.py` gives the probability. Here are what a link counts for, the sites that stay out whatever
their probability, and the verdict.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from topiccrawl.rules.blocklist import Blocklist
from topiccrawl.rules.candidate import Check
from topiccrawl.rules.dossier import Dossier
from topiccrawl.rules.kinds import ACCOUNT, HOMEPAGE_HOST, SERVICE, UNIVERSITY, kind_of_address
from topiccrawl.rules.signs import Sign
from topiccrawl.text.wording import counted, listed
from topiccrawl.urls.links import Place
from topiccrawl.urls.platforms import platform_of
from topiccrawl.urls.sites import site_host

#: The names of the rules: that of the threshold, and those that keep a site out whatever its probability.
EVIDENCE, NOT_READ, KIND, PLACE, LINK_BACK = "evidence", "not read", "kind", "place", "link back"

#: A page that links to up to this many sites gives each a full vote.
_FEW_SITES = 10
_NOFOLLOW_VOTE = 0.5
_WITHOUT_TOPIC = {
    ACCOUNT: "an account on a platform, and the seeds are no accounts",
    HOMEPAGE_HOST: "a mere host of homepages, whose folders are judged one by one",
    UNIVERSITY: "the general site of a university, which has no one topic",
}
_SERVICES = Blocklist.of_services()


@lru_cache(maxsize=10_000)
def vote_of(place: str, rel: str, listed_sites: int) -> float | None:
    """What a link counts for, from 0 to 1, on a page that links to `listed_sites` sites.

    Footers often credit a design, so a link there makes a site a candidate and has the vote 0. Links in comments and
    paid links give None: a site that has only those stays out.
    """
    words = rel.split()
    if place == Place.COMMENT or "ugc" in words or "sponsored" in words:
        return None
    if place == Place.FOOTER:
        return None if "nofollow" in words or "designer" in words else 0.0
    share = min(1, math.sqrt(_FEW_SITES / max(listed_sites, 1)))
    return share * (_NOFOLLOW_VOTE if "nofollow" in words else 1)


def service_of(site: str) -> str:
    """What the site is listed as among the services that turn up under every topic, or else ``""``."""
    host = site_host(site)
    return _SERVICES.entry_for(site if platform_of(host) else host)


def kind_obstacle(site: str, seeds: Iterable[str], universities: Collection[str]) -> tuple[str, str] | None:
    """The kind of a site that has no topic of its own, with the reason in words, unless a seed is of that kind."""
    if service := service_of(site):
        return SERVICE, service
    kind = kind_of_address(site, universities)
    if kind not in _WITHOUT_TOPIC or any(kind_of_address(seed, universities) == kind for seed in seeds):
        return None
    return kind, _WITHOUT_TOPIC[kind]


def link_obstacle(dossier: Dossier) -> Check | None:
    """The failed check of a site that has no usable link from or to a member."""
    if dossier.links_to or any(mention.vote is not None for mention in dossier.mentions):
        return None
    if not dossier.mentions:
        return Check(LINK_BACK, False, "no page of it was seen to link to a member")
    return Check(
        PLACE, False, "linked only in comments, paid links or credits for a design, which are no evidence"
    )


def with_signs(probability: float, signs: Sequence[Sign]) -> float:
    if not signs:
        return probability
    from scipy.special import expit, logit  # Only a crawl with the judge has signs, and has loaded SciPy.

    return float(expit(logit(min(max(probability, 0.01), 0.99)) + sum(sign.points for sign in signs)))


def verdict(dossier: Dossier, probability: float, needed: float) -> Check:
    """A site that was not read is never admitted: links alone let in too many outsiders."""
    links = linked_from(dossier)
    if not dossier.portrait:
        return Check(
            NOT_READ, False, f"{dossier.unread}; probability {probability:.2f} by its links alone; {links}"
        )
    passes = probability >= needed
    # The figure that is shown must be on the same side of the threshold as the true one.
    shown = probability if passes else min(probability, needed - 0.01)
    detail = f"probability {shown:.2f}, {'at least' if passes else 'below'} {needed:g}"
    detail += f"; {dossier.silence}, so judged by its links" if dossier.silence else ""
    return Check(EVIDENCE, passes, f"{detail}; {links}").against(
        "min_probability", round(probability, 4), needed
    )


def linked_from(dossier: Dossier) -> str:
    ranked = dossier.by_vote()
    if voters := list(dict.fromkeys(one.member for one in ranked if one.vote)):
        others = {one.member for one in ranked} - {dossier.site, *voters}
        more = f", and from {len(others)} without a vote" if others else ""
        return f"linked from {counted(len(voters), 'member')} ({listed(voters, 3)}){more}"
    if linked := sorted(dossier.links_to):
        return f"it links to {counted(len(linked), 'member')} ({listed(linked, 3)})"
    return "linked only in footers, which give no vote"
