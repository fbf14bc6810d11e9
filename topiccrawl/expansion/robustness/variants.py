"""Which reruns test a study: one without each seed, and some at stricter and looser thresholds."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Iterator

from topiccrawl.expansion.criteria import COUPLING_ARGUMENTS, STRENGTH_ARGUMENTS, Criteria
from topiccrawl.expansion.robustness.result import Change, Variant
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.moves import seed_sites
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.sites.seed import Seed
from topiccrawl.storage import StoredStudy

#: The odds of `min_probability` are multiplied and divided by this, which takes 0.5 to 0.7 and to 0.3.
_ODDS_FACTOR = 7 / 3
#: The counts that the published rules ask for go up and down by this share, and by one at least.
_COUNT_SHARE = 1 / 3


def seeds_by_member(view: StoredStudy, criteria: Criteria) -> dict[str, list[Seed]]:
    """Several pages of one site are one seed here, and so are sites that have moved or been merged into one."""
    decisions, found = Decisions(view), defaultdict(list)
    sites = seed_sites(view, criteria.takes_subhosts)
    present = {old: name for name, one in sites.items() for old in one.site.aliases}
    for seed in stored_seeds(view):
        if not decisions.is_excluded(name := present.get(seed.site, seed.site)):
            found[decisions.merges.get(name, name)].append(seed)
    return found


def variants_of(
    seeds: Collection[str], criteria: Criteria, most_seeds: int, random_seed: int
) -> list[Variant]:
    """A crawl with a single seed gets no rerun without it."""
    drawn = random.Random(random_seed).sample(sorted(seeds), min(most_seeds, len(seeds)))
    return [*(Variant(Change.SEED, name) for name in sorted(drawn) if len(seeds) > 1), *_thresholds(criteria)]


def _thresholds(criteria: Criteria) -> Iterator[Variant]:
    arguments = criteria.arguments
    if criteria.weighs_evidence:
        names = ["min_probability"]
    else:
        tables = STRENGTH_ARGUMENTS, COUPLING_ARGUMENTS
        names = [table[step] for step in criteria.steps for table in tables if step in table]
        # Under count=sites every link has the strength 1, so no other value has a meaning.
        names = [name for name in names if not (name == "min_links" and arguments.count == "sites")]
    moved = _moved_probability if criteria.weighs_evidence else _moved_count
    for change, direction in ((Change.STRICTER, 1), (Change.LOOSER, -1)):
        values = {name: moved(getattr(arguments, name), direction) for name in names}
        if changed := {name: value for name, value in values.items() if value != getattr(arguments, name)}:
            yield Variant(change, arguments=changed)


def _moved_probability(probability: float, direction: int) -> float:
    """
    >>> _moved_probability(0.5, 1), _moved_probability(0.5, -1), _moved_probability(0.999, 1)
    (0.7, 0.3, 0.99957)
    """
    odds = probability / (1 - probability) * _ODDS_FACTOR**direction
    # Two digits are kept of its distance from 0 or 1, so that a user can type it.
    return round(odds / (1 + odds), 1 - math.floor(math.log10(min(odds, 1) / (1 + odds))))


def _moved_count(count: float, direction: int) -> float:
    return max(1, count + direction * max(1, round(count * _COUNT_SHARE)))
