"""The scholars of a study: one profile a person, from all of that person's pages."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from math import inf
from typing import Any

from topiccrawl.console import progress, tracked
from topiccrawl.cores import Cores
from topiccrawl.errors import UserError
from topiccrawl.scholar.corrections import CORRECTIONS, with_corrections
from topiccrawl.scholar.exports import Scholar, as_row
from topiccrawl.scholar.folders import home_of, lies_under, owners_home
from topiccrawl.scholar.homepages import Homepage, as_homepage, content_key, read_profile
from topiccrawl.scholar.labelling.model import LineModel, open_model
from topiccrawl.scholar.links import section_links
from topiccrawl.scholar.names import name_words, same_given_name, same_person, spells_name
from topiccrawl.scholar.profile import POST_FIELDS, Profile, merge_profiles
from topiccrawl.storage import Page, Site, Skip, StoredStudy
from topiccrawl.text.wording import listed
from topiccrawl.urls.addresses import page_key, web_url
from topiccrawl.urls.sites import site_of

#: The people with their entries, as the pages state them. The first release stored only their `_ROWS`.
PROFILES, _ROWS = "scholar-profiles", "scholars"
_SHORTEST_TELLING_ENTRY_BYTES = 40
_MOST_REDIRECTS = 5
_BATCH = 20
#: What `as_homepage` gave for pages while they were crawled, by their `content_key`.
AlreadyRead = Mapping[int, Homepage | None]
_FrontTest = Callable[[Page], bool]


@dataclass
class _Found:
    """A homepage, without the text that a large study could not hold in memory."""

    key: str
    url: str
    homepage: Homepage
    linked: set[str]
    sections: list[str]
    #: The e-mail address and the folder that are this person's alone.
    own: set[str] = field(init=False)
    #: What another page of the same person would repeat, and one of a namesake would not.
    facts: set[str] = field(init=False)

    def __post_init__(self) -> None:
        profile = self.homepage.profile
        entries = (
            entry["text"] for label in ("education", "work", "publications") for entry in profile[label]
        )
        self.facts = {text for text in entries if len(text.encode()) >= _SHORTEST_TELLING_ENTRY_BYTES}
        folder = owners_home(self.url)
        # A folder below `people` may also be a whole subject's.
        is_own = "/~" in folder or spells_name(folder.rpartition("/")[2], self.name)
        self.own = set(filter(None, [profile["email"].lower(), folder if is_own else ""]))

    @property
    def name(self) -> str:
        return self.homepage.profile["name"]


def _found(page: Page, homepage: Homepage) -> _Found:
    linked = {page_key(link.url) for link in page.links}
    return _Found(page.key, page.url, homepage, linked, [page_key(link.url) for link in section_links(page)])


def _found_among(pages: list[Page], model: LineModel | None = None) -> list[_Found]:
    return [
        _found(page, homepage) for page in pages if (homepage := as_homepage(page, model or open_model()))
    ]


def _find_homepages(study: StoredStudy, model: LineModel, already_read: AlreadyRead) -> list[_Found]:
    homepages = []

    def unread_pages() -> Iterator[Page]:
        for page in study.pages(text=True, links=True):
            if not already_read or (key := content_key(page)) not in already_read:
                yield page
            elif homepage := already_read[key]:
                homepages.append(_found(page, homepage))

    report, pages = progress("Read", noun="pages"), unread_pages()
    batches = iter(lambda: list(islice(pages, _BATCH)), [])
    unread = max(0, study.count_visits("skip").get("", 0) - len(already_read))
    with Cores(__name__) as cores:
        # The other cores open the shipped model themselves. Any other one may need all the memory, or a GPU.
        if model is open_model():
            parts = cores.map(_found_among, zip(batches), unread // _BATCH)
        else:
            parts = (_found_among(batch, model) for batch in batches)
        for done, part in enumerate(parts, 1):
            homepages.extend(part)
            report(done * _BATCH)
    redirects = (page for page in study.visits(links=True, skip=Skip.REDIRECT) if page.links)
    moved = {page.key: page_key(page.links[0].url) for page in redirects}
    for found in homepages:
        found.linked = {moved.get(key, key) for key in found.linked}
    return homepages


def _pages_at(study: StoredStudy, keys: Sequence[str]) -> list[Page]:
    """The stored pages to which `keys` lead, through any redirects."""
    pages: dict[str, Page] = {}
    for _ in range(_MOST_REDIRECTS):
        stored = study.get_pages(keys, text=True, links=True) if keys else {}
        pages |= {key: stored[key] for key in keys if key in stored and not stored[key].skip}
        keys = [
            page_key(page.links[0].url)
            for page in stored.values()
            if page.skip == Skip.REDIRECT and page.links
        ]
    return list(pages.values())


def _are_one_person(one: _Found, other: _Found) -> bool:
    """Names recur, so it also takes a link between the pages, a shared folder or a shared fact."""
    if one.name.isascii() != other.name.isascii():  # An English page and a Chinese one.
        return not one.own.isdisjoint(other.own)
    if not same_person(one.name, other.name):
        return False
    if (
        lies_under(one.url, home_of(other.url))
        or lies_under(other.url, home_of(one.url))
        or not one.own.isdisjoint(other.own)
    ):
        return True
    # Jing Wang and Jun Wang, as co-authors, also link to each other and list the same papers.
    return same_given_name(one.name, other.name) and (
        one.key in other.linked or other.key in one.linked or not one.facts.isdisjoint(other.facts)
    )


def _by_person(found: Iterable[_Found]) -> list[list[_Found]]:
    """Each person's homepages, the one that shows most signs first."""
    people: list[list[_Found]] = []
    by_word: dict[str, list[list[_Found]]] = defaultdict(list)
    for page in sorted(found, key=lambda page: (-page.homepage.points, len(page.key), page.key)):
        words = name_words(page.name)
        known = (
            person
            for person in chain(by_word[words[-1]], *map(by_word.__getitem__, page.own))
            if any(_are_one_person(page, own) for own in person)
        )
        if person := next(known, None):
            person.append(page)
        else:
            people.append([page])
            for word in {words[0], words[-1], *page.own}:
                by_word[word].append(people[-1])
    return people


def _without_inner_pages(person: list[_Found]) -> list[_Found]:
    """A sidebar with the name and post makes every page of a site look like its homepage. Only its sections count."""
    homes = {page.key: home_of(page.url) for page in person}
    top = min(
        person, key=lambda page: len(homes[page.key]) if lies_under(person[0].url, homes[page.key]) else inf
    )
    home = homes[top.key]
    is_inner = {page.key: homes[page.key] != home and lies_under(page.url, home) for page in person}
    others = (page for page in person if page is not top)
    return [top, *(page for page in others if not is_inner[page.key] or page.key in top.sections)]


def _scholar(study: StoredStudy, person: list[_Found], homepage_keys: set[str], model: LineModel) -> Scholar:
    """A person's homepages and their sections, joined."""
    person = _without_inner_pages(person)
    keys = list(dict.fromkeys(key for page in person for key in page.sections if key not in homepage_keys))
    sections = [page for page in _pages_at(study, keys) if page.key not in homepage_keys]
    name = person[0].name
    profiles = [page.homepage.profile for page in person]
    for section in sections:
        part = read_profile(section, model, name)
        # A list of students or co-authors starts with another name, whose post, address and degrees these are.
        if not same_person(part["name"] or name, name):
            part |= dict.fromkeys(("title", "email", *POST_FIELDS), "") | {"education": [], "work": []}
        profiles.append(part)
    urls = [page.url for page in person] + [page.url for page in sections]
    return {"url": urls[0], "pages": urls, "profile": merge_profiles(profiles)}


def _find_scholars(study: StoredStudy, model: LineModel, already_read: AlreadyRead) -> dict[str, Scholar]:
    found = _find_homepages(study, model, already_read)
    homepage_keys = {page.key for page in found}
    people = sorted(_by_person(found), key=lambda person: person[0].key)
    return {person[0].key: _scholar(study, person, homepage_keys, model) for person in people}


def fill_scholars(
    study: StoredStudy, model: LineModel, already_read: AlreadyRead | None = None
) -> list[Scholar]:
    """Find the scholars among all the study's pages, store them in place of the earlier ones, and return them."""
    scholars = _find_scholars(study, model, already_read or {})
    stored = study.documents(PROFILES)
    stored.update(dict.fromkeys(stored.names()) | scholars)
    study.documents(_ROWS).clear()
    return with_corrections(study, scholars.values())


def _member_scholar(study: StoredStudy, site: Site, is_wanted: _FrontTest | None = None) -> Scholar | None:
    for front in filter(is_wanted, _pages_at(study, [page_key(site.url)] if site.url else [])):
        if stored := study.documents(PROFILES).get(front.key):
            return stored
        if found := _found_among([front]):
            return _scholar(study, found, {front.key}, open_model())
    return None


def member_profile(study: StoredStudy, site: Site) -> Profile | None:
    """The profile of the person whose site this is, or None if its front page is no homepage. It only reads."""
    scholar = _member_scholar(study, site)
    return scholar and with_corrections(study, [scholar])[0]["profile"]


def _member_scholars(study: StoredStudy, is_wanted: _FrontTest | None) -> Iterator[Scholar]:
    known_urls: set[str] = set()
    for site in tracked(study.members(), "Read", "members"):
        if (scholar := _member_scholar(study, site, is_wanted)) and scholar["url"] not in known_urls:
            known_urls.add(scholar["url"])
            yield scholar


def _as_read(study: StoredStudy, is_wanted: _FrontTest | None = None) -> list[Scholar]:
    """The scholars without corrections. Where members must be read, `is_wanted` picks among their front pages."""
    scholars = [scholar for _, scholar in study.documents(PROFILES).items()]
    if not scholars and any(study.documents(_ROWS).items()):
        scholars = list(_find_scholars(study, open_model(), {}).values())
    return scholars or list(_member_scholars(study, is_wanted))


def scholars_of(study: StoredStudy) -> list[Scholar]:
    """The stored scholars, or where none were looked for, the members that are people's sites. It only reads."""
    return with_corrections(study, _as_read(study))


def scholar_rows(study: StoredStudy) -> list[dict[str, Any]]:
    """The `scholars` table. A study of the first release keeps its own rows until it is read again or corrected."""
    is_as_stored = not (any(study.documents(PROFILES).items()) or any(study.decisions(CORRECTIONS).items()))
    stored = [row for _, row in study.documents(_ROWS).items()] if is_as_stored else []
    return stored or list(map(as_row, scholars_of(study)))


def scholar_called(study: StoredStudy, person: str) -> Scholar:
    """The uncorrected scholar who has this name, or a page at this address."""
    url = web_url(person if "://" in person else f"http://{person}")
    key = page_key(url).rstrip("/") if url else ""
    words = name_words(person)

    def may_be_theirs(front: Page) -> bool:
        letters = "".join(name_words(f"{front.title} {front.full_text}"))
        return all(word in letters for word in words) or bool(url and site_of(url) == site_of(front.url))

    scholars = _as_read(study, may_be_theirs)
    found = [
        scholar
        for scholar in scholars
        if words == name_words(scholar["profile"]["name"])
        or key in (page_key(page).rstrip("/") for page in scholar["pages"])
    ]
    if len(found) > 1:
        raise UserError(
            f"several people are called {person}: give one of {', '.join(each['url'] for each in found)}"
        )
    if not found:
        names = (scholar["profile"]["name"] for scholar in scholars)
        alike = [name for name in names if words and set(words) <= set(name_words(name))]
        advice = f"it has {listed(alike)}" if alike else "give a name or url of its scholars table"
        raise UserError(f"the study has no scholar {person}: {advice}")
    return found[0]
