"""Names that may be one institution. They are only ever proposed, on a sheet for review."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from topiccrawl.files.csv_output import write_csv
from topiccrawl.text.institution_keys import abbreviated_words

from .aliases import read_alias_table
from .countries import country_named
from .identity import Institution, label_key

_HEADER = ("label", "replace by", "accept", "reason", "label mentions", "replacement mentions")
_ADDITION = re.compile(r"(.+?)(?: ?\(.+\)| [-–] .+| [A-Z]{3,})")
_LONGEST_NAME = 200


class Reason(StrEnum):
    ABBREVIATED = "same words, abbreviated"
    CUT_SHORT = "words cut short"
    REORDERED = "same words in another order"
    ADDITION = "acronym or place added"
    MISSPELT = "one letter differs"
    OTHER_COUNTRY = "same name in another country"


class Suggestion(NamedTuple):
    alias: Institution
    replacement: Institution
    reason: Reason


def suggest_aliases(
    institutions: Sequence[Institution], listed: Sequence[Institution] = ()
) -> list[Suggestion]:
    """Pair each name with a commoner one that may mean the same. With `listed`, pair it with one of those."""
    everyone = sorted([*institutions, *listed], key=lambda one: (-one.mentions, one.label))
    words = {one: abbreviated_words(one.name[:_LONGEST_NAME]) for one in everyone}
    word_counts = Counter(word for own in words.values() for word in set(own))
    keys = {one: list(_keys(one, words[one])) for one in everyone}
    likeliest: defaultdict[tuple[Reason, str, str], list[Institution]] = defaultdict(list)
    targets, sources = set(listed or institutions), set(institutions)
    for one in filter(targets.__contains__, everyone):
        for key in keys[one]:
            if len(likeliest[key]) < 3:
                likeliest[key].append(one)
    rank = {one: place for place, one in enumerate(everyone)}
    suggestions = []
    for alias in filter(sources.__contains__, everyone):
        found = (
            Suggestion(alias, other, key[0])
            for key in keys[alias]
            for other in likeliest.get(key, ())
            if (listed or rank[other] < rank[alias])
            and _holds(key[0], words[alias], words[other], word_counts)
        )
        if suggestion := next(found, None):
            suggestions.append(suggestion)
    return suggestions


def _keys(institution: Institution, words: list[str]) -> Iterator[tuple[Reason, str, str]]:
    """A reason, a country and a key, for each way in which another name could be this one."""
    country, joined = institution.country, "".join(words)
    yield Reason.ABBREVIATED, country, joined
    yield Reason.CUT_SHORT, country, " ".join(word[:3] for word in words)
    yield Reason.REORDERED, country, " ".join(sorted(words))
    yield Reason.ADDITION, country, joined
    if found := _ADDITION.fullmatch(institution.name[:_LONGEST_NAME]):
        if not institution.name.isupper():
            yield Reason.ADDITION, country, "".join(abbreviated_words(found[1]))
    elif len(words) > 2 and country and country_named(words[-1]) == country:
        yield Reason.ADDITION, country, "".join(words[:-1])
    if len(joined) >= 10:
        for place in range(len(joined) + 1):
            yield Reason.MISSPELT, country, joined[:place] + joined[place + 1 :]
    yield Reason.OTHER_COUNTRY, "", joined


def _holds(reason: Reason, words: list[str], others: list[str], word_counts: Counter[str]) -> bool:
    if reason is Reason.CUT_SHORT:
        pairs = zip(words, others, strict=True)
        return len(words) > 1 and all(a.startswith(b) or b.startswith(a) for a, b in pairs)
    if reason is Reason.ADDITION:
        shorter, longer = sorted((words, others), key=len)
        return 1 < len(shorter) < len(longer) and longer[: len(shorter)] == shorter
    if reason is Reason.MISSPELT:
        # Hebei and Hubei are both real, and each occurs in many names. A typo occurs in one name only.
        return any(word_counts[word] == 1 and len(word) > 3 and word not in others for word in words)
    return bool(words)


def write_suggestions(path: Path, suggestions: Sequence[Suggestion]) -> int:
    """Write the sheet, and count its open rows. Rows answered in the sheet already there are kept."""
    answered = []
    if path.exists():
        table = read_alias_table(path)
        columns = zip(table.column("label"), table.column("replace by"), table.column("accept"), strict=True)
        unasked = "" if "accept" in table else "yes"
        answered = [
            (old, new, answer or unasked, "answered earlier", "", "")
            for old, new, answer in columns
            if answer or unasked
        ]
    done = {label_key(row[0]) for row in answered}
    new = [
        (alias.label, replacement.label, "", reason, alias.mentions, replacement.mentions)
        for alias, replacement, reason in suggestions
        if label_key(alias.label) not in done
    ]
    write_csv(path, _HEADER, [*answered, *new])
    return len(new)
