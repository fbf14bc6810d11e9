"""Search hits. A hit is a page that names a site; only its stored links tell whether it links."""

from dataclasses import dataclass

from topiccrawl.sites.redirects import Trail, trail_of
from topiccrawl.storage import Skip, StoredStudy
from topiccrawl.urls.scope import SiteIndex


@dataclass(slots=True)
class ReadHit:
    #: The page, at the end of any redirects.
    url: str
    #: The members that it links to, or None as long as it has not been read.
    members: set[str] | None = None
    #: Why it could not be read.
    skip: str = ""

    def outcome(self, member: str) -> str:
        if self.members is None:
            return f"unread: {self.skip}" if self.skip else "unread"
        return "link" if member in self.members else "mention"


def hit_trail(study: StoredStudy, url: str) -> Trail:
    return trail_of(study, url, lambda visit, _: visit.skip == Skip.REDIRECT)


def read_hit(url: str, trail: Trail | None, index: SiteIndex) -> ReadHit:
    """What became of the hit `url`, whose `hit_trail` is given if it has been looked up."""
    for page in trail.visits if trail else ():
        members = {member for link in page.links if (member := index.owner(link.url, link.site))}
        # As anywhere, a redirect that leaves the site for a member is a link to it.
        if page.skip == Skip.REDIRECT and members <= {index.owner(page.url)}:
            url = page.links[0].url
        else:
            return ReadHit(url, members) if page.skip in ("", Skip.REDIRECT) else ReadHit(url, skip=page.skip)
    return ReadHit(url, skip=Skip.BAD_REDIRECT if trail and not trail.is_lacking else "")
