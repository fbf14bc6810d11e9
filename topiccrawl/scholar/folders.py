"""Which pages lie under a homepage, by their addresses."""

import re
from urllib.parse import unquote

from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.folders import personal_folder

_FRONT_FILE = re.compile(r"(?:index|home|homepage|home-page|default|main|welcome|about|profile)?")
# Folders that hold one edition of a person's pages, or all of them.
_INNER_FOLDER = re.compile(r"en|zh|cn|(?:zh|en)[_-]\w\w|english|www|web|html|public_html|home|homepage")
_EXTENSION = re.compile(r"\.(?:[sxp]?html?|php|aspx?|jsp|cfm|psp)$")


def _parts(url: str) -> tuple[list[str], str]:
    """The host and folders, and the file's name without its extension but with any query."""
    path, mark, query = unquote(page_key(url)).lower().partition("?")
    *folders, file = path.split("/")
    if file and "." not in file:
        folders, file = [*folders, file], ""
    return folders, _EXTENSION.sub("", file) + mark + query


def home_of(url: str) -> str:
    """The address under which the sub-pages of a homepage lie: its folder if it fronts one, or else itself."""
    folders, file = _parts(url)
    while len(folders) > 1 and _INNER_FOLDER.fullmatch(folders[-1]) and _FRONT_FILE.fullmatch(file):
        folders.pop()
    is_front = _FRONT_FILE.fullmatch(file) or file == folders[-1].lstrip("~")
    return "/".join(folders if is_front else [*folders, file])


def owners_home(url: str) -> str:
    """The `home_of` the personal folder around `url`, or ``""`` outside one."""
    return home_of(f"http://{folder}") if (folder := personal_folder(url)) else ""


def last_part(url: str) -> str:
    """The file or folder by which a page is known; for a front page, its host."""
    return home_of(url).rpartition("/")[2]


def lies_under(url: str, home: str) -> bool:
    """`people/ann/talks.html` and `people/ann-talks.html` lie under `people/ann`; `people/anna` does not."""
    folders, file = _parts(url)
    address = "/".join([*folders, file])
    if not address.startswith(home):
        return False
    rest = address[len(home) :]
    return rest[:1] in ("", "/", "?", "&") or (rest[0] in "-_" and "/" not in rest)
