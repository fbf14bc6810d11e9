"""What the author of a Hyphe corpus has decided: its exclusions, merges and tags, as one entry of the log."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from topiccrawl.sites.curation import verdict_values
from topiccrawl.sites.decisions import CURATED, MERGES, VERDICTS
from topiccrawl.sites.effects import taking_effect
from topiccrawl.sites.hyphe import IN, OUT, read_corpus
from topiccrawl.sites.tags import TAGS, tag_values
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.log import collection_of
from topiccrawl.text.wording import counted


def import_decisions(study: StoredStudy, source: str) -> list[str]:
    """If `source` is a Hyphe corpus, store its decisions and tell what was done. The study's own are not replaced."""
    if not (entities := read_corpus(source)):
        return []
    kept = {seed.site for entity in entities if entity.status == IN for seed in entity.seeds}
    sites: dict[str, Site] = {}
    merges: dict[str, str] = {}
    out = {}
    tags: dict[str, dict[str, str]] = {}
    for entity in (entity for entity in entities if entity.seeds):
        first = entity.seeds[0].site
        if entity.tags:
            tags[first] = _joined(tags.get(first, {}), entity.tags)
        for seed in entity.seeds:
            if entity.status == OUT and seed.site not in kept:
                out[seed.site] = "in Hyphe"
                sites[seed.site] = Site(seed.site, "rejected", CURATED, 1, url=seed.front)
            elif entity.status == IN and len(entity.seeds) > 1:
                merges |= {seed.site: first} if seed.site != first else {}
                sites[seed.site] = Site(seed.site, "seed", "seed", 0, "a seed", url=seed.front)
    values: dict[str, Mapping[str, Any]] = {
        VERDICTS: verdict_values(study, out, include=False),
        MERGES: merges,
        TAGS: tag_values(study, tags),
    }
    with taking_effect(study, sites, sites.values()):
        what = "Took the exclusions, merges and tags of a Hyphe corpus"
        study.log.record(
            "import", what, {collection_of(kind): _new(study, kind, values[kind]) for kind in values}
        )
    counts = Counter(entity.status for entity in entities)
    others = len(entities) - counts[IN] - counts[OUT]
    return [
        f"From Hyphe: {counts[IN]:,} IN as seeds, {counts[OUT]:,} OUT as exclusions, and tags for "
        f"{counted(len(tags), 'site')}." + (f" The rules judge the other {others:,}." if others else "")
    ]


def _joined(tags: dict[str, str], more: dict[str, str]) -> dict[str, str]:
    """The tags of two entities that are one site here."""
    both = {
        field: "; ".join(dict.fromkeys(f"{tags[field]}; {more[field]}".split("; ")))
        for field in tags.keys() & more.keys()
    }
    return tags | more | both


def _new(study: StoredStudy, kind: str, values: Mapping[str, Any]) -> dict[str, Any]:
    decided = study.log.entries_behind(collection_of(kind), values)
    return {key: value for key, value in values.items() if key not in decided}
