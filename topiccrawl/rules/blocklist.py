"""Block lists: the sites that the user bars, and those that are linked from everywhere and have no one topic."""

import re
from collections.abc import Iterable
from typing import Self

from topiccrawl.files.shipped import list_lines, shipped_lines
from topiccrawl.rules.candidate import Check
from topiccrawl.urls.platforms import platform_of
from topiccrawl.urls.sites import host_parts, hosts_above, site_host

#: The names of the rules: that of the lists, and that of the argument `ignore`.
BLOCKLIST, IGNORE = "blocklist", "ignore"
#: The first one's name in the verdicts that versions 0.1 and 0.2 stored, which stand until the next crawl.
FORMER_BLOCKLIST = "keywords"

_PASTED_URL = re.compile(r"^(?:https?://)?(?:www\.)?|/$")
_WORD = re.compile(r"[a-z]+")


class Blocklist:
    """Entries, each with the kind of site that it stands for. data/furniture.txt explains their forms."""

    def __init__(self, lines: Iterable[list[str]], kind: str = "") -> None:
        self._kinds: dict[str, str] = {}
        for entries in lines:
            if entries[0].startswith("["):
                kind = " ".join(entries).strip("[]")
            else:
                self._kinds.update(dict.fromkeys(entries, kind))
        self._fragments = [entry for entry in self._kinds if entry.startswith("*") and entry.endswith("*")]

    @classmethod
    def of_profile(cls, academic: bool, users_list: str = "", *, shipped: bool = True) -> Self:
        lines = shipped_lines("topiccrawl.rules", "furniture.txt") if shipped else []
        if academic and shipped:
            lines += shipped_lines("topiccrawl.rules", "general_sites.txt")
        own = [
            [_PASTED_URL.sub("", entry) for entry in line]
            for line in list_lines(users_list.replace(",", " "))
        ]
        return cls([*lines, ["[on your own list]"], *own])

    @classmethod
    def of_services(cls) -> Self:
        """The services that sites link to whatever their topic."""
        return cls(
            line
            for name in ("furniture.txt", "services.txt")
            for line in shipped_lines("topiccrawl.rules", name)
        )

    def check(self, site: str) -> Check:
        listed = self.entry_for(site)
        return Check(BLOCKLIST, not listed, listed or "on no list of general sites")

    def entry_for(self, site: str) -> str:
        """What the site is listed as, in words, or else ``""``."""
        if platform_of(site):
            return "the front page or a button of a platform"
        entry = next((entry for entry in self._entries_for(site) if entry in self._kinds), None)
        return f"{self._kinds[entry]} ({entry})" if entry else ""

    def _entries_for(self, site: str) -> list[str]:
        """Every entry that would match the site."""
        if "/" in site:
            return [site, f"={site}"]  # An entry for a platform does not match its accounts.
        host = site_host(site)
        parts = host_parts(host)
        return [
            f"={host}",
            host,
            *hosts_above(host),
            *([] if parts.hosted else [f"{parts.label}.*"]),
            *_WORD.findall(parts.below),
            *(fragment for fragment in self._fragments if fragment.strip("*") in host),
        ]
