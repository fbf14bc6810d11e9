"""Keeping a large crawl's memory in bounds.

Links and the texts around them take most of the room, and most lead nowhere that the budget will reach. So the
pages whose links promise least are shelved: their links are forgotten, and their text is cut down to its
commonest words, by which they are still judged. A shelved page keeps the priority of its best forgotten link, and
is read again from the study if the crawl ever comes down to that priority.
"""

from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.judge.arrays import chunks, mask_of

from .texts import EMPTY
from .web import GROUP_KINDS, NO_PARENT, NOT_FETCHED, Web

#: Pages are shelved above this load (see `Web`). The limit grows with each page, so that shelving stays rare.
MOST_LOAD, LOAD_FOR_EACH_PAGE = 220_000, 3
KEPT_SHARE = 0.4  # This share of that load stays after shelving.
SUMMARY_WORDS = 200
_LINK_TEXTS = ("anchor", "block", "subheading", "section")
_CHUNK = 2000


def is_full(web: Web) -> bool:
    return web.load > _most_load(web)


def shelve(web: Web, priorities: np.ndarray, closed: np.ndarray) -> np.ndarray:
    """Shelve the least promising pages, and return the mask of the targets that stay.

    `priorities` is minus infinity for each target that is not waiting. The `closed` ones may be under way.
    """
    pages, links = web.pages, web.links
    # One page that links to a target is enough to keep it, so only the last of them gets the credit.
    holder = np.zeros(len(web.targets), np.int32)
    holder[links["target"]] = links["page"]
    value = np.full(len(pages), -np.inf, np.float32)
    np.maximum.at(value, holder, priorities)
    order = np.lexsort((-pages["relevance"], -value))
    leaving = np.sort(order[pages["load"][order].cumsum() > KEPT_SHARE * _most_load(web)])
    leaving = leaving[pages["load"][leaving] > 0]

    stays = ~mask_of(len(pages), leaving)[links["page"]]
    kept = mask_of(len(web.targets), links["target"][stays]) | closed
    kept |= (web.targets["page"] != NOT_FETCHED) | (web.targets["parent"] == NO_PARENT)
    lost = ~kept[links["target"]]
    np.maximum.at(pages["promise"], links["page"][lost], priorities[links["target"][lost]])

    _summarise(web, leaving)
    web.drop_links(leaving)
    _keep_targets(web, kept)
    _keep_texts(web)
    return kept


def _most_load(web: Web) -> int:
    return MOST_LOAD + LOAD_FOR_EACH_PAGE * len(web.pages)


def _summarise(web: Web, leaving: np.ndarray) -> None:
    """Put one text of word counts in the place of each page's parts."""
    pages = web.pages
    web.find_templates()
    leaving = leaving[pages["parts"][leaving] > 1]  # The others were shelved before.
    uses = web.texts.uses()
    first = len(web.texts)
    for some in chunks(leaving, _CHUNK):
        web.texts.add_counts(_commonest(web.page_words(some), uses))
    rows = pages["first_part"][leaving]
    web.parts["text"][rows], web.parts["weight"][rows] = first + np.arange(len(leaving)), 1
    pages["parts"][leaving] = 1
    stays = ~mask_of(len(pages), leaving)[web.parts["page"]] | mask_of(len(web.parts), rows)
    pages["first_part"][:] = web.parts.keep(stays)[pages["first_part"]]


def _commonest(counts: csr_array, uses: np.ndarray) -> csr_array:
    """Each row's commonest words. Words met only once are dropped, to keep the vocabulary from growing."""
    counts.data *= uses[counts.indices] > 1
    for start, stop in zip(counts.indptr[:-1].tolist(), counts.indptr[1:].tolist(), strict=True):
        if stop - start > SUMMARY_WORDS:
            row = counts.data[start:stop]
            row[np.argpartition(row, -SUMMARY_WORDS)[:-SUMMARY_WORDS]] = 0
    counts.eliminate_zeros()
    return counts


def _keep_targets(web: Web, kept: np.ndarray) -> None:
    targets = web.targets
    numbers = targets.keep(kept)
    targets["parent"][:] = np.append(numbers, NO_PARENT)[targets["parent"]]
    for table in (web.pages, web.links):
        table["target"][:] = numbers[table["target"]]
    web.urls = list(compress(web.urls, kept.tolist()))
    old = np.fromiter(web.numbers.values(), np.int32, len(web.numbers))
    web.numbers = dict(
        zip(compress(web.numbers, kept[old].tolist()), numbers[old[kept[old]]].tolist(), strict=True)
    )
    groups = web.groups.keep(mask_of(len(web.groups.spellings), *(targets[kind] for kind in GROUP_KINDS)))
    for kind in GROUP_KINDS:
        targets[kind][:] = groups[targets[kind]]


def _keep_texts(web: Web) -> None:
    pages = web.pages
    columns = [web.targets["url_words"], web.parts["text"], *(web.links[name] for name in _LINK_TEXTS)]
    columns += [pages["first_text"], pages["last_block"], pages["heading"]]
    numbers = web.texts.keep(mask_of(len(web.texts), np.array([EMPTY]), *columns))
    for column in columns:
        column[:] = numbers[column]
