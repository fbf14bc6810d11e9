"""From a page's labelled lines to its owner's profile."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

from topiccrawl.scholar.careers import history
from topiccrawl.scholar.careers.institutions import institution_id
from topiccrawl.scholar.careers.posts import card_steps, present_card, present_post
from topiccrawl.scholar.contact import ACCOUNTS, accounts_of, email_of
from topiccrawl.scholar.entries import entries_of
from topiccrawl.scholar.interests import interests_of
from topiccrawl.scholar.labelling.model import LineModel
from topiccrawl.scholar.lines import LabelledPage, sentences
from topiccrawl.scholar.names import names_in, owner_name, same_person, spells_name
from topiccrawl.scholar.papers.publications import publications_of
from topiccrawl.scholar.wording import POST, own_parts
from topiccrawl.text.names import is_personal_name

#: These describe one post, so they are taken from one page together.
POST_FIELDS = ("affiliation", "institution", "institution_id", "department")
FIELDS = ("name", "title", "affiliation", "email", *POST_FIELDS[1:], *ACCOUNTS)
_PLAIN_LISTS = ("projects", "awards", "teaching", "service", "students")
DATED_LISTS = ("education", "work", "publications", *_PLAIN_LISTS, "outputs")
LISTS = ("interests", *DATED_LISTS)
#: Text under each of `FIELDS`, a list of text under `interests`, and a list of entries under the rest.
#: `gaps` has the steps that lack a role or an institution. No table shows them, but no move leads across one.
Profile = dict[str, Any]

_BIOGRAPHY = ("basic", "education", "work")
#: The model may give these labels to a line that states the post just below the name.
_MISTAKEN_FOR_CARD = ("work", "other", "awards", "students")
_OPENING_LINES, _LINES_BELOW_NAME, _LINES_OF_CONTEXT = 60, 3, 2
_LONGEST_CARD_LINE = 160


@dataclass
class Clues:
    """What is known of a page beside its lines."""

    url: str = ""
    #: Each link's URL and anchor.
    links: Sequence[tuple[str, str]] = ()
    #: As `pages.person.person_markup` gives it.
    markup: Mapping[str, Any] = field(default_factory=dict)
    #: The addresses of `mailto:` links.
    mailto: Sequence[str] = ()
    #: The name of the person to whom a sub-page belongs.
    owner: str = ""


def _by_sentence(page: LabelledPage, model: LineModel) -> LabelledPage:
    """The page with each sentence of a biography labelled on its own, since one paragraph tells many things."""
    lines: list[str] = []
    labels: list[str] = []
    split: list[int] = []
    for line, label in zip(*page, strict=True):
        is_biography = label in _BIOGRAPHY or (label != "other" and "。" in line[:-1] and "，" in line)
        is_biography |= label == "interests" and len(lines) < _OPENING_LINES and line.startswith("I")
        parts = sentences(line) if is_biography and len(line) > 30 else [line]
        if len(parts) > 1:
            split += range(len(lines), len(lines) + len(parts))
        lines += parts
        labels += [label] * len(parts)
    if split:
        around = range(-_LINES_OF_CONTEXT, _LINES_OF_CONTEXT + 1)
        shown = sorted(
            {0, *(near for place in split for step in around if 0 <= (near := place + step) < len(lines))}
        )
        again = dict(zip(shown, model.label([lines[place] for place in shown]), strict=True))
        for place in split:
            labels[place] = again[place]
    return LabelledPage(lines, labels)


def _name(page: LabelledPage, clues: Clues) -> str:
    basic = [line for line, label in zip(*page, strict=True) if label == "basic"]
    spelt_in = f"{clues.url.partition('//')[2] or clues.url} {email_of(basic, '').partition('@')[0]}"
    read = owner_name(*page, spelt_in)
    written = clues.markup.get("name", "")
    # Markup also vouches for a surname that is a common word.
    marked = next(names_in(written), written if is_personal_name(written, is_introduced=True) else "")
    # The markup of a theme may still hold its placeholder, so the page must show the name too.
    is_shown = marked and any(marked in line for line in page.lines[:_OPENING_LINES])
    return marked if is_shown and not same_person(marked, read) else read


def _email(page: LabelledPage, name: str, clues: Clues) -> str:
    """Footers, links and lists of people hold others' addresses: there, only one made from the name counts."""
    basic = [line for line, label in zip(*page, strict=True) if label == "basic"]
    if address := email_of([*basic, clues.markup.get("email", "").removeprefix("mailto:")], name):
        return address
    linked = clues.mailto
    for line, label in [*zip(*page, strict=True), *((address, "other") for address in linked)]:
        address = email_of([line], name) if "@" in line or "dot" in line else ""
        if address and (label not in ("other", "students") or spells_name(address.partition("@")[0], name)):
            return address
    # An envelope beside the name is the only address that many of today's pages have.
    return email_of(linked, name) if len(linked) == 1 and clues.markup.get("name") else ""


def _card(page: LabelledPage, name: str) -> list[str]:
    """The short lines that present the owner: those labelled so, and those just below the name."""
    card = []
    last_name = -_LINES_BELOW_NAME
    for place, (line, label) in enumerate(zip(*page, strict=True)):
        if place < _OPENING_LINES and name and name in line[: len(name) + 8] and len(line) < len(name) + 16:
            last_name = place
        is_below_name = place - last_name <= _LINES_BELOW_NAME and label in _MISTAKEN_FOR_CARD
        is_short = len(line) <= _LONGEST_CARD_LINE
        is_below_name |= label == "work" and place < 10 and bool(POST.match(line))
        is_own = label == "basic" or (is_below_name and is_short and not any(map(str.isdigit, line)))
        if place and is_own and (not line.isascii() or is_short) and not history.is_english_story(line, name):
            card.append(line.replace(name, " ") if name and not name.isascii() else line)
    return card


def _build_profile(labelled: LabelledPage, model: LineModel, clues: Clues) -> Profile:
    page = _by_sentence(labelled, model)
    own = LabelledPage(own_parts(*page), page.labels)
    name = _name(own, clues)
    told = list(history.steps_of(labelled, name or clues.owner))
    card = present_card(_card(own, name), told)
    presented = card_steps(card, told)
    marked = [clues.markup.get(key, "") for key in ("title", "affiliation")]
    openings = [
        line for line, label in zip(*own, strict=True) if name and line.startswith(name) and label != "other"
    ]
    fallback = [*marked, *own.lines[:1], *(line for line in openings if not line.isascii())]
    title, affiliation = present_post([*presented, *told], card, fallback, page.lines)
    institution = affiliation.institution or marked[1]
    publications, outputs = publications_of(labelled, name or clues.owner)
    links = [*((url, "") for url in clues.markup.get("links", ())), *clues.links]
    links += [(line, "") for line in card if "orcid.org/" in line]
    profile: Profile = {
        "name": name,
        "title": title or marked[0],
        "affiliation": affiliation.text or institution,
        "email": _email(own, name, clues),
        "institution": institution,
        "institution_id": institution_id(institution),
        "department": affiliation.department,
        **accounts_of(links, name or clues.owner),
        **{label: [] for label in LISTS},
        **history.entries_in([*told, *presented], page.lines),
        "publications": publications,
        "outputs": entries_of(outputs, "outputs"),
    }
    for label, run in groupby(zip(*page, strict=True), itemgetter(1)):
        if label == "interests":
            profile[label] += interests_of([line for line, _ in run])
        elif label in _PLAIN_LISTS:
            profile[label] += entries_of([line for line, _ in run], label)
    return merge_profiles([profile])


def read_lines(
    lines: list[str], model: LineModel, clues: Clues | None = None
) -> tuple[LabelledPage, Profile]:
    """A page's labels, and its owner's profile."""
    page = LabelledPage(lines, model.label(lines))
    return page, _build_profile(page, model, clues or Clues())


def _without_repeats(entries: Iterable[Any]) -> list[Any]:
    distinct: dict[str, Any] = {}
    for entry in entries:
        distinct.setdefault(str(entry).casefold(), entry)
    return list(distinct.values())


def _merged_publications(lists: Iterable[list[dict[str, Any]]]) -> list[dict[str, Any]]:
    """One page may list a paper and its journal version under one title. Another page's mention is a repeat."""
    merged: dict[tuple[str, int | None, str], dict[str, Any]] = {}
    for entries in lists:
        earlier = {title for title, *_ in merged}
        for entry in entries:
            if (title := entry["title"].casefold()) not in earlier:
                merged.setdefault((title, entry["year"], entry["venue"]), entry)
    return list(merged.values())


def merge_profiles(profiles: Sequence[Profile]) -> Profile:
    """One profile from several pages of one person. The earlier page wins where both fill a field."""
    merged: Profile = {key: next(filter(None, (each[key] for each in profiles)), "") for key in FIELDS}
    placed = max(profiles, key=lambda each: (bool(each["institution"]), bool(each["affiliation"])))
    merged |= {key: placed[key] for key in POST_FIELDS}
    merged["gaps"] = profiles[0]["gaps"]
    for label in LISTS:
        lists = [each[label] for each in profiles]
        if label == "publications":
            merged[label] = _merged_publications(lists)
        else:
            join = history.without_repeats if label in ("education", "work") else _without_repeats
            merged[label] = join(entry for entries in lists for entry in entries)
    return merged
