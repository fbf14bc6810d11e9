"""Looking the sampled pages up in a collection, in one pass that keeps none of the collection."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from topiccrawl.console import without_passwords
from topiccrawl.errors import UserError

from .lists import is_filler
from .samples import Pool
from .sources import read_urls
from .spellings import identify, plain_url

_PROGRESS_SECONDS = 10


@dataclass
class Holdings:
    #: The numbers of the pool's pages and sites that the collection holds.
    pages: set[int] = field(default_factory=set)
    sites: set[int] = field(default_factory=set)
    urls: int = 0
    unreadable: int = 0
    first_unreadable: str = ""


def look_up(pool: Pool, parts: Sequence[str], progress: Callable[[str], None]) -> Holdings:
    held = Holdings()
    hosts = {name.partition("/")[0] for name in (*pool.page_numbers, *pool.site_numbers)}
    reported = time.monotonic()
    for part in parts:
        for block in read_urls(part, pool.servers):
            # Most of a large collection is on hosts that were not sampled.
            near = [url for url in block if not (plain := plain_url(url)) or plain[1] in hosts]
            held.urls += len(block) - len(near)
            _match(pool, near, held)
            if time.monotonic() - reported > _PROGRESS_SECONDS:
                reported = time.monotonic()
                progress(
                    f"Read {held.urls:,} URLs of the collection; {len(held.pages):,} sampled pages found."
                )
    if held.urls <= held.unreadable // 2:
        example = f" (it has lines such as {held.first_unreadable!r})" if held.unreadable else ""
        raise UserError(f"no list of held pages is found in {without_passwords(parts[0])}{example}")
    return held


def _match(pool: Pool, entries: list[str], held: Holdings) -> None:
    for entry in entries:
        if found := identify(entry):
            held.urls += 1
            site, identity = found
            if site in pool.site_numbers:
                held.sites.add(pool.site_numbers[site])
            if (page := pool.page_numbers.get(identity)) is not None:
                held.pages.add(page)
                held.sites.add(pool.page_sites[page])
        elif not is_filler(entry):
            held.unreadable += 1
            held.first_unreadable = held.first_unreadable or entry.strip()[:80]
