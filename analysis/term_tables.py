"""The table of terms: what sets each community of a study apart, or each value of a field."""

from collections import Counter
from collections.abc import Iterator, Mapping

import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.without_text import lacks_text
from topiccrawl.text.wording import counted

from .graphs.studies import study_texts
from .maps.groups import site_groups
from .options import Progress
from .terms.keyness import KeyTerm, key_terms
from .terms.vocabulary import SiteTerms, Vocabulary, written


def term_table(
    study: StoredStudy,
    by: str = "community",
    groups: Mapping[str, str] | None = None,
    progress: Progress = lambda _: None,
) -> pd.DataFrame:
    """Each group's key terms, the strongest first, with the counts of sites behind them.

    `by` is `community`, a tag's field or another field of the sites. A group is compared with the other groups, and
    with the members that are in none. `groups` gives each site's group instead, such as `NetworkMap.groups()`.
    """
    if lacks_text(study):
        raise UserError(f"{study.name} is a copy without text, so it has no terms. Ask the original")
    groups = site_groups(study, by) if groups is None else groups
    group_of = {site.site: groups.get(site.site, "") for site in study.members()}

    def sites() -> Iterator[tuple[str, SiteTerms]]:
        for number, site in enumerate(Vocabulary(study_texts(study)).of(sorted(group_of)), 1):
            progress(f"Read the words of {counted(number, 'site')}")
            yield site

    found, sizes = key_terms(sites(), group_of), Counter(group_of.values())
    rows = [
        (group, *row._replace(term=written(row.term)), sizes[group] - row.sites_read)
        for group, _ in sorted(sizes.items(), key=lambda item: (-item[1], item[0]))
        for row in found.get(group, ())
        if group
    ]
    return pd.DataFrame(rows, columns=["group", *KeyTerm._fields, "sites_not_read"])
