"""The arguments of the site spiders, and the criteria that follow from them."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, model_validator

from topiccrawl.crawl.arguments import CrawlArguments
from topiccrawl.rules.keywords import Keywords
from topiccrawl.rules.rollup import takes_subhosts
from topiccrawl.rules.strength import Counting

SEED_PAGES = 2000
MEMBER_PAGES = 200


class SiteArguments(CrawlArguments):
    hops: int = Field(1, ge=0, le=10, description="forward steps; 0 crawls the seeds only")
    min_links: int = Field(3, ge=1, description="the link strength that admits a site")
    count: Counting = Field("content", description="what link strength counts")
    profile: Literal["auto", "academic", "open"] = "auto"
    max_sites: int = Field(1000, ge=1, description="sites admitted at most")
    unit: Literal["site", "domain"] = Field("site", description="domain: a seed is its whole institution")
    universities: str | None = Field(None, description="a list of university domains")
    keywords: str | None = Field(None, description="a file of more sites and words to reject")

    @model_validator(mode="after")
    def _refuse_unreachable_threshold(self) -> Self:
        if self.count == "sites" and self.min_links > 1 and self.hops:
            raise ValueError("count=sites gives every link the strength 1, so it needs min_links=1")
        return self


@dataclass(frozen=True)
class Criteria:
    """All that the rules need beside the candidate."""

    arguments: SiteArguments
    academic: bool
    seed_suffixes: frozenset[str]
    universities: frozenset[str]
    keywords: Keywords

    def takes_subhosts(self, site: str) -> bool:
        return takes_subhosts(site, self.academic, self.universities)
