"""The unit of a site under `admit=evidence`: a host with its mirrors, an account, or someone's folder."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from topiccrawl.text.names import is_personal_name
from topiccrawl.urls.addresses import origin_of, page_key
from topiccrawl.urls.folders import handle_folder, own_folder
from topiccrawl.urls.platforms import homepage_account
from topiccrawl.urls.sites import front_page, host_parts, site_host, without_mirror
from topiccrawl.urls.universities import is_academic

_FRONT_PATH = re.compile(
    r"(?:/[a-z]{2}(?:-[a-z]{2})?)?(?:/(?:index|home|main|default|welcome|about)(?:\.\w+)?)?/*", re.IGNORECASE
)
_LAB_LABEL = re.compile(r"labs?(?:$|[.-])|group(?:$|[.-])")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_MOST_WORDS_OF_A_NAME = 4
#: Every stage goes through the members' links again, and members share many of them.
_LINKS_CACHED = 30_000


def squeezed(text: str) -> str:
    """`text` as a host name or handle would spell it."""
    return _NOT_ALPHANUMERIC.sub("", text).lower()


@lru_cache(maxsize=20_000)
def is_front_path(path: str) -> bool:
    """Whether `path`, which is what follows a site's name in a page's key, leads to its front page."""
    return bool(_FRONT_PATH.fullmatch(path))


class Units:
    """Learns from links which folders are sites. Once a link names /bo/ after Bo, /bo/papers counts for that site."""

    def __init__(self, universities: Collection[str] = ()) -> None:
        self._universities = universities
        self._shared: dict[str, bool] = {}
        #: The folders that are sites of their own, by host.
        self.folders: dict[str, set[str]] = defaultdict(set)

    def learn(
        self, url: str, site: str, anchor: str = "", *, is_a_site: bool = False, is_listed: bool = False
    ) -> None:
        """Take note of a link to `url`, whose `site_of` is `site`.

        `is_a_site` says that the URL is known to be someone's site, and `is_listed` that it stands in a list of sites.
        """
        has_no_path = url.index("/", len("https://")) + 1 == len(url)
        if "/" in site or has_no_path:
            return
        if site not in self._shared:
            self._shared[site] = self._is_institution(site_host(site))
        if folder := _folder_shown(url, anchor, self._shared[site], is_a_site, is_listed):
            self.folders[without_mirror(site)].add(folder.partition("/")[2])

    def _is_institution(self, host: str) -> bool:
        """Whether a host is a university's, a department's or a firm's research arm's, and so shared by many."""
        below = host_parts(without_mirror(host)).below
        if is_academic(host, self._universities):
            return "." not in below and not _LAB_LABEL.search(below)
        return host.startswith("research.")

    def split(self, url: str, site: str) -> tuple[str, str]:
        """The name of the site that holds `url`, and the rest of the URL's key."""
        path = _key_path(url)
        host, _, account = site.partition("/")
        if account:
            start = path.lower().find(account)
            return site, path[start + len(account) :]
        host = _main_name(host)
        if folders := self.folders.get(host):
            folder = path.partition("?")[0]
            while folder and folder not in folders:
                folder = folder.rpartition("/")[0]
            if folder:
                return f"{host}/{folder}", path[len(folder) :]
        return host, f"/{path}"


@lru_cache(maxsize=_LINKS_CACHED)
def _folder_shown(url: str, anchor: str, shared: bool, is_a_site: bool, is_listed: bool) -> str | None:
    """The folder that a link shows to be a site of its own, if it shows one."""
    if not (folder := own_folder(url, shared=shared, named=True)):
        return handle_folder(url) if is_a_site or is_listed else None
    needs_no_name = is_a_site or folder == own_folder(url, shared=shared, named=False)
    return folder if needs_no_name or _is_named_for_owner(anchor, folder) else None


@lru_cache(maxsize=_LINKS_CACHED)
def _key_path(url: str) -> str:
    return page_key(url).partition("/")[2]


@lru_cache(maxsize=20_000)
def _main_name(host: str) -> str:
    return homepage_account(host) or without_mirror(host)


def _is_named_for_owner(anchor: str, folder: str) -> bool:
    """Whether a link calls a folder by a person's name, or by a short name that the folder's own spells."""
    own, words = squeezed(folder.rpartition("/")[2]), anchor.split()
    initials = squeezed("".join(word[0] for word in words))
    is_spelled = own == initials or (len(own) > 2 and own in squeezed(anchor) and own != squeezed(anchor))
    return is_personal_name(anchor) or (
        1 < len(words) <= _MOST_WORDS_OF_A_NAME and anchor[0].isupper() and is_spelled
    )


@lru_cache(maxsize=_LINKS_CACHED)
def front_of(url: str, host: str, name: str, path: str) -> str:
    """The front page of the site `name`, at the address that `url` uses. `path` leads from there to `url`."""
    if "/" in host or "/" not in name or homepage_account(host):
        return front_page(url)
    return url if path in ("", "/") else f"{origin_of(url)}/{name.partition('/')[2]}/"


def other_name(name: str, host: str) -> str:
    """The name of the site `name` on `host`, where that is a mirror or an account's own host, or else ``""``."""
    if "/" in host:
        return ""
    own, slash, folder = name.partition("/")
    return host if homepage_account(host) else f"{host}{slash}{folder}" if host != own else ""
