"""From a page's labelled lines to its owner's profile."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from topiccrawl.scholar.contact import affiliation_of, email_of, post_of
from topiccrawl.scholar.entries import entries_of
from topiccrawl.scholar.interests import interests_of
from topiccrawl.scholar.labels import LabelledPage
from topiccrawl.scholar.lines import sentences
from topiccrawl.scholar.model import LineModel
from topiccrawl.scholar.names import owner_name, spells_name
from topiccrawl.scholar.wording import own_parts
from topiccrawl.scholar.years import years_of

FIELDS = ("name", "title", "affiliation", "email")
DATED_LISTS = ("education", "work", "publications", "projects", "awards", "teaching", "service", "students")
LISTS = ("interests", *DATED_LISTS)
#: Text under each of `FIELDS`, a list of text under `interests`, and a list of `Entry` under the rest.
Profile = dict[str, Any]

_BIOGRAPHY = ("basic", "education", "work")


def _by_sentence(page: LabelledPage, model: LineModel) -> LabelledPage:
    """The page with each sentence of a biography labelled on its own, since one paragraph tells many things."""
    lines: list[str] = []
    kept: list[str | None] = []
    for line, label in zip(*page, strict=True):
        is_biography = label in _BIOGRAPHY or (label != "other" and "。" in line[:-1] and "，" in line)
        parts = sentences(line) if is_biography else [line]
        lines += parts
        kept += [label] if len(parts) == 1 else [None] * len(parts)
    if len(lines) == len(page.lines):
        return page
    return LabelledPage(lines, [old or new for old, new in zip(kept, model.label(lines), strict=True)])


def _stray_email(page: LabelledPage, name: str, linked: Sequence[str]) -> str:
    """Footers, links and lists of people hold others' addresses: there, only one made from the name counts."""
    for line, label in [*zip(*page, strict=True), *((address, "other") for address in linked)]:
        address = email_of([line], name) if "@" in line else ""
        if address and (label not in ("other", "students") or spells_name(address.partition("@")[0], name)):
            return address
    return ""


def _build_profile(page: LabelledPage, model: LineModel, url: str, linked: Sequence[str]) -> Profile:
    lines, labels = _by_sentence(page, model)
    own = own_parts(lines)
    basic = [line for line, label in zip(own, labels, strict=True) if label == "basic"]
    name = owner_name(own, labels, f"{url.split('/', 3)[-1]} {email_of(basic, '').partition('@')[0]}")
    # A biography opens with the name, the present job has no end, and a post stands below the name.
    present = [
        line
        for line, label in zip(own, labels, strict=True)
        if (name and name in line[: len(name) + 12] and label not in ("publications", "other"))
        or (label != "other" and line.startswith(("I am a", "I'm a")))
        or (label == "work" and (years := years_of(line))[0] and not years[1])
    ]
    present += [line for above, line in pairwise(own[:6]) if above == name and len(line) < 40]
    profile: Profile = {
        "name": name,
        "title": post_of(basic + present),
        "affiliation": affiliation_of(basic + present, name, footer=lines[-12:]),
        "email": email_of(basic, name) or _stray_email(LabelledPage(own, labels), name, linked),
    } | {label: [] for label in LISTS}
    for label, run in groupby(zip(lines, labels, strict=True), itemgetter(1)):
        texts = [line for line, _ in run]
        if label in LISTS:
            profile[label] += interests_of(texts) if label == "interests" else entries_of(texts, label)
    return merge_profiles([profile])


def read_lines(
    lines: list[str], model: LineModel, url: str = "", linked: Sequence[str] = ()
) -> tuple[LabelledPage, Profile]:
    """A page's labels and profile. Its `url` and the `linked` e-mail addresses are further clues."""
    page = LabelledPage(lines, model.label(lines))
    return page, _build_profile(page, model, url, linked)


def _without_repeats(entries: Iterable[Any]) -> list[Any]:
    distinct: dict[str, Any] = {}
    for entry in entries:
        distinct.setdefault(str(entry).casefold(), entry)
    return list(distinct.values())


def merge_profiles(profiles: Sequence[Profile]) -> Profile:
    """One profile from several pages of one person. The earlier page wins where both fill a field."""
    merged: Profile = {field: next(filter(None, (each[field] for each in profiles)), "") for field in FIELDS}
    return merged | {
        label: _without_repeats(entry for each in profiles for entry in each[label]) for label in LISTS
    }
