"""Link evaluation: where a name does not show that a site is academic, links from academic hosts must."""

from collections.abc import Collection
from typing import Literal

from topiccrawl.rules.candidate import Check
from topiccrawl.rules.strength import compared_with
from topiccrawl.urls.sites import host_parts, site_host
from topiccrawl.urls.universities import is_academic

#: Whose links count: those of any academic host, or as published, of `.edu` alone.
Evaluators = Literal["academic", "edu"]

EVALUATION = "link evaluation"


def doubtful_suffix(site: str) -> Literal["country", "org"] | None:
    """The kind of suffix for which a site is evaluated: `org` or `org.*`, or a bare country code."""
    parts = host_parts(site_host(site))
    if "/" in site or parts.hosted:
        return None  # A platform's suffix says nothing of its accounts.
    if parts.suffix.partition(".")[0] == "org":
        return "org"
    return "country" if len(parts.suffix) == 2 else None


def is_evaluator(site: str, evaluators: Evaluators, universities: Collection[str] = ()) -> bool:
    host = site_host(site)
    return host.endswith(".edu") if evaluators == "edu" else is_academic(host, universities)


def check_evaluation(academic_links: int, needed: int) -> Check:
    detail = f"{academic_links:,} from academic hosts, {compared_with(academic_links, needed)}"
    return Check(EVALUATION, academic_links >= needed, detail)
