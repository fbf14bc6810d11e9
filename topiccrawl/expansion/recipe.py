"""The steps that a study has been through, each as it was last run.

A spider runs its own steps with its arguments and repeats the others with theirs, so it only adds.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from topiccrawl.expansion.arguments import Criteria, ExpandArguments, SiteArguments
from topiccrawl.expansion.lists import read_keywords, read_universities
from topiccrawl.rules.domains import looks_academic
from topiccrawl.rules.keywords import Keywords
from topiccrawl.study import Study
from topiccrawl.urls.sites import host_parts, site_host

# These say where and how much to crawl, not how to judge; and a study's address may hold a password.
_NOT_KEPT = {"seeds", "study", "max_pages", "pages_per_site", "max_queries", "universities", "keywords"}


@dataclass(frozen=True)
class Recipe:
    """How one step is run. It holds the content of the user's lists, since the files may move."""

    arguments: dict[str, Any]
    universities: list[str]
    keywords: str

    @classmethod
    def of(cls, arguments: SiteArguments) -> Self:
        return cls(
            arguments.model_dump(exclude=_NOT_KEPT),
            read_universities(arguments.universities) if arguments.universities else [],
            read_keywords(arguments.keywords) if arguments.keywords else "",
        )

    def with_arguments(self, **changes: Any) -> Self:
        return replace(self, arguments=self.arguments | changes)

    def amended(self, other: "Recipe", given: set[str]) -> Self:
        """This recipe, with what the user has `given` taken from the `other`."""
        lists = {name: getattr(other, name) for name in given & {"universities", "keywords"}}
        return replace(self, **lists).with_arguments(
            **{name: other.arguments[name] for name in given - _NOT_KEPT}
        )

    def criteria(self, seeds: list[str]) -> Criteria:
        arguments = ExpandArguments.model_construct(**self.arguments)
        universities = frozenset(self.universities)
        auto = arguments.profile == "auto"
        academic = looks_academic(seeds, universities) if auto else arguments.profile == "academic"
        suffixes = frozenset(host_parts(site_host(seed)).suffix for seed in seeds if "/" not in seed)
        return Criteria(
            arguments, academic, suffixes, universities, Keywords.of_profile(academic, self.keywords)
        )


def stored_recipes(study: Study) -> dict[str, Recipe]:
    return {step: Recipe(**recipe) for step, recipe in study.documents("recipes").items()}


def store_recipes(study: Study, recipes: Mapping[str, Recipe]) -> None:
    study.documents("recipes").put({step: asdict(recipe) for step, recipe in recipes.items()})
