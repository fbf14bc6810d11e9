"""Domain structure: under the academic profile, which hosts can be departments, groups or research bodies."""

from collections.abc import Collection, Sequence

from topiccrawl.rules.candidate import Check
from topiccrawl.urls.sites import host_parts, own_domain, site_host
from topiccrawl.urls.universities import has_academic_suffix, is_academic, is_general_site

DOMAIN_STRUCTURE = "domain structure"

_RESEARCH_PLATFORMS = {"github.com", "gitlab.com", "codeberg.org", "huggingface.co", "sites.google.com"}
_RESEARCH_HOSTING = {"github.io", "gitlab.io", "readthedocs.io"}
_PUBLIC_BODIES = {"org", "gov", "or", "go", "gouv", "gob", "govt", "gc"}
_COMMERCIAL = {"com", "co", "net", "ne", "ltd", "plc", "biz", "firm"}


def looks_academic(seeds: Sequence[str], universities: Collection[str] = ()) -> bool:
    """Whether at least a third of the seed sites are at universities or institutes."""
    return 3 * sum(is_academic(site_host(seed), universities) for seed in seeds) >= len(seeds) > 0


def check_domain(site: str, seed_suffixes: Collection[str] = (), universities: Collection[str] = ()) -> Check:
    return Check(DOMAIN_STRUCTURE, *_verdict(site, seed_suffixes, universities))


def _verdict(site: str, seed_suffixes: Collection[str], universities: Collection[str]) -> tuple[bool, str]:
    host = site_host(site)
    parts = host_parts(host)
    suffix, kind = parts.suffix, parts.suffix.partition(".")[0]
    under_country = len(suffix.rpartition(".")[2]) == 2 and not parts.hosted

    if ("/" in site and host in _RESEARCH_PLATFORMS) or suffix in _RESEARCH_HOSTING:
        return True, "an account on a platform where research groups live"
    if is_general_site(site, universities):
        return False, f"the general site of the university {own_domain(host)}, which has no one topic"
    if has_academic_suffix(host):
        return True, f"a department of {own_domain(host)}" if parts.below else "a research institute"
    if suffix in ("org", "gov") or (under_country and "." in suffix and kind in _PUBLIC_BODIES):
        return True, f"an organisation under .{suffix}"
    if suffix in seed_suffixes:
        return True, f"under .{suffix}, like a seed" if suffix else "a numeric address, like a seed"
    if not under_country:
        return (
            False,
            f".{suffix} is not .edu, .org, .gov or a country code" if suffix else "a numeric address",
        )
    if suffix.endswith(".us"):
        return False, f".{suffix} is for a state's towns, schools and offices"
    if "." in suffix and kind in _COMMERCIAL:
        return False, f".{suffix} is a commercial suffix"
    return True, f"a part of {own_domain(host)}" if parts.below else f"under .{suffix}, and no university"
