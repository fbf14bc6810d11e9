"""The published thresholds: on link strength, on the pages that link back, and on link coupling."""

from topiccrawl.rules.candidate import Check
from topiccrawl.text.wording import commonest, counted

STRENGTH, COUPLING = "link strength", "link coupling"


def compared_with(found: int, needed: int) -> str:
    return f"at least {needed}" if found >= needed else f"below {needed}"


def check_strength(sources: dict[str, int], needed: int) -> Check:
    """Kept when the strength from some one source is at least `needed`."""
    source = commonest(sources)
    strength = sources[source]
    return Check(STRENGTH, strength >= needed, f"{strength} from {source}, {compared_with(strength, needed)}")


def check_back_pages(pages: int, needed: int, members: str, caveats: list[str]) -> Check:
    """Kept when at least `needed` distinct pages link to `members`, pooled over all of them."""
    found = "1 page links" if pages == 1 else f"{pages:,} pages link"
    detail = f"{found} to {members}, {compared_with(pages, needed)}"
    return Check(STRENGTH, pages >= needed, "; ".join([detail, *caveats]))


def check_coupling(sources: dict[str, int], needed: int) -> Check:
    """Kept when at least `needed` members link to it."""
    detail = f"linked from {counted(len(sources), 'site')}, {compared_with(len(sources), needed)}"
    return Check(COUPLING, len(sources) >= needed, detail)
