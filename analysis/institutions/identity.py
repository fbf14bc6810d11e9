"""Which affiliations are one institution."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from topiccrawl.text.institution_keys import institution_key, spelling_key
from topiccrawl.text.wording import commonest

from .papers import Paper
from .records import Affiliation
from .registry import Organization, Registry


@dataclass(eq=False)
class Institution:
    """A node of the networks. `label` is `name`, with the country added where a namesake has more papers."""

    label: str
    name: str
    country: str
    #: The number of papers under each spelling.
    affiliations: Counter[Affiliation] = field(default_factory=Counter)
    named_by_user: bool = False
    organization: Organization | None = None

    @property
    def mentions(self) -> int:
        return self.affiliations.total()


def label_key(label: str) -> str:
    """`spelling_key` for a node's label, in which `Univ Sci [China]` is not `Univ Sci China`."""
    name, _, country = label.partition("[")
    return f"{spelling_key(name)}[{spelling_key(country)}" if country else spelling_key(name)


def find_spellings(papers: Sequence[Paper]) -> list[Institution]:
    """Group spellings that differ only in case or punctuation, and keep namesakes in two countries apart."""
    mentions = Counter(
        affiliation for paper in papers for affiliation in {*paper[0].affiliations, *paper[0].leads}
    )
    by_key: defaultdict[str, Counter[Affiliation]] = defaultdict(Counter)
    for affiliation, count in mentions.items():
        if key := spelling_key(affiliation.name):
            by_key[key][affiliation] = count
    institutions: list[Institution] = []
    for affiliations in by_key.values():
        name, home = _usual_name(affiliations), _usual_country(affiliations)
        by_country: dict[str, Institution] = {}
        for affiliation, count in affiliations.items():
            country = affiliation.country or home
            if country not in by_country:
                by_country[country] = Institution(
                    name if country == home else f"{name} [{country}]", name, country
                )
            by_country[country].affiliations[affiliation] = count
        institutions += by_country.values()
    return institutions


def join_spellings(
    spellings: Iterable[Institution], aliases: Mapping[str, str], registry: Registry | None = None
) -> list[Institution]:
    """Join the names of each institution, then merge, rename and drop as the alias table says.

    An alias for an institution's label holds for all its names. An alias for another of its names moves only that name.
    No two institutions that are left share a label.
    """
    given_names = {label_key(name): name for name in aliases.values()}
    groups: defaultdict[str, list[Institution]] = defaultdict(list)
    for group in _same_institution(spellings, registry):
        keys = [label_key(one.label) for one in group]
        leading_key = next(filter(given_names.__contains__, keys), keys[0])
        for key, one in zip(keys, group, strict=True):
            if key not in aliases and key not in given_names:
                key = leading_key
            if key := label_key(aliases[key]) if key in aliases else key:
                groups[key].append(one)
    joined = []
    for key, group in sorted(groups.items()):
        own = next((one for one in group if label_key(one.label) == key), None)
        name = given_names.get(key, "")
        # VOSviewer's thesaurus is all in lower case, so there the records' own spelling reads better.
        label = own.label if own and name == name.lower() else name
        one = group[0] if own and not name and len(group) == 1 else merge(group, label)
        one.name, one.named_by_user = own.name if own else label, bool(name)
        joined.append(one)
    return joined


def _same_institution(spellings: Iterable[Institution], registry: Registry | None) -> list[list[Institution]]:
    """The names that share a key and a country, or a ROR record. The best name of each group comes first."""
    ranked = sorted(spellings, key=lambda one: (one.name.isupper(), -one.mentions, one.label))
    keys = [institution_key(one.name) for one in ranked]
    # A name without a country is taken to be the likeliest institution of that name.
    homes = {key: one.country for key, one in zip(keys[::-1], ranked[::-1], strict=True) if one.country}
    groups: defaultdict[tuple, list[Institution]] = defaultdict(list)
    for key, one in zip(keys, ranked, strict=True):
        one.country = one.country or homes.get(key, "")
        if registry and (organization := registry.find(one.name, one.country)):
            one.organization, one.country = organization, organization.country
        groups[one.organization or (key, one.country)].append(one)
    return list(groups.values())


def merge(group: Sequence[Institution], name: str) -> Institution:
    """One institution called `name`, with the country and ROR record of the largest in `group` that has one."""
    affiliations: Counter[Affiliation] = Counter()
    for institution in group:
        affiliations.update(institution.affiliations)
    by_size = sorted(group, key=lambda one: -one.mentions)
    country = next((one.country for one in by_size if one.country), "")
    organization = next((one.organization for one in by_size if one.organization), None)
    return Institution(name, name, country, affiliations, organization=organization)


def _usual_name(affiliations: Counter[Affiliation]) -> str:
    """The commonest spelling. Old records are all in capitals, so any other is preferred."""
    usual = min(affiliations, key=lambda one: (one.name.isupper(), -affiliations[one], one.name))
    return " ".join(usual.name.split())


def _usual_country(affiliations: Counter[Affiliation]) -> str:
    counts = Counter(one.country for one in affiliations.elements() if one.country)
    return commonest(counts) if counts else ""
