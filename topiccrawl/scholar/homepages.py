"""Is this page a person's homepage? Each sign of one earns points, and enough points make it one."""

import re
from typing import NamedTuple

from topiccrawl.scholar.contact import ACCOUNTS
from topiccrawl.scholar.folders import home_of, last_part, owners_home
from topiccrawl.scholar.headings import is_heading
from topiccrawl.scholar.labelling.model import LineModel
from topiccrawl.scholar.lines import MOST_LINES, page_lines
from topiccrawl.scholar.names import name_words, names_in, same_person, spells_name
from topiccrawl.scholar.profile import Clues, Profile, read_lines
from topiccrawl.scholar.wording import POST
from topiccrawl.storage import Page

POINTS_NEEDED = 6
_OPENING_LINES, _MENU_LINES = 8, 400
_SAYS_HOMEPAGE = re.compile(r"home ?page|web ?(?:page|site)|['’]s (?:page|home)|主页", re.IGNORECASE)
_ANOTHER_KIND_OF_PAGE = re.compile(
    r"""\b(?:[a-z]{2,5}\ ?\d{3}|seminar|colloquium|abstract|syllabus|thesis|bookmarks?|hotlist|links|schedule|photos?
           |pictures?|project|moved|obituary|memoriam|news)\b|报告|讲座|通知|公告|新闻|讣告""",
    re.IGNORECASE | re.VERBOSE,
)
_FIRST_PERSON = re.compile(r"\bI\b(?!\.)")
_RESEARCH = re.compile("[Rr]esearch|RESEARCH|[Ii]nterests|研究")
_CHINESE_PROFILE_WORD = re.compile("姓 ?名|个人简[介历]|教育(?:经历|背景)|工作经历|研究(?:方向|领域)")
_CHINESE_AFTER_NAME = re.compile(
    rf"(?:{POST.pattern}|的|个人|中文|主页|简介|简历|老师|[博硕]士(?:(?:研究)?生导师)?|[博硕]导|院士)*(?:$|\W)",
    POST.flags,
)


class Homepage(NamedTuple):
    profile: Profile
    #: Each sign that the page shows, with its points.
    signs: dict[str, int]

    @property
    def points(self) -> int:
        return sum(self.signs.values())


def read_profile(page: Page, model: LineModel, owner: str = "") -> Profile:
    """What one page says. `owner` names the person whose sub-page it is."""
    lines = page_lines(page.full_text, page.title, is_printed=page.type == "pdf")[:MOST_LINES]
    links = [(link.url, link.anchor) for link in page.links]
    return read_lines(lines, model, Clues(page.url, links, page.person, page.mailto, owner))[1]


def _share_surname(one: str, other: str) -> bool:
    """A title may say `Bill` where the text says `William`."""
    return same_person(one, other) or name_words(one)[-1] == name_words(other)[-1]


def _names_only(line: str, name: str) -> bool:
    """Whether `line` presents the person, as a heading does, and is no news about them."""
    found = next((found for found in names_in(line) if _share_surname(found, name)), "")
    if not found or len(line) > 120:
        return False
    return found.isascii() or found not in line or bool(_CHINESE_AFTER_NAME.match(line.partition(found)[2]))


def _signs(page: Page, profile: Profile) -> dict[str, int]:
    name, home = profile["name"], home_of(page.url)
    folder = owners_home(page.url)
    lines = page.full_text.split("\n", _MENU_LINES)[:_MENU_LINES]
    # Below a long menu, the name stands alone or with the post.
    headings = lines[:3] + [line for line in lines if len(line) < 40 and line.startswith(name)]
    title_parts = re.split(r"[|:：,，(]|['’]s? | ?-+ ?| (?:of|for|by) ", page.title)
    says_homepage = _SAYS_HOMEPAGE.search(page.title)
    has_degree = any(entry["degree"] for entry in profile["education"])
    tells_career = any(
        _FIRST_PERSON.search(entry["text"]) for entry in profile["education"] + profile["work"]
    )
    is_in_person = profile["title"] or has_degree or tells_career or home == folder
    is_in_person = is_in_person or (says_homepage and profile["email"])
    has_chinese_fields = len(set(_CHINESE_PROFILE_WORD.findall(page.full_text))) > 1
    shown = {
        ("the title names a person", 2): _names_only(page.title.replace("_", " "), name),
        ("the title calls it a homepage", 1): says_homepage,
        ("the name heads the text", 1): any(_names_only(line, name) for line in headings),
        ("it fronts a personal folder", 3): home == folder,
        ("its address spells the name", 2): home != folder and spells_name(last_part(page.url), name),
        ("it states a post", 2): profile["title"],
        ("it gives an e-mail address", 1): profile["email"],
        ("it has the fields of a Chinese profile", 1): has_chinese_fields,
        ("its writer tells of their degrees or posts", 1): tells_career,
        ("it links to an ORCID, Scholar or DBLP record", 1): any(profile[account] for account in ACCOUNTS),
        ("it lists degrees", 1): has_degree,
        ("it lists interests", 1): profile["interests"] and _RESEARCH.search(page.full_text),
        ("it shows no post or degree", -3): not is_in_person,
        ("it lies deeper in a personal folder", -1): folder and home != folder,
        ("its address is that of a list of people", -4): last_part(page.url) in ("people", "team", "members"),
        ("the title names a section", -2): any(is_heading(part) for part in title_parts if part.isascii()),
        ("the title is that of another kind of page", -4): _ANOTHER_KIND_OF_PAGE.search(page.title),
    }
    return {sign: points for (sign, points), is_shown in shown.items() if is_shown}


def _is_worth_reading(page: Page) -> bool:
    """A quick test that spares the model most pages."""
    opening = [page.title, *page.full_text.split("\n", _OPENING_LINES)[:_OPENING_LINES]]
    return (
        any(name for line in opening for name in names_in(line))
        or home_of(page.url) == owners_home(page.url)
        or "name" in page.person
        or bool(_CHINESE_PROFILE_WORD.search(page.full_text))
    )


def content_key(page: Page) -> int:
    """A number that stands for all that `as_homepage` reads of a page, within this process."""
    links = [(link.url, link.anchor) for link in page.links]
    markup = sorted(page.person.items())
    return hash((page.url, page.type, page.title, page.full_text, *links, repr(markup), *page.mailto))


def as_homepage(page: Page, model: LineModel) -> Homepage | None:
    if page.type != "html" or not _is_worth_reading(page):
        return None
    profile = read_profile(page, model)
    homepage = Homepage(profile, _signs(page, profile)) if profile["name"] else None
    return homepage if homepage and homepage.points >= POINTS_NEEDED else None
