"""What kind a site is, and which kinds are the peers of a set of seeds."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum, StrEnum
from functools import lru_cache
from typing import NamedTuple

from topiccrawl.files.shipped import shipped_lines
from topiccrawl.rules.anchors import is_personal_name, shares_a_word
from topiccrawl.urls.folders import is_homepage, is_host_of_homepages
from topiccrawl.urls.platforms import is_account
from topiccrawl.urls.sites import host_parts, site_host, without_mirror
from topiccrawl.urls.universities import is_academic, is_general_site


class Kind(StrEnum):
    PERSON = "person"
    GROUP = "group"
    PROJECT = "project"
    EVENT = "event"
    #: A department, an institute or another research body.
    INSTITUTE = "institute"
    UNIVERSITY = "university"
    ORGANISATION = "organisation"
    COMPANY = "company"
    GOVERNMENT = "government"
    NEWS = "news"
    BLOG = "blog"
    ACCOUNT = "account"
    HOMEPAGE_HOST = "homepage host"
    SERVICE = "service"
    UNKNOWN = "unknown"


#: A kind, and how much speaks for it.
Cue = tuple[Kind, float]

_RESEARCH = (Kind.PERSON, Kind.GROUP, Kind.PROJECT, Kind.EVENT)
#: For a seed of each kind, the other kinds that are its peers.
_PEERS: dict[Kind, tuple[Kind, ...]] = {
    Kind.PERSON: (*_RESEARCH, Kind.BLOG),
    Kind.GROUP: _RESEARCH,
    Kind.PROJECT: _RESEARCH,
    Kind.EVENT: _RESEARCH,
    Kind.INSTITUTE: _RESEARCH,
    Kind.ORGANISATION: (Kind.GROUP, Kind.PROJECT, Kind.EVENT),
    Kind.BLOG: (Kind.PERSON,),
}
#: A kind is the seeds' own when this share of them are of it, so that one odd seed in six opens no door.
_OWN_SHARE = 0.2

# What each cue counts for, and what a kind's cues must add up to.
_LIKELY, _SURE = 0.9, 2.0
_TITLE, _ANCHOR, _PHRASE, _MOST_PHRASES = 3.0, 2.0, 0.8, 5
_SEEDS_FAVOUR = 0.8

_DISCIPLINE = re.compile(
    r"(?:www[\d.-]*)?(?:e?e?c[se]e?|csie|cis|ee|ie|me|inf|info|informatik|d?cs|doc|eng(?:r|in|ineering)?|seas|math\w*|stats?|phys\w*|chem\w*"
    r"|bio|biology|geo|geology|geography|econ\w*|law|med|medicine|psych\w*|history|philosophy|soc|sociology|ling\w*"
    r"|astro\w*|arts?|business|education|music|science|\w*school|\w*dept)(?:web|-?www)?"
)
_LAB_LABEL = re.compile(r"(?<![a-z]co)labs?(?:$|[.-])|group(?:$|[.-])")
_EVENT_LABEL = re.compile(r"workshop|conf(?:$|[.-])|[a-z]{3}-?20\d\d(?:$|\.)")
# Shops and clubs have centres, groups and projects too.
_LOOSE_NAME = re.compile(r"\b(?:cent(?:er|re)|group|project)\b", re.IGNORECASE)
_LEARNED_NAME = re.compile(r"research|scien|\blab|institut|studies", re.IGNORECASE)
_TITLE_PARTS = re.compile(r" [-–—·•] |[|:：_@]")
_SUFFIX_KINDS = {
    **dict.fromkeys("gov gob gouv govt go gc mil int".split(), Kind.GOVERNMENT),
    **dict.fromkeys("org or ngo".split(), Kind.ORGANISATION),
    **dict.fromkeys("com co net biz ltd shop store".split(), Kind.COMPANY),
}
# These firms own a suffix, and whatever stands under it is a product of theirs.
_FIRMS_SUFFIXES = frozenset(
    "amazon android apple aws azure cisco google ibm microsoft oracle sony youtube".split()
)
_NOT_WORDS = re.compile(r"[\W_]+")


class _Cues:
    """The phrases of data/kinds.txt for one place, each with its kinds."""

    def __init__(self, place: str) -> None:
        self.kinds: dict[str, list[Kind]] = defaultdict(list)
        kind = None
        for line in shipped_lines("topiccrawl.rules", "kinds.txt"):
            if line[0].startswith("["):
                kind = Kind(line[0][1:]) if line[1] == f"{place}]" else None
            elif kind:
                for entry in line:
                    self.kinds[entry.replace("_", " ")].append(kind)
        self.order = list(dict.fromkeys(kinds[0] for kinds in self.kinds.values()))
        longest_first = sorted(self.kinds, key=len, reverse=True)
        spaced = "|".join(phrase for phrase in longest_first if phrase.isascii())
        unspaced = "|".join(phrase for phrase in longest_first if not phrase.isascii())
        self._pattern = re.compile(rf"(?<![a-z])(?:{spaced})(?![a-z])|{unspaced}")

    def found_in(self, text: str) -> list[Kind]:
        """The kinds of each distinct phrase in `text`."""
        phrases = dict.fromkeys(self._pattern.findall(_NOT_WORDS.sub(" ", text.lower())))
        return [kind for phrase in phrases for kind in self.kinds[phrase]]


_NAMES, _PHRASES = _Cues("name"), _Cues("text")
_LONGEST_NAME = 70


@lru_cache(maxsize=20_000)
def kind_named(name: str) -> Kind | None:
    """The kind that a title or an anchor names: "Reef Lab" a group, "Ann Wu" a person."""
    if len(name) > _LONGEST_NAME:
        return None
    if kinds := _NAMES.found_in(name):
        return min(kinds, key=_NAMES.order.index)
    return Kind.PERSON if is_personal_name(name) else None


def phrase_counts(text: str) -> dict[str, int]:
    """How many of each kind's typical phrases `text` has."""
    return dict(Counter(map(str, _PHRASES.found_in(text))))


def is_institution(host: str, universities: Collection[str] = ()) -> bool:
    """Whether a host is a university's, a department's or a firm's research arm's, and so shared by many."""
    below = host_parts(without_mirror(host)).below
    if is_academic(host, universities):
        return "." not in below and not _LAB_LABEL.search(below)
    return host.startswith("research.")


class Confidence(IntEnum):
    #: Only a suffix or the shape of a name speaks for the kind.
    GUESS = 0
    #: So it is, but the seeds are of that kind too.
    LIKELY = 1
    SURE = 2
    #: Its address or a list tells that it has no topic of its own: an account, a service, a host of many sites.
    CERTAIN = 3


class KindGuess(NamedTuple):
    kind: Kind
    confidence: Confidence
    #: What tells, in words.
    ground: str


class KindJudge:
    """Tells kinds. In doubt it takes a site for what the seeds are: "Reef Watch" is no person among charities."""

    def __init__(self, seeds: Mapping[str, Kind], universities: Collection[str] = ()) -> None:
        counts = Counter(kind for kind in seeds.values() if kind != Kind.UNKNOWN)
        least = min(_OWN_SHARE * counts.total(), max(counts.values(), default=0))
        #: The kinds that enough of the seeds are of.
        self.own = frozenset(kind for kind, count in counts.items() if count >= least)
        self.peers = self.own.union(*(_PEERS.get(kind, ()) for kind in self.own))
        self._favoured = self.own.union(_RESEARCH if self.own.intersection(_RESEARCH) else ())
        self._universities = universities
        # Where the seeds are newspapers under .com, that suffix is no sign of a firm.
        self._by_suffix = {
            host_parts(site_host(site)).suffix: kind
            for site, kind in sorted(seeds.items())
            if kind in self.own and kind in (Kind.NEWS, Kind.ORGANISATION, Kind.COMPANY)
        }

    def guess(
        self,
        site: str,
        anchors: Sequence[str] = (),
        title: str = "",
        phrases: Mapping[str, int] | None = None,
        houses_people: bool = False,
    ) -> KindGuess:
        """The likeliest kind, by the site's name, the `anchors` that name it, and its `title` and `phrases` if read.

        `houses_people` says that links call its inner pages by people's names.
        """
        if certain := self._certain_kind(site):
            return KindGuess(certain, Confidence.CERTAIN, "its address")
        is_lab = houses_people and "/" not in site and is_academic(site_host(site), self._universities)
        grounds = {
            "its address": self._address_cues(site),
            "its anchors": self._name_cues(anchors, _ANCHOR, site),
            "its people's pages": [(Kind.GROUP, 1.2)] if is_lab else [],
            "its title": self._title_cues(title, site),
            "its text": [
                (Kind(name), _PHRASE * min(n, _MOST_PHRASES)) for name, n in (phrases or {}).items()
            ],
        }
        cues: dict[Kind, dict[str, float]] = defaultdict(dict)
        for ground, found in grounds.items():
            for kind, points in found:
                cues[kind][ground] = cues[kind].get(ground, 0) + points
        if not cues:
            return KindGuess(Kind.UNKNOWN, Confidence.GUESS, "")
        scores = {kind: sum(found.values()) for kind, found in sorted(cues.items())}
        best = max(scores, key=lambda kind: scores[kind] + _SEEDS_FAVOUR * (kind in self._favoured))
        return KindGuess(best, self._confidence(best, scores), max(cues[best], key=cues[best].__getitem__))

    def is_at_home(self, site: str, kind: Kind) -> bool:
        """Whether seeds of that kind have the site's suffix."""
        return self._by_suffix.get(host_parts(site_host(site)).suffix) == kind

    def _confidence(self, kind: Kind, scores: Mapping[Kind, float]) -> Confidence:
        # Firms call themselves centres and labs too, so a commercial suffix leaves some doubt.
        score = scores[kind] - (0 if kind in (Kind.COMPANY, Kind.PERSON) else scores.get(Kind.COMPANY, 0) / 3)
        if score >= _SURE:
            return Confidence.SURE
        return Confidence.LIKELY if kind in self._favoured and score >= _LIKELY else Confidence.GUESS

    def _certain_kind(self, site: str) -> Kind | None:
        if "/" in site:
            return Kind.ACCOUNT if is_account(site) else None
        if is_host_of_homepages(site_host(site)):
            return Kind.HOMEPAGE_HOST
        return Kind.UNIVERSITY if is_general_site(site, self._universities) else None

    def _address_cues(self, site: str) -> Iterable[Cue]:
        host = site_host(site)
        parts = host_parts(without_mirror(host))
        own = site.rpartition("/")[2] if "/" in site else f"{parts.below}.{parts.label}"
        if _LAB_LABEL.search(own):
            yield Kind.GROUP, 1.5
        if _EVENT_LABEL.search(own):
            yield Kind.EVENT, 1.5
        if own.startswith("blog.") or parts.label in ("blogspot", "wordpress", "substack"):
            yield Kind.BLOG, 1.0
        if parts.hosted or is_homepage(site):
            # Among institutes, a homepage passes for a researcher's only if it is at one.
            is_expected = (
                not self.own or Kind.PERSON in self._favoured or is_academic(host, self._universities)
            )
            yield from ((Kind.PERSON, 1.0), (Kind.PROJECT, 0.9)) if is_expected else ()
        elif "/" in site:
            return
        elif not is_academic(host, self._universities):
            yield from self._suffix_cues(host, parts.suffix)
        elif not parts.below or _DISCIPLINE.fullmatch(parts.below):
            yield Kind.INSTITUTE, 4.0
        else:
            yield from ((Kind.GROUP, 0.6), (Kind.INSTITUTE, 0.5))

    def _suffix_cues(self, host: str, suffix: str) -> Iterable[Cue]:
        usual = _SUFFIX_KINDS.get(suffix.partition(".")[0])
        if host.startswith("research."):
            yield Kind.INSTITUTE, 3.0
        elif suffix in _FIRMS_SUFFIXES:
            yield Kind.COMPANY, 3.5
        elif usual == Kind.GOVERNMENT or suffix.endswith(".us"):
            yield Kind.GOVERNMENT, 3.5
        elif (of_seeds := self._by_suffix.get(suffix)) and of_seeds != usual:
            yield of_seeds, 0.8
        elif usual:
            yield usual, 1.2

    def _title_cues(self, title: str, site: str) -> Iterable[Cue]:
        parts = [part for part in map(str.strip, _TITLE_PARTS.split(title)) if part]
        named = next(filter(kind_named, parts), None)
        if named and named != parts[0] and kind_named(named) == Kind.UNIVERSITY:
            return [(Kind.GROUP, 1.5)]  # "Reef Science | Ashbay University" only says where it is.
        return self._name_cues([named] if named else [], _TITLE, site)

    def _name_cues(self, names: Sequence[str], points: float, site: str) -> Iterable[Cue]:
        """Each name is a vote, and together they count for `points`."""
        for name in names:
            kind, share = kind_named(name), 1.0
            if kind == Kind.PERSON:
                # "Ann Wu" has the shape of "Reef Watch", so it says less than a word such as "Lab" does.
                is_plausible = Kind.PERSON in self._favoured or is_homepage(site)
                share = 0.9 if is_plausible and shares_a_word(name, site) else 0.48
            elif _LOOSE_NAME.search(name) and not _LEARNED_NAME.search(name):
                is_expected = is_academic(site_host(site), self._universities) or kind in self.own - {
                    Kind.INSTITUTE
                }
                share = 1.0 if is_expected or Kind.PERSON in self._favoured else 0.4
            if kind:
                yield kind, share * points / len(names)
