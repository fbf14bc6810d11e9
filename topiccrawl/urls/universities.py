"""Telling universities and institutes by their domain names."""

import re
from collections.abc import Collection

from topiccrawl.files.shipped import shipped_entries
from topiccrawl.urls.sites import host_parts, own_domain, site_host

#: A domain under these suffixes is a research institute, which has one topic, and not a university.
INSTITUTE_SUFFIXES = frozenset({"ac.cn", "res.in", "re.kr"})

_UNIVERSITIES = shipped_entries("topiccrawl.urls", "universities.txt")
_RESEARCH_BODIES = shipped_entries("topiccrawl.urls", "research_bodies.txt")
_UNIVERSITY_LABEL = re.compile(
    r"^(?:uni|tu|th|fh|hs|ph|u)-|-(?:uni|u)$|univ(?!ers(?:al|e|o))|hochschule|polytech"
)
# This form counts only in the countries where universities use it: `unibo.it` is one, and `uniqlo.jp` is not.
_UNIVERSITY_DOMAIN = re.compile(r"uni[a-z]{1,5}\d?\.(?:it|ch|br|lu|hr|ro|sk|es)|poli[a-z]{2}\.it")
_GENERAL_HOST = re.compile(r"(?:w{2,4}[\d-]*|web\d*|home|homepages?|portal|main|info|m|en|english|new|old)")


def has_academic_suffix(host: str) -> bool:
    """Whether the host is under `edu`, `edu.*` or `ac.*`."""
    suffix = host_parts(host).suffix
    return suffix == "edu" or any(label in ("edu", "ac") for label in suffix.split(".")[:-1])


def is_university(host: str, listed: Collection[str] = ()) -> bool:
    """Whether the host is under a university's domain. `listed` adds the user's domains."""
    parts, domain = host_parts(host), own_domain(host)
    if domain in listed or domain in _UNIVERSITIES:
        return True
    if has_academic_suffix(host):
        return parts.suffix not in INSTITUTE_SUFFIXES
    named_so = _UNIVERSITY_LABEL.search(parts.label) or _UNIVERSITY_DOMAIN.fullmatch(domain)
    return len(parts.suffix) == 2 and bool(named_so)


def is_academic(host: str, listed: Collection[str] = ()) -> bool:
    """Whether the host is at a university or a research institute."""
    parts = host_parts(host)
    at_institute = parts.suffix in INSTITUTE_SUFFIXES or own_domain(host) in _RESEARCH_BODIES
    return at_institute or parts.label.startswith(("institut", "mpi-")) or is_university(host, listed)


def is_general_site(site: str, listed: Collection[str] = ()) -> bool:
    """Whether the site is a university's general one, which has no one topic."""
    host = site_host(site)
    below = host_parts(host).below
    return is_university(host, listed) and (not below or bool(_GENERAL_HOST.fullmatch(below)))
