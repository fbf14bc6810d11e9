"""Whether the samples were drawn apart from the collection. One that retraces the collection's crawl finds it all."""

from collections.abc import Sequence

from topiccrawl.errors import UserError
from topiccrawl.sampling.stored import stored_design
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.storage import StoredStudy, is_study, open_stored
from topiccrawl.text.wording import counted, listed
from topiccrawl.urls.sites import site_of

_INSTEAD = (
    "Draw the samples into a study of their own, from start pages that you chose without the collection"
)


def check_independence(sample_studies: Sequence[str], collection: Sequence[str]) -> list[str]:
    """Refuse samples that mostly start at the collection's seeds, and give a note on those of which some do.

    Only a study knows its seeds, so a collection of another form always passes.
    """
    seeds: set[str] = set()
    identities = set()
    for part in filter(is_study, collection if sample_studies else ()):
        with open_stored(part) as study:
            seeds |= _seed_sites(study)
            identities.add(study.store.identity())
    notes = []
    for sample in sample_studies:
        with open_stored(sample) as study:
            if study.store.identity() in identities:
                raise UserError(
                    f"{study.name} is both a sample and the collection, so the coverage would be 100%. {_INSTEAD}"
                )
            design = stored_design(study)
            starts = set(map(site_of, design.starts)) if design else _seed_sites(study)
        if shared := sorted(starts & seeds):
            fact = (
                f"{study.name} starts from the collection's own seeds ({len(shared):,} of its "
                f"{counted(len(starts), 'start site')}: {listed(shared, 3)})"
            )
            if 2 * len(shared) >= len(starts):
                raise UserError(
                    f"{fact}. It retraces the collection's crawl, and cannot show what that missed. {_INSTEAD}"
                )
            notes.append(f"In part, {fact}, which raises the figures.")
    return notes


def _seed_sites(study: StoredStudy) -> set[str]:
    return {site_of(seed.url) for crawl in study.crawls() for seed in stored_seeds(study.of(crawl))}
