"""The links on the pages that a study has stored."""

from collections.abc import Sequence

from topiccrawl.backlinks.answers import Answer, Backlink, Evidence
from topiccrawl.backlinks.provider import BulkProvider, Target, target_index
from topiccrawl.storage import StoredStudy, open_stored


class StudyProvider(BulkProvider):
    """Reads the study that BACKLINK_STUDY names, or else the crawl's own."""

    renews = True

    def set_up(self) -> None:
        self._other = self.setting("BACKLINK_STUDY")
        if self._other:
            open_stored(self._other).close()

    async def look_up(self, targets: Sequence[Target], study: StoredStudy) -> dict[str, Answer]:
        if not self._other:
            return _linking_pages(study, targets)
        with open_stored(self._other) as other:
            return _linking_pages(other, targets)


def _linking_pages(study: StoredStudy, targets: Sequence[Target]) -> dict[str, Answer]:
    owner = target_index(targets).owner
    answers = {target.site: Answer() for target in targets}
    for page in study.pages(links=True):
        for target in {owner(link.url, link.site) for link in page.links}:
            if target and target != owner(page.url, page.site):
                answers[target].links.append(Backlink(page.url, Evidence.PAGE))
    return answers
