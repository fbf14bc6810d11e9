"""Which links lead to people, and to the sections of a person's own site."""

import re

from topiccrawl.pages.documents import is_named_as_document
from topiccrawl.scholar.folders import home_of, last_part, lies_under, owners_home
from topiccrawl.scholar.headings import is_heading
from topiccrawl.scholar.names import names_in, spells_name
from topiccrawl.storage import Link, Page

_PEOPLE = re.compile(
    r"""(?<![a-z])(?:people|faculty|staff|personnel|professors|academics|researchers|members|directory|students|grads
                    |teachers?|szdw|jsml)(?![a-z])|师资|教师|导师|教授|教职|研究员|讲师|人员|队伍""",
    re.IGNORECASE | re.VERBOSE,
)
_NEXT_PAGE = re.compile(r"\W*(?:next(?: page)?|下一?页|\d{1,2}|[a-z])\W*", re.IGNORECASE)
_HOMEPAGE = re.compile(
    r"(?:my |personal )*(?:home ?page|web ?(?:site|page))|personal (?:site|page)|(?:个人|教师)(?:主页|网站)",
    re.IGNORECASE,
)
_CV = re.compile(r"(?<![a-z])(?:cv|vitae?|r[eé]sum[eé])(?![a-z])|简历", re.IGNORECASE)
_MOST_SECTIONS = 20


def lists_people(page: Page) -> bool:
    is_named_so = _PEOPLE.search(page.title) or _PEOPLE.search(last_part(page.url))
    return bool(is_named_so) and not page.profile and not owners_home(page.url)


def _is_name(anchor: str) -> bool:
    """Lists also write `Reed, Ann`."""
    return any(names_in(anchor)) or any(names_in(" ".join(anchor.split(", ")[1::-1])))


def links_to_people(page: Page) -> list[Link]:
    """The links most likely to lead to lists of people, to homepages and to their sections."""
    if page.profile:
        return section_links(page)
    is_list = lists_people(page)
    return [
        link
        for link in page.links
        if (len(link.anchor) < 40 and _PEOPLE.search(link.anchor))
        or _PEOPLE.fullmatch(last_part(link.url))
        or (is_list and (_is_name(link.anchor) or _NEXT_PAGE.fullmatch(link.anchor)))
    ]


def links_to_homepages(page: Page) -> list[Link]:
    """The links that are worth following off a department's site."""
    if page.skip:  # A personal folder that redirects has moved.
        return page.links if owners_home(page.url) else []
    if page.profile:
        name = page.profile["name"]
        return [
            link
            for link in page.links
            if _HOMEPAGE.fullmatch(link.anchor)
            or (
                link.anchor.rstrip("/") == link.url.rstrip("/")
                and (spells_name(link.url, name) or not name.isascii())
            )
        ]
    return [link for link in page.links if _is_name(link.anchor)] if lists_people(page) else []


def _is_cv_file(link: Link) -> bool:
    """A CV counts wherever it lies on the site, as files are often kept outside their owner's folder."""
    file = link.url.rpartition("/")[2]
    return is_named_as_document(file) and bool(_CV.search(link.anchor) or _CV.search(file))


def _names_section(link: Link) -> bool:
    """A document that is linked as `paper` is a paper, and no list of them."""
    return not is_named_as_document(link.url) and any(map(is_heading, (link.anchor, last_part(link.url))))


def section_links(homepage: Page) -> list[Link]:
    """The links to the owner's own pages of publications, teaching and so on, and to their CV."""
    home = home_of(homepage.url)
    folder = owners_home(homepage.url)
    if folder == home.rpartition("/")[0] and spells_name(folder.rpartition("/")[2], homepage.title):
        home = folder
    return [
        link
        for link in homepage.links
        if link.site == homepage.site
        and (_is_cv_file(link) or (lies_under(link.url, home) and _names_section(link)))
    ][:_MOST_SECTIONS]
