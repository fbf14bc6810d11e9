"""The arguments of the site spiders."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from topiccrawl.crawl.arguments import CrawlArguments
from topiccrawl.errors import UserError
from topiccrawl.rules.evaluation import Evaluators
from topiccrawl.sites.tally import Counting

SEED_PAGES = 2000
MEMBER_PAGES = 200
DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

#: The arguments that only one of the two rules has. Giving one selects its rule.
RULE_OF_ARGUMENT = dict.fromkeys(
    ("topic", "min_probability", "max_looks", "encoder"), "evidence"
) | dict.fromkeys(
    """count min_links min_back_pages min_back_forward_links min_coupling min_forward_back_pages
    min_country_links min_org_links evaluators max_measured""".split(),
    "strength",
)


def encoder_name(given: str) -> str:
    return DEFAULT_ENCODER if given == "default" else given


class SiteArguments(CrawlArguments):
    admit: Literal["evidence", "strength"] = Field(
        "evidence",
        description="how sites are judged: by what is learned from their words and links, or by the published rules of "
        "link strength. An argument that only one of the two has selects it",
    )
    topic: str | None = Field(
        None, description="for `evidence`: words that a site on the topic uses, which steer the judge"
    )
    min_probability: float = Field(
        0.5, gt=0, lt=1, description="for `evidence`: the probability of belonging that admits a site"
    )
    max_looks: int = Field(
        3000,
        ge=0,
        description="for `evidence`: the most candidates of the whole crawl whose first pages are read",
    )
    encoder: str | None = Field(
        None,
        description="for `evidence`: a multilingual model that compares sites by meaning, across languages. It is "
        "`default`, a name on the Hugging Face hub or a folder, and needs the `neural` extra",
    )
    count: Counting = Field(
        "content",
        description="for `strength`: what link strength counts; `content` is pages, with a link in a site's template "
        "counted once",
    )
    profile: Literal["auto", "academic", "open"] = Field(
        "auto", description="which sites are expected; `auto` is `academic` when a third of the seeds are"
    )
    max_sites: int = Field(1000, ge=1, description="the most sites admitted, the strongest first")
    unit: Literal["site", "domain"] = Field(
        "site", description="with `domain`, each seed stands for its whole institution"
    )
    universities: str | None = Field(
        None, description="university domains that no pattern finds, separated by commas, or a file of them"
    )
    blocklist: str | None = Field(
        None, description="a file of sites to reject, or of words in their host names"
    )

    name_files: ClassVar[frozenset[str]] = frozenset({"universities", "blocklist", "encoder"})

    @classmethod
    def as_given(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        found = super().as_given(given)
        if found.pop("min_evidence", ""):
            raise UserError(
                "min_evidence is gone with the points that it counted: use min_probability, from 0 to 1"
            )
        if "keywords" in found:
            raise UserError(
                "keywords is now called blocklist: give the sites to reject as blocklist=FILE. "
                "The words of your topic go in topic="
            )
        causes = {rule: name for name, rule in RULE_OF_ARGUMENT.items() if found.get(name, "") != ""}
        if (chosen := found.get("admit", "")) in RULE_OF_ARGUMENT.values():
            causes[chosen] = f"admit={chosen}"
        if len(causes) > 1:
            raise UserError(
                f"{causes['strength']} is for the published rules, and {causes['evidence']} for the "
                "learned judge: leave out one of the two"
            )
        return found | {"admit": min(causes)} if causes and not chosen else found


class ForwardArguments(SiteArguments):
    hops: int | None = Field(
        None,
        ge=0,
        le=10,
        description="how many forward steps are taken; 0 crawls the seeds only. By default `evidence` goes on until "
        "nothing joins, and `strength` takes one",
    )
    min_links: int = Field(
        3,
        ge=1,
        description="for `strength`: the link strength from one member that admits a site in the forward step",
    )

    @model_validator(mode="after")
    def _refuse_unreachable_threshold(self) -> Self:
        if self.admit == "strength" and self.count == "sites" and self.min_links > 1 and self.hops != 0:
            raise ValueError("count=sites gives every link the strength 1, so it needs min_links=1")
        return self


class BackArguments(SiteArguments):
    provider: str | None = Field(
        None,
        description="who is asked for backlinks: `searxng`, `brave`, `serper`, `dataforseo`, `commoncrawl`,"
        " `file`, `study` or one of your own",
    )
    max_queries: int | None = Field(
        None,
        ge=0,
        description="the most queries that one crawl may pay for; by default the provider's own cap",
    )
    max_measured: int = Field(
        500,
        ge=0,
        description="for `strength`: the most linking hosts that a step crawls to count their links",
    )
    min_back_pages: int = Field(
        3,
        ge=1,
        description="for `strength`: the pages that must link to the seeds to admit a site in the back step",
    )
    min_country_links: int = Field(
        21,
        ge=0,
        description="for `strength`: the academic links that a site under a bare country code needs, or 0",
    )
    min_org_links: int = Field(51, ge=0, description="for `strength`: the same for a site under `.org`")
    evaluators: Evaluators = Field(
        "academic",
        description="for `strength`: whose links count in link evaluation; `edu` is the published form",
    )
    full_counts: bool | None = Field(
        None,
        description="whether the provider knows all links to any site; by default only `dataforseo` does. "
        "Set it for a `file` that covers a whole web",
    )


class ExpandArguments(ForwardArguments, BackArguments):
    min_back_forward_links: int = Field(
        11,
        ge=1,
        description="for `strength`: the link strength from one back site that the back-forward step asks for",
    )
    min_coupling: int = Field(
        5,
        ge=1,
        description="for `strength`: how many back sites must link to a site in the back-forward step",
    )
    min_forward_back_pages: int = Field(
        5,
        ge=1,
        description="for `strength`: the pages that must link to the forward set in the forward-back step",
    )
    colink: bool = Field(
        False, description="run the co-link baseline in the place of the four steps, for this run"
    )
    min_colinks: int = Field(
        2, ge=1, description="how many members must link to a site in the co-link baseline"
    )

    @classmethod
    def not_remembered(cls, given: Mapping[str, Any]) -> frozenset[str]:
        """The baseline asks no provider, and leaves the crawl's own for the next run."""
        is_baseline = str(given.get("colink", "")).lower() not in ("", "0", "false", "no", "off")
        return cls.for_one_run | {"colink"} | ({"provider"} if is_baseline else set())

    @model_validator(mode="after")
    def _refuse_idle_provider(self) -> Self:
        if self.colink and self.provider:
            raise ValueError("the co-link baseline asks no provider: leave out one of the two")
        return self
