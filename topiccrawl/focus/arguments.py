"""The arguments of the focused spider."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from topiccrawl.crawl.arguments import CrawlArguments
from topiccrawl.storage.crawls import TOPIC, CrawlRecord
from topiccrawl.text.times import parse_duration

#: The arguments that say what the topic is.
DEFINING = ("topic", "examples", "directory", "category")
_TGRAPH = ("levels", "text_weights", "meaning_share", "min_similarity", "strict_levels")
Weight = Annotated[float, Field(ge=0, le=1000)]


def _listed(value: Any) -> Any:
    return value.split(",") if isinstance(value, str) else value


class FocusedArguments(CrawlArguments):
    max_pages: int = Field(
        10_000, ge=1, description="the most pages that the topic stores in all; with `revisit`, in each run"
    )
    name: str | None = Field(None, max_length=80, description="the topic's name; by default from its words")
    topic: str | None = Field(None, description="keywords, in the pages' language")
    examples: str | None = Field(
        None, description="URLs, saved pages, folders of them, or files of URLs, separated by commas"
    )
    directory: str | None = Field(None, description="a DMOZ dump or Curlie's download")
    category: str | None = Field(None, description="the directory's category that is the topic")
    model: str | None = Field(None, description="a trained classifier that judges the pages")
    label: str | None = Field(
        None, description="the classifier's classes that are the topic, separated by commas"
    )
    min_cosine: float | None = Field(
        None,
        ge=0,
        le=1,
        description="a fixed threshold on a page's cosine with the topic, as in published best-first "
        "crawlers",
    )

    strategy: Literal["auto", "tgraph", "bestfirst", "bfs"] = Field(
        "auto",
        description="how links are ordered: by a model that learns during the crawl, by the T-graph, by "
        "likeness to the topic, or by depth",
    )
    scope: Literal["web", "seeds"] = Field(
        "web", description="with `seeds`, the crawl keeps to the seeds' sites"
    )
    vectors: str | None = Field(
        None,
        description="word meaning: a word2vec or GloVe file, `crawl` to train on the crawl's first 300,000 "
        "words, or `none`, the default",
    )
    dictionary: str | None = Field(None, description="a jieba user dictionary")
    stop_words: str | None = Field(None, description="a file of more stop words")

    levels: int | None = Field(
        None, ge=1, le=10, description="for `tgraph`: the levels above the targets; by default 3"
    )
    text_weights: Annotated[tuple[Weight, Weight, Weight, Weight] | None, BeforeValidator(_listed)] = Field(
        None, description="for `tgraph`: the weights of the four cosines; by default `1,1,1,1`"
    )
    meaning_share: float | None = Field(
        None, ge=0, le=1, description="for `tgraph`: the share of word meaning in each cosine; by default 0.3"
    )
    min_similarity: float | None = Field(
        None,
        gt=0,
        le=1,
        description="for `tgraph`: the similarity at which a link matches a node; by default the best on "
        "held-out targets",
    )
    strict_levels: bool | None = Field(
        None, description="for `tgraph`: order links by the lowest level matched alone, as published"
    )

    provider: str | None = Field(
        None,
        description="a backlink provider, which finds pages that link to the examples, or start pages for "
        "keywords",
    )
    max_queries: int = Field(20, ge=0, description="the most queries to the provider")

    revisit: float | None = Field(
        None,
        ge=0,
        description="monitor the topic: how long until a page is first due again, such as `3h`; for this run",
    )

    name_files: ClassVar[frozenset[str]] = frozenset(
        {"examples", "directory", "model", "vectors", "dictionary", "stop_words"}
    )

    @classmethod
    def not_remembered(cls, given: Mapping[str, Any]) -> frozenset[str]:
        """A monitoring run has a budget of its own."""
        return cls.for_one_run | {"name", "revisit"} | ({"max_pages"} if given.get("revisit") else set())

    @field_validator("revisit", mode="before")
    @classmethod
    def _seconds(cls, value: Any) -> Any:
        return parse_duration(value) if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        for first, second in (("directory", "category"), ("model", "label")):
            if (getattr(self, first) is None) != (getattr(self, second) is None):
                raise ValueError(f"{first} and {second} go together: give both")
        if self.tgraph_options and self.strategy != "tgraph":
            raise ValueError(f"{min(self.tgraph_options)} is for strategy=tgraph only")
        if self.text_weights and not any(self.text_weights):
            raise ValueError("text_weights cannot all be 0")
        return self

    @property
    def tgraph_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _TGRAPH if getattr(self, name) is not None}


def topic_crawl(crawls: Mapping[str, CrawlRecord], given: Mapping[str, Any]) -> str:
    """The crawl of the topic that a run means: the named one, the one so defined, a new one, or else the latest."""
    topics = {name: record.arguments for name, record in crawls.items() if name.startswith(TOPIC)}
    taken = {name.casefold(): name for name in topics}
    if name := " ".join(str(given.get("name") or "").split()):
        return taken.get(f"{TOPIC}{name}".casefold(), TOPIC + name)
    defining = {key: _plain(given[key]) for key in (*DEFINING, "label") if given.get(key)}
    for crawl, arguments in reversed(topics.items()):
        if all(_plain(arguments.get(key)) == value for key, value in defining.items()):
            return crawl
    words = (
        given.get("topic")
        or given.get("category")
        or given.get("label")
        or ("examples" if defining else "topic")
    )
    name = TOPIC + ("-".join(re.findall(r"\w+", str(words).lower())[:4])[:60] or "topic")
    return next(one for one in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 3))) if one not in taken)


def _plain(value: object) -> str:
    return " ".join(str(value).casefold().split())
