"""Site: the page of one site, with its evidence, its links, and the hosts and sites that it holds."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, request

from topiccrawl.reports.explain import explain
from topiccrawl.sites.holdings import folders_of, hosts_of
from topiccrawl.storage import Site, SiteLink
from topiccrawl.workbench import visit
from topiccrawl.workbench.cards import Cards, strongest
from topiccrawl.workbench.visit import overview, study
from topiccrawl.workbench.wording import ScreenError

routes = Blueprint("site", __name__)
_LINKS_LISTED = 50
_PROFILE_LINES = 5
_PROFILE_FACTS = {"name": "Name", "title": "Title", "affiliation": "Affiliation", "email": "E-mail"}
_PROFILE_FACTS |= {"orcid": "ORCID", "google_scholar": "Google Scholar", "dblp": "DBLP"}
_PROFILE_LISTS = {
    "education": ("degree", "field", "institution", "end"),
    "work": ("position", "institution", "start"),
    "publications": ("title", "venue", "year"),
}


@routes.get("/site")
def screen() -> str:
    name, seen = request.args.get("name", ""), overview()
    if not seen.knows(name):
        holder = next((one for one in seen.sites.values() if name in one.aliases), None)
        if not (holder or (name and next(study().visits(site=name), None))):
            raise ScreenError(f"The study has no site {name}")
        name = holder.site if holder else name
    shown, cards = seen.site(name), Cards(study(), seen)

    def listed(links: list[SiteLink], end: str) -> dict[str, Any]:
        rows = [
            (getattr(link, end), cards.anchors(link), link.weight)
            for link in strongest(links)[:_LINKS_LISTED]
        ]
        return {"rows": rows, "total": len(links)}

    merged = [part for part, whole in seen.merges.items() if whole == name]
    return visit.show(
        "site.html",
        card=cards.card(shown, 700),
        why=explain(study(), name),
        profile=_profile(shown),
        links_in=listed(list(study().links(target=name)), "source"),
        links_out=listed(list(study().links(source=name)), "target"),
        fields=seen.tag_fields,
        tags=seen.tags_of(shown),
        merged=merged,
        former=[alias for alias in shown.aliases if alias not in merged],
        folders=folders_of(study(), shown).most_common(_LINKS_LISTED),
        hosts=hosts_of(study(), shown).most_common(),
    )


def _profile(shown: Site) -> dict[str, list[str]]:
    """The lines of each part of the profile, if the site is a person's."""
    from topiccrawl.scholar.table import member_profile  # Its model is slow to load.

    profile: Mapping[str, Any] = (member_profile(study(), shown) if shown.pages else None) or {}
    parts = {label: [profile[key]] for key, label in _PROFILE_FACTS.items() if profile.get(key)}
    parts["Interests"] = [", ".join(profile["interests"])] if profile.get("interests") else []
    for key, fields in _PROFILE_LISTS.items():
        entries = profile.get(key) or []
        lines = [", ".join(str(entry[field]) for field in fields if entry.get(field)) for entry in entries]
        more = [f"and {len(lines) - _PROFILE_LINES:,} more"] if len(lines) > _PROFILE_LINES else []
        parts[key.capitalize()] = lines[:_PROFILE_LINES] + more
    return {label: lines for label, lines in parts.items() if lines}
