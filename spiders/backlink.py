"""Ask a provider who links to the seeds, judge those sites, and crawl the admitted ones."""

from collections.abc import Mapping
from typing import Any

from topiccrawl.backlinks.provider import provider_paths
from topiccrawl.errors import UserError
from topiccrawl.expansion.arguments import BackArguments
from topiccrawl.expansion.criteria import BACK
from topiccrawl.expansion.spider import ExpansionSpider
from topiccrawl.storage import StoredStudy


class BacklinkArguments(BackArguments):
    @classmethod
    def as_given(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """`min_links` is taken for `min_back_pages`, since this spider has no other threshold of link strength."""
        found = super().as_given(given)
        return {"min_back_pages": found.pop("min_links"), **found} if "min_links" in found else found


class BacklinkSpider(ExpansionSpider):
    name = "backlink"
    arguments_model = BacklinkArguments
    own_steps = (BACK,)

    def prepare(self, earlier: StoredStudy | None) -> None:
        super().prepare(earlier)
        if not self.arguments.provider:
            raise UserError(
                f"a provider is needed: add -a provider={'|'.join(provider_paths(self.settings))}"
            )
