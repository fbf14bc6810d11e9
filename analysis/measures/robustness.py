"""Measuring a study's robustness: each rerun's members and communities, compared with the study's own."""

from collections.abc import Collection, Iterable

import networkx as nx
import pandas as pd

from topiccrawl.expansion.robustness import MOST_SEEDS
from topiccrawl.expansion.robustness.reruns import Outcome, Reruns
from topiccrawl.expansion.robustness.result import (
    Change,
    Rerun,
    Robustness,
    Variant,
    basis_of,
    store_robustness,
)
from topiccrawl.storage import SiteLink, StoredStudy
from topiccrawl.storage.records import timestamp

from ..communities.detection import find_communities
from ..options import Progress


def measure_robustness(
    study: StoredStudy,
    most_seeds: int = MOST_SEEDS,
    random_seed: int = 0,
    progress: Progress = lambda _: None,
) -> Robustness:
    """Judge the study's sites again from its stored pages, and keep the result in it. No request is made."""
    reruns, basis = Reruns(study), basis_of(study)
    variants = reruns.variants(most_seeds, random_seed)
    members = {site.site for site in reruns.view.members()}
    communities = _communities(members, reruns.view.links())

    def compared(variant: Variant, outcome: Outcome) -> Rerun:
        joined = sorted(outcome.members - members)
        return Rerun(
            variant,
            kept=len(outcome.members & members),
            left=sorted(members - outcome.members),
            joined=joined,
            lacking_sites=len(outcome.lacking),
            # Answers that the study's own crawl also lacked are not counted.
            lacking_answers=len(outcome.unanswered - control.unanswered),
            unfiltered=sum(map(reruns.filters.has_missed, joined)),
            agreement=_agreement(communities, _communities(outcome.members, outcome.links)),
        )

    progress("Repeating the study's own selection")
    control = reruns.outcome(unchanged := Variant(Change.NOTHING))
    result = Robustness(
        timestamp(),
        sorted(members),
        len(reruns.seeds),
        random_seed,
        compared(unchanged, control),
        [],
        reruns.filters.has_own,
        basis,
    )
    for number, variant in enumerate(variants, 1):
        progress(f"Rerun {number} of {len(variants)}: {variant.label}")
        result.reruns.append(compared(variant, reruns.outcome(variant)))
    store_robustness(study, result)
    return result


def _communities(members: Collection[str], links: Iterable[SiteLink]) -> pd.Series:
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(one for one in links if one.source in members and one.target in members)
    return find_communities(graph).community if graph else pd.Series()


def _agreement(first: pd.Series, second: pd.Series) -> float | None:
    """The adjusted Rand index on the shared sites, or None if both partitions put them all together."""
    from sklearn.metrics import adjusted_rand_score

    first, second = first.align(second, join="inner")
    if max(first.nunique(), second.nunique()) < 2:
        return None
    return round(float(adjusted_rand_score(first, second)), 3)
