"""One seed: where its crawl starts, and which site it names."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from topiccrawl.urls.addresses import origin_of, page_key, web_url
from topiccrawl.urls.sites import front_page, host_parts, other_www_form, own_domain, site_host, site_of
from topiccrawl.urls.universities import is_general_site

_WRAPPING = "\"'<>“”‘’.;。，、"
_SCHEME = re.compile(r"https?:/+", re.IGNORECASE)
_BARE_HOST = re.compile(
    r"(?: localhost | \d{1,3}(?:\.\d{1,3}){3} | \[[\da-f:]+\] | (?:[\w-]+\.)+[^\W\d_][\w-]+\.? )(?::\d+)?(?:[/?\#]|$)",
    re.IGNORECASE | re.VERBOSE,
)
# A full stop may end a page's name. After a host, a slash or a file's ending it only closes a sentence.
_NAME_WITH_STOP = re.compile(r"[^/]/(?!/)(?:.*/)?(?![^/]*\.(?:[a-z]{3,4})\.$)[^/]*[\w)]\.$")
_FILE_ENDINGS = frozenset("csv doc docx gz htm html json ods pdf php sqlite tsv txt xls xlsx".split())
_INDEX_PAGE = re.compile(r"(?:index|default|home|main)\.\w+", re.IGNORECASE)
_EDITION_FOLDER = re.compile(
    r"(?:ar|cn|de|el|en|es|fi|fr|ja|jp|ko|nl|pl|pt|ru|sv|tr|zh)(?:[-_][a-z]{2,4})?|eng|english|chinese|home|index",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Seed:
    site: str
    #: The page that was named, and the site's front page.
    url: str
    front: str
    #: No scheme was given.
    bare: bool = False
    #: It stands for every host of its institution.
    whole_domain: bool = False

    def hosts(self) -> list[str]:
        """The host names under which it may answer."""
        return [urlsplit(url).hostname or "" for url in (self.url, other_www_form(self.url)) if url]

    def as_typed(self) -> str:
        """Text that gives this seed again."""
        page, folder = (url.partition("://")[2] if self.bare else url for url in (self.url, self.front))
        page = page.removesuffix("/") if self.bare else page
        again = parse_seed(page, self.whole_domain)
        return page if again and again.site == self.site else f"{folder}*"

    def scope(self) -> str:
        if "/" in self.site:
            return "this folder or account only"
        return "the whole domain" if self.whole_domain else "the whole site"


def parse_seed(written: str, whole_domain: bool = False) -> Seed | None:
    """The seed that a URL or bare host names, or None if it is neither."""
    text = _unwrapped(written).removeprefix("//")
    bare = not _SCHEME.match(text)
    if any(map(str.isspace, text)) or (bare and not _BARE_HOST.match(text)):
        return None
    url = web_url(f"https://{text}" if bare else text)
    if url is None or (bare and host_parts(site_host(site_of(url))).suffix in _FILE_ENDINGS):
        return None
    as_folder = url.endswith("/*")
    url = url.removesuffix("*") if as_folder else url
    site, front = site_of(url), front_page(url)
    if whole_domain and "/" not in site:
        domain = own_domain(site_host(site))
        return Seed(site if domain == site_host(site) else domain, url, front, bare, whole_domain=True)
    if folder := _folder(url, site, as_folder):
        front = f"{origin_of(url)}/{folder}/"
        site = f"{site.partition('/')[0]}/{page_key(front).partition('/')[2].rstrip('/')}"
    return Seed(site, url, front, bare)


def _unwrapped(written: str) -> str:
    """The address without the marks around it. A full stop at the end of a page's name is part of that."""
    text = written.strip().lstrip(_WRAPPING).rstrip(_WRAPPING.replace(".", ""))
    return text if _NAME_WITH_STOP.search(text) else text.rstrip(_WRAPPING)


def _folder(url: str, site: str, as_folder: bool) -> str:
    """The folder that the URL names as a site of its own, if it does."""
    *folders, last = urlsplit(url).path[1:].split("/")
    if as_folder:
        return "" if front_page(url).rstrip("/") == url.rstrip("/") else "/".join(folders)
    if "/" in site:
        return ""
    if last and "." not in last:
        folders, last = [*folders, last], ""
    for position, name in enumerate([*folders, last]):
        if name.lower().startswith(("~", "%7e")):
            return "/".join([*folders[:position], name])
    names_a_folder = not last or _INDEX_PAGE.fullmatch(last)
    if names_a_folder and is_general_site(site) and not all(map(_EDITION_FOLDER.fullmatch, folders)):
        while _EDITION_FOLDER.fullmatch(folders[-1]):
            folders.pop()
        return "/".join(folders)
    return ""
