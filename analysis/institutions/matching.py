"""Matching the names of a list to the institutions of the records."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from topiccrawl.text.institution_keys import institution_key, spelling_key, without_acronym

from .countries import country_named
from .identity import Institution
from .roster import ListEntry

_QUALIFIED = re.compile(r"(.+?)(?: ?\((.+)\)| [-–] (.+)|, (.+)|(?<=University) (.+))")


@dataclass
class Match:
    """The records' institutions that a listed one stands for. Where there is none, `problem` says why."""

    entry: ListEntry
    institutions: list[Institution] = field(default_factory=list)
    problem: str = "no name in the records fits"


def match_roster(entries: Sequence[ListEntry], institutions: Sequence[Institution]) -> list[Match]:
    """A match for each entry, by spelling, else by key, else by ROR record. Nothing ambiguous is matched."""
    matches = {entry: Match(entry) for entry in entries}
    indexes = [(key, _index(entries, key)) for key in (spelling_key, institution_key)]
    by_organization = defaultdict(list)
    for entry in entries:
        if entry.organization:
            by_organization[entry.organization].append(entry)
    for institution in institutions:
        names = (institution.name, without_acronym(institution.name))
        by_name = [list(index.get(key(name), ())) for name in names for key, index in indexes]
        by_record = by_organization.get(institution.organization, []) if institution.organization else []
        for namesakes in (*by_name, by_record):
            fitting = _in_country_of(institution, namesakes)
            for entry in namesakes:
                matches[entry].problem = (
                    f"{institution.label} could also be {next(e.name for e in fitting if e is not entry)}"
                    if entry in fitting and len(fitting) > 1
                    else f"{institution.label} is in {institution.country}"
                )
            if len(fitting) == 1:
                matches[fitting[0]].institutions.append(institution)
            if fitting:
                break
    for match in matches.values():
        if match.institutions:
            match.institutions, match.problem = _of_one_country(match), ""
    return list(matches.values())


def _index(entries: Sequence[ListEntry], key: Callable[[str], str]) -> dict[str, dict[ListEntry, None]]:
    index: defaultdict[str, dict[ListEntry, None]] = defaultdict(dict)
    for entry in entries:
        for name in (entry.name, *entry.names, *map(_unqualified, entry.names)):
            if key(name):
                index[key(name)][entry] = None
    return index


def _unqualified(name: str) -> str:
    """`name` less a closing country or acronym. A closing town stays, since it names a campus."""
    if found := _QUALIFIED.fullmatch(name):
        qualifier = found[found.lastindex or 0]
        if country_named(qualifier) or (found[2] and qualifier.isupper()):
            return found[1]
    return name


def _in_country_of(institution: Institution, entries: list[ListEntry]) -> list[ListEntry]:
    same = [entry for entry in entries if entry.country == institution.country]
    if same and institution.country:
        return same
    return [
        entry for entry in entries if institution.named_by_user or not (entry.country and institution.country)
    ]


def _of_one_country(match: Match) -> list[Institution]:
    """Where the list does not give a country, take the namesake that the site hints at, or the largest."""
    if match.entry.country:
        return match.institutions
    sizes: Counter[str] = Counter()
    for institution in match.institutions:
        sizes[institution.country] += institution.mentions
    hint = country_named("US") if any(site.endswith((".edu", ".gov")) for site in match.entry.sites) else None
    country = max(sizes, key=lambda name: (name == hint, bool(name), sizes[name], name))
    return [one for one in match.institutions if one.country in (country, "") or one.named_by_user]
