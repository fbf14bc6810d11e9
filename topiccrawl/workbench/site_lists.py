"""The lists of sites on Sites and Review, as the address filters them, and the sites that a form acts on."""

from collections.abc import Sequence

from flask import request

from topiccrawl.storage import Site
from topiccrawl.workbench import visit
from topiccrawl.workbench.visit import bench, overview, study
from topiccrawl.workbench.wording import ScreenError

_FILTERS = ("q", "linked", "state", "tag")
SITES, REVIEW = "sites", "review"


def is_filtered() -> bool:
    return any(request.args.get(name, "").strip() for name in _FILTERS)


def filtered_lists(screen: str) -> dict[str, Sequence[Site]]:
    """Each of the screen's lists, with the sites that pass the filters."""
    seen, asked = overview(), request.args
    found, by_links = (
        bench().finder.find(study(), seen, asked["q"]) if asked.get("q", "").strip() else (None, [])
    )
    lists: dict[str, Sequence[Site]]
    if screen == REVIEW:
        lists = dict(bench().review_lists.of(study(), seen).lists)
        if found and (others := found.keys() - {site.site for some in lists.values() for site in some}):
            lists["others"] = [found[name] for name in sorted(others)]
    else:
        everything = list((seen.sites if found is None else found).values())
        lists = {"members": seen.members, "left out": [site for site in everything if not site.is_member]}
        lists["all"] = everything
    if found is not None:
        lists = {name: [site for site in sites if site.site in found] for name, sites in lists.items()}
        lists |= {"by link words": by_links} if by_links else {}
    if not is_filtered():
        return lists
    least, state = asked.get("linked", 0, type=int), asked.get("state")
    field, _, value = asked.get("tag", "").partition("=")

    def passes(site: Site) -> bool:
        return (
            seen.linked_from(site) >= least
            and (not state or seen.is_in_state(site, state))
            and (not field or seen.tags_of(site).get(field, "") == value)
        )

    return {name: list(filter(passes, sites)) for name, sites in lists.items()}


def chosen(lists: dict[str, Sequence[Site]]) -> str:
    """The list that the address names. A search that names none shows all that it finds."""
    if request.args.get("list") not in lists and request.args.get("q"):
        return next((name for name in ("all", *lists) if lists.get(name)), next(iter(lists)))
    return visit.chosen_list(lists)


def listed_sites() -> list[str]:
    """The names in the list that the address describes."""
    lists = filtered_lists(request.args.get("of", SITES))
    return [site.site for site in lists[chosen(lists)]]


def sites_acted_on() -> list[str]:
    """The form's ticked sites, or the whole list that it stands under."""
    if request.form.get("all"):
        visit.check_unchanged(names := listed_sites())
    else:
        names = request.form.getlist("site")
    if not names:
        raise ScreenError("Tick some sites first")
    return names
