"""Which member site a URL belongs to."""

from collections.abc import Sequence

from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.platforms import platform_of
from topiccrawl.urls.sites import hosts_above, site_host, site_of

#: The owner of a host or folder that the user has excluded from the member around it.
NO_MEMBER = ""
_CACHED_SITES = 100_000


class SiteIndex:
    """The members of a study. A URL belongs to the one with the longest match."""

    def __init__(self) -> None:
        self._members: dict[str, str] = {}
        self._with_subhosts: dict[str, str] = {}
        self._folders: dict[str, list[tuple[str, str]]] = {}
        self._host_owners: dict[str, str | None] = {}

    def add(self, name: str, *, subhosts: bool = False, member: str | None = None) -> None:
        """Add the site `name`, or with `member`, make `name` another name of that one."""
        member = name if member is None else member
        self._members[name] = member
        if subhosts:
            self._with_subhosts[name] = member
        if folder := name.partition("/")[2]:
            # A folder in an account is filed under that account, as a platform can have thousands of members.
            folders = self._folders.setdefault(site_of(f"http://{name}/"), [])
            folders.append((folder, member))
            folders.sort(key=lambda entry: -len(entry[0]))
        self._host_owners.clear()

    def owner(self, url: str, site: str = "") -> str | None:
        """The member that holds `url`. A caller that has its `site_of` at hand saves time by giving it."""
        site = site or site_of(url)
        if self._folders and (folders := self._folders_around(site)):
            path = page_key(url).partition("/")[2]
            for folder, member in folders:
                if path.startswith(folder) and path[len(folder) : len(folder) + 1] in "/?":
                    return member or None
        try:
            return self._host_owners[site]  # This runs for every link, so it spares the call below.
        except KeyError:
            return self.host_owner(site)

    def host_owner(self, site: str) -> str | None:
        """The member that holds `site` as a whole."""
        try:
            return self._host_owners[site]
        except KeyError:
            if len(self._host_owners) > _CACHED_SITES:
                self._host_owners.clear()
            member = self._members[site] if site in self._members else self._member_around(site)
            owner = self._host_owners[site] = member or None
            return owner

    def may_hold(self, site: str) -> bool:
        """Whether a member holds `site`, or a folder of it."""
        return bool(self.host_owner(site) or (self._folders and self._folders_around(site)))

    def folder_owners(self, site: str) -> list[str]:
        """The members that hold only a folder of `site`."""
        return [member for _, member in self._folders_around(site)] if self._folders else []

    def _folders_around(self, site: str) -> Sequence[tuple[str, str]]:
        if "/" not in site:
            return self._folders.get(site, ())
        return [*self._folders.get(site, ()), *self._folders.get(site.partition("/")[0], ())]

    def _member_around(self, site: str) -> str | None:
        # A site that writes its authors' pages as `/@name` keeps them.
        if "/@" in site and not platform_of(host := site.partition("/")[0]) and host in self._members:
            return self._members[host]
        if not self._with_subhosts:
            return None
        host = site_host(site)  # Another port of a member's host is part of the member too.
        name = host
        while name and name not in self._with_subhosts:
            name = name.partition(".")[2]
        return self._with_subhosts[name] if name and (name == host or name in hosts_above(host)) else None
