"""The groups by which a study's sites are counted: the communities of its map, or the values of a field."""

from topiccrawl.errors import UserError
from topiccrawl.storage import StoredStudy

from ..graphs.studies import study_network, study_texts
from .making import make_map


def site_groups(study: StoredStudy, by: str) -> dict[str, str]:
    """Each member's community on the default map, or its value of a field. Sites with none are left out."""
    field = by.strip().casefold()
    graph = study_network(study, [field])
    if field == "community":
        return make_map(graph, texts=study_texts(study)).groups()
    names = {name.casefold(): name for _, values in graph.nodes(data=True) for name in values}
    if field not in names:
        raise UserError(
            f"there is no field {by!r} to group by; there are community, {', '.join(names.values())}"
        )
    return {site: str(value) for site, value in graph.nodes(data=names[field]) if value not in (None, "")}
