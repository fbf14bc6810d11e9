"""Crawl the seeds, judge the sites that they link to, and crawl the admitted ones."""

from topiccrawl.crawl.task import Wave
from topiccrawl.expansion.spider import ExpansionSpider
from topiccrawl.expansion.verdicts import Verdicts


class ForwardSpider(ExpansionSpider):
    name = "forward"

    async def expand(self, verdicts: Verdicts, wave: Wave) -> None:
        sources = list(verdicts.members)
        for hop in range(1, self.arguments.hops + 1):
            sources = await self.step_forward(verdicts, wave, sources, "forward", hop)
