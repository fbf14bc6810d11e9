"""The published thresholds: on link strength, on the pages that link back, and on link coupling."""

from topiccrawl.rules.candidate import Check
from topiccrawl.text.wording import commonest, counted

STRENGTH, COUPLING = "link strength", "link coupling"


def check_strength(sources: dict[str, int], needed: int) -> Check:
    """Kept when the strength from some one source is at least `needed`."""
    source = commonest(sources)
    strength = sources[source]
    verdict = f"at least {needed}" if strength >= needed else f"below {needed}"
    return Check(STRENGTH, strength >= needed, f"{strength} from {source}, {verdict}")


def check_back_pages(pages: int, needed: int, members: str, caveats: list[str]) -> Check:
    """Kept when at least `needed` distinct pages link to `members`, pooled over all of them."""
    found = "1 page links" if pages == 1 else f"{pages:,} pages link"
    verdict = f"at least {needed}" if pages >= needed else f"below {needed}"
    return Check(STRENGTH, pages >= needed, "; ".join([f"{found} to {members}, {verdict}", *caveats]))


def check_coupling(sources: dict[str, int], needed: int) -> Check:
    verdict = f"at least {needed}" if len(sources) >= needed else f"below {needed}"
    detail = f"linked from {counted(len(sources), 'site')}, {verdict}"
    return Check(COUPLING, len(sources) >= needed, detail)
