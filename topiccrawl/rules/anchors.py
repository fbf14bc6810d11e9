"""What a link's anchor says of its target: whether it names a site, or only cites something on it."""

import re
from enum import IntEnum
from functools import lru_cache

from topiccrawl.text.chinese import HAN
from topiccrawl.text.names import CHINESE_SURNAMES, PARTICLES, are_given_names, has_plain_pair, may_be_in_name
from topiccrawl.text.words import STOP_WORDS
from topiccrawl.urls.folders import is_homepage
from topiccrawl.urls.sites import host_parts, site_host


class Wording(IntEnum):
    """How a link presents a site, from the weakest to the strongest."""

    DOCUMENT = 0
    INNER_PAGE = 1
    FRONT_PAGE = 2
    #: "Project page", "website".
    AS_A_SITE = 3
    NAME = 4


_TITLE = re.compile(
    r"^(?:(?:prof(?:essor)?|dr|mrs?|ms|sir)\b\.? *)+|,? (?:ph\.? ?d|[js]r)\.?$", re.IGNORECASE
)
_DECORATION = re.compile(r"""["“(（][^"”)）]*["”)）]|['’]s\b.*|[*†‡§^,\d\u0600-\u06ff]""")
_NAME_WORD = re.compile(r"(?:[^\W\d_]\.?-?){1,2}(?:[^\W\d_]|['’-])*\.?")
# An anchor has no sentence around it to show that it is a name, so these rule it out beside the plain words.
_DOUBTFUL_WORDS = (STOP_WORDS - set("an do he ever may most so will you".split())) | {"read", "learn", "free"}
_DOUBTFUL_ENDING = re.compile(r"...(?:ment|ility|ics|ships?|[et]ering|[tszk]ing|ive|ical)$")
_CHINESE_NAME = re.compile(
    rf"[{CHINESE_SURNAMES}] ?[{HAN}]{{1,2}}(?<![网报社院所局部省市馆会]) ?(?:副?教授|副?研究员|老师|博士|院士)?"
)
_A_SITE = re.compile(
    r"(?:\w+ )?(?:project(?: page| site)?|web ?site|web ?page|home ?page|site)|项目主页|主页|官网|官方网站",
    re.IGNORECASE,
)
_A_DOCUMENT = re.compile(
    r"\W*(?:pdf|paper|article|story|report|slides?|video|talk|code|data|supp\w*|download|source|here|link|论文|原文|全文|下载|来源)\b",
    re.IGNORECASE,
)
_DOCUMENT_PATH = re.compile(
    r"\.(?:pdf|ps|gz|zip|docx?|pptx?|xlsx?|mp[34]|jpe?g|png|gif)$|\d{5}|/(?:19|20)\d\d/\d|\?.*=",
    re.IGNORECASE,
)
_FRONT_PATH = re.compile(
    r"(?:/[a-z]{2}(?:-[a-z]{2})?|/english)?(?:/(?:index|home|main|default|welcome|about)(?:\.\w+)?)?/*",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(?:https?://)?[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:/\S*)?")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


@lru_cache(maxsize=20_000)
def is_personal_name(text: str) -> bool:
    """Whether `text` has the shape of a person's name. A brand can have it too, so this is only one sign.

    >>> [is_personal_name(text) for text in ("Prof. Ann de Vries", "Wu, Bo*", "王小明", "Read More")]
    [True, True, True, False]
    """
    if _CHINESE_NAME.fullmatch(text):
        return not has_plain_pair(text[:3].replace(" ", ""))
    parts = [part for part in _DECORATION.sub(" ", _TITLE.sub("", text)).split() if part not in PARTICLES]
    return (
        2 <= len(parts) <= 4
        and all(part[0].isupper() and _NAME_WORD.fullmatch(part) for part in parts)
        and not any(part.isupper() and part.isalpha() and len(part) > 2 for part in parts[:-1])
        and not parts[-1].isupper()
        and all(_fits_name(part, parts[:place]) for place, part in enumerate(parts))
    )


def _fits_name(word: str, before: list[str]) -> bool:
    is_doubtful = len(word) > 1 and (word.lower() in _DOUBTFUL_WORDS or _DOUBTFUL_ENDING.search(word.lower()))
    return may_be_in_name(word, before) and (not is_doubtful or are_given_names(before))


def squeezed(text: str) -> str:
    """`text` as a host name or handle would spell it."""
    return _NOT_ALPHANUMERIC.sub("", text).lower()


def own_labels(site: str) -> list[str]:
    """The parts of a site's name that its owner chose, squeezed: `reeflab` for `reef-lab.github.io`."""
    if "/" in site:
        return [squeezed(site.rpartition("/")[2])]
    parts = host_parts(site_host(site))
    return [squeezed(label) for label in (parts.below.partition(".")[0], parts.label) if label]


def spells_site(anchor: str, site: str) -> bool:
    """Whether the anchor is what the site's own name spells or abbreviates: "Reef Watch" for `reefwatch.org`."""
    heading = re.split(r"[:：|(]", anchor)[0]
    text = squeezed(heading.lower().removeprefix("the "))
    initials = "".join(word[0] for word in heading.split() if word[0].isupper()).lower()
    return len(text) > 2 and any(
        label in (text, initials) or (len(label) > 3 and (text.startswith(label) or label.startswith(text)))
        for label in own_labels(site)
    )


def shares_a_word(anchor: str, site: str) -> bool:
    """Whether the site's own name has a word or the initials of the anchor: "Ann Vries" and `avries` or `amv`."""
    found = [word for word in map(squeezed, _TITLE.sub("", anchor).split()) if len(word) > 1]
    initials = "".join(word[0] for word in found)
    return any(
        any(word[:5] in label for word in found if len(word) > 3)
        or (len(found) > 1 and (label.startswith(tuple(found)) or label[:: len(label) - 1 or 1] == initials))
        for label in own_labels(site)
    )


@lru_cache(maxsize=20_000)
def is_front_path(path: str) -> bool:
    """Whether `path`, which is what follows a site's name in a page's key, leads to its front page."""
    return bool(_FRONT_PATH.fullmatch(path))


def wording_of(anchor: str, path: str, site: str, *, is_name: bool) -> Wording:
    """How a link to `path` presents `site`. `is_name` says that the anchor names a person or a body."""
    if is_front_path(path):
        if _ADDRESS.fullmatch(anchor):
            return Wording.FRONT_PAGE
        if is_name or spells_site(anchor, site):
            return Wording.NAME
        # A paper's title leads to the paper's own site, if that site is named after it or lies among homepages.
        is_own = shares_a_word(anchor, site) or is_homepage(site) or host_parts(site_host(site)).hosted
        is_title = len(anchor.split()) > 2 and is_own
        return Wording.AS_A_SITE if is_title or _A_SITE.fullmatch(anchor) else Wording.FRONT_PAGE
    if _DOCUMENT_PATH.search(path) or _A_DOCUMENT.match(anchor):
        return Wording.DOCUMENT
    return Wording.AS_A_SITE if is_name or _A_SITE.fullmatch(anchor) else Wording.INNER_PAGE
