"""The threshold of the two back steps: how many pages of a site link to a set of members."""

from topiccrawl.rules.candidate import Check


def check_back_pages(pages: int, needed: int, members: str, caveats: list[str]) -> Check:
    """Kept when at least `needed` distinct pages link to `members`, pooled over all of them."""
    found = "1 page links" if pages == 1 else f"{pages:,} pages link"
    verdict = f"at least {needed}" if pages >= needed else f"below {needed}"
    return Check("link strength", pages >= needed, "; ".join([f"{found} to {members}, {verdict}", *caveats]))
