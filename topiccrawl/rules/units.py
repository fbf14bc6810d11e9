"""The unit of a site under `admit=evidence`: a host with its mirrors, an account, or someone's folder."""

from collections import defaultdict
from collections.abc import Collection

from topiccrawl.rules.kinds import Kind, is_institution, kind_named
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.folders import own_folder
from topiccrawl.urls.sites import site_host, without_mirror


class Units:
    """Learns folders from links, so that a link to Bo's papers counts for the folder that another link calls Bo's."""

    def __init__(self, universities: Collection[str] = ()) -> None:
        self._universities = universities
        self._shared: dict[str, bool] = {}
        self._folders: dict[str, set[str]] = defaultdict(set)

    def learn(self, url: str, site: str, anchors: Collection[str] = (), *, named: bool = False) -> None:
        """Take note of the links to `url`, whose `site_of` is `site`. A `named` URL is known to be someone's site."""
        if "/" in site or url.index("/", 8) + 1 == len(url):
            return
        if site not in self._shared:
            self._shared[site] = is_institution(site_host(site), self._universities)
        # Most links are to hosts that no anchor can make shared, and reading an anchor takes a while.
        if folder := own_folder(url, shared=self._shared[site], named=True):
            is_plain = folder == own_folder(url, shared=self._shared[site], named=False)
            if is_plain or named or not {Kind.PERSON, Kind.GROUP}.isdisjoint(map(kind_named, anchors)):
                self._folders[without_mirror(site)].add(folder.partition("/")[2])

    def folders(self) -> list[str]:
        """The names of the folders that have been learned so far."""
        return sorted(f"{host}/{folder}" for host, some in self._folders.items() for folder in some)

    def split(self, url: str, site: str) -> tuple[str, str]:
        """The name of the site that holds `url`, and the rest of the URL's key."""
        path = page_key(url).partition("/")[2]
        host, _, account = site.partition("/")
        if account:
            start = path.lower().find(account)
            return site, path[start + len(account) :]
        host = without_mirror(host)
        if folders := self._folders.get(host):
            folder = path.partition("?")[0]
            while folder and folder not in folders:
                folder = folder.rpartition("/")[0]
            if folder:
                return f"{host}/{folder}", path[len(folder) :]
        return host, f"/{path}"
