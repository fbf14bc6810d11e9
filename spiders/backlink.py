"""Ask a provider who links to the seeds, judge those sites, and crawl the admitted ones."""

from pydantic import AliasChoices, Field

from topiccrawl.backlinks.provider import provider_paths
from topiccrawl.errors import UserError
from topiccrawl.expansion.arguments import BackArguments
from topiccrawl.expansion.spider import ExpansionSpider
from topiccrawl.expansion.steps import BACK


class BacklinkArguments(BackArguments):
    # This spider has one step, so the forward spider's name for the threshold can mean nothing else.
    min_back_pages: int = Field(
        BackArguments.model_fields["min_back_pages"].default,
        ge=1,
        validation_alias=AliasChoices("min_back_pages", "min_links"),
    )


class BacklinkSpider(ExpansionSpider):
    name = "backlink"
    arguments_model = BacklinkArguments
    own_steps = (BACK,)

    def prepare(self) -> None:
        super().prepare()
        if not self.asker:
            raise UserError(
                f"a provider is needed: add -a provider={'|'.join(provider_paths(self.settings))}"
            )
