"""The folders of people and groups on a host that many share."""

import re
from functools import lru_cache
from itertools import takewhile

from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.platforms import is_account
from topiccrawl.urls.sites import host_parts, site_host, site_of

_HOMEPAGE_HOST = re.compile(
    r"""(?:www\d?[.-])?
        (?:people|persons?|personal|perso|homes|home-?pages?|my-?pages?|pages|users?|staff|faculty|teachers?
          |\w*students|grads|members|profiles|scholars?|sites|blogs|groups|teams?|labs)\d?(?:\.|$)""",
    re.VERBOSE,
)
#: Folders that hold a folder for each person or group.
_CONTAINER = re.compile(
    r"""people|persons?|personal|personen|perso|home|homes|homepages?|u|users?|staff|faculty|teachers?|students?
        |grads?|phd|postdocs|members?|mitarbeiter|profiles?|directory|labs?|groups?|teams?|pages|web""",
    re.IGNORECASE | re.VERBOSE,
)
_GROUP_OF_PEOPLE = re.compile(
    r"(?:[a-z]+(?:[-_]|%20))*(?:faculty|staff|students|members|professors|researchers|postdocs|phd|emeriti|alumni)",
    re.IGNORECASE,
)
_HANDLE_FOLDER = re.compile(r"([^/]+/(?:blogs?|u|users?)/\w+(?:-\w+)?)/?")
_LANGUAGE = re.compile(r"(?:en|de|fr|es|zh|cn|ja)(?:[-_][a-z]{2})?|english", re.IGNORECASE)
_INDEX_PAGE = re.compile(r"(?:index|default|home|main|welcome)(?:\.\w+)?", re.IGNORECASE)
_FILE = re.compile(
    r".*\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|pdf|ps|gz|zip|txt|docx?|pptx?)", re.IGNORECASE
)


@lru_cache(maxsize=20_000)
def is_host_of_homepages(host: str) -> bool:
    """Whether a host's name says that it only holds other people's sites: `people.x.edu`, `homes.cs.x.edu`."""
    return bool(_HOMEPAGE_HOST.match(host_parts(host).below))


def _path(url: str) -> tuple[str, list[str], str]:
    """A URL's host, the parts of its path without an index page, and its query."""
    host, _, rest = page_key(url).partition("/")
    path, _, query = rest.partition("?")
    parts = list(takewhile(bool, path.split("/")))
    return host, parts[:-1] if parts and _INDEX_PAGE.fullmatch(parts[-1]) else parts, query


def personal_folder(url: str) -> str:
    """The folder or page around a `web_url` that its address sets aside for one person or group, or else ``""``.

    That is `~name`, an account at a platform of homepages, or a name below `people` or on a host of homepages.

    >>> personal_folder("http://x.edu/people/phd-students/bo/cv.html")
    'x.edu/people/phd-students/bo'
    """
    host, parts, query = _path(url)
    if "/" in (site := site_of(url)):
        return "" if is_account(site) else site
    for length, part in enumerate(parts, 1):
        if part[0] == "~" and part[1:2].isalnum():
            return "/".join([host, *parts[:length]])
    is_inside = is_host_of_homepages(site_host(host))
    for length, part in enumerate(parts, 1):
        if _CONTAINER.fullmatch(part) or (is_inside and _GROUP_OF_PEOPLE.fullmatch(part)):
            is_inside = True
        elif is_inside and not _LANGUAGE.fullmatch(part):
            # In `/people/view?id=7`, it is the query that tells whose page this is.
            is_nobodys = (length == 1 and _FILE.fullmatch(part)) or (query and length == len(parts))
            return "" if is_nobodys else "/".join([host, *parts[:length]])
    return ""


def own_folder(url: str, *, shared: bool, named: bool) -> str | None:
    """The name of the person's or group's site that a `web_url` lies in, if that is a folder of its host.

    `shared` says that the host is an institution's, and `named` that a link calls the URL by the name of a
    person or group. A folder that starts with `~` needs neither.

    >>> own_folder("http://x.edu/reeflab/", shared=True, named=True)
    'x.edu/reeflab'
    """
    key = page_key(url)
    of_homepages = is_host_of_homepages(site_host(key))
    if shared + named + of_homepages < 2:
        return folder if "/~" in key and "/~" in (folder := personal_folder(url)) else None
    (host, parts, query), folder = _path(url), personal_folder(url)
    if folder or of_homepages or query or not parts or any(map(_CONTAINER.fullmatch, parts)):
        return folder or None
    return None if _FILE.fullmatch(parts[-1]) or _LANGUAGE.fullmatch(parts[-1]) else "/".join([host, *parts])


def handle_folder(url: str) -> str | None:
    """The name of a `web_url` that is shaped like a user's blog on a host of many. A post may have that shape too.

    >>> handle_folder("http://x.org/blog/ann92/"), handle_folder("http://x.org/blog/how-to-grow-coral")
    ('x.org/blog/ann92', None)
    """
    found = _HANDLE_FOLDER.fullmatch(page_key(url))
    return found[1] if found else None
