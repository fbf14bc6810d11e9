"""Review: the sites on which a decision helps most."""

from flask import Blueprint

from topiccrawl.workbench import site_lists, visit
from topiccrawl.workbench.cards import Cards
from topiccrawl.workbench.visit import bench, overview, study

routes = Blueprint("review", __name__)
_SITES_A_PAGE = 20


@routes.get("/review")
def sites() -> str:
    lists = site_lists.filtered_lists(site_lists.REVIEW)
    chosen, is_filtered = site_lists.chosen(lists), site_lists.is_filtered()
    part = visit.part_of(lists[chosen], _SITES_A_PAGE)
    review = bench().review_lists.of(study(), overview())
    return visit.show(
        "review.html",
        counts={name: len(listed) for name, listed in lists.items()},
        chosen=chosen,
        probability=review.probability,
        left=review.left,
        filtered=is_filtered,
        digest=visit.digest_of(site.site for site in lists[chosen]),
        part=part,
        cards=list(map(Cards(study(), overview()).card, part.rows)),
    )
