"""Spider arguments, as validated models, and what a crawl remembers of them."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from topiccrawl.console import without_passwords
from topiccrawl.errors import UserError
from topiccrawl.files.paths import existing_path


class CrawlArguments(BaseModel):
    """The arguments of every spider. A subclass adds its own, and may change the defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seeds: str | None = Field(
        None,
        description="URLs or hosts, separated by commas, or a text file or sheet of them; by default the "
        "crawl's own, or else those of the members",
    )
    study: str | None = Field(
        None,
        description="an SQLite file or `mongodb://HOST/DATABASE`; by default the setting `STUDY`, or else "
        "`study.sqlite`",
    )
    max_pages: int | None = Field(
        None, ge=1, description="the most pages that the crawl stores, over all its runs; by default no limit"
    )
    pages_per_site: int | None = Field(
        None,
        ge=1,
        description="the most pages stored from each site; by default 2,000 for a seed and 200 for another "
        "member, and no limit in `focused` and `coverage`",
    )
    render: Literal["auto", "never", "always"] = Field(
        "auto", description="which pages a browser draws: those that need one, none, or all that have scripts"
    )
    documents: bool = Field(True, description="whether PDF and Word files are read")
    ignore: str | None = Field(
        None,
        description="patterns of URLs that are never fetched, separated by commas, such as `/tag/,*.pdf`",
    )
    selectors: str | None = Field(
        None,
        description="a sheet of your own CSS selectors, with the columns site, body, noise, date and author",
    )

    #: The arguments that are not remembered.
    for_one_run: ClassVar[frozenset[str]] = frozenset({"seeds", "study"})
    #: The arguments that may name a file. Its full path is remembered, so that a rerun works from any folder.
    name_files: ClassVar[frozenset[str]] = frozenset()
    #: The arguments that make the crawl refuse URLs. When one changes, those URLs are decided again.
    decide_skips: ClassVar[tuple[str, ...]] = ("ignore", "documents")

    @classmethod
    def as_given(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """A run's arguments in the form in which they are compared and remembered."""
        # Arguments such as `_job` are added by scrapyd.
        found = {name: value for name, value in given.items() if not name.startswith("_")}
        for name in cls.name_files & found.keys():
            if found[name] and (path := existing_path(str(found[name]))):
                found[name] = str(path.resolve())
        if found.get("selectors"):
            from topiccrawl.crawl.site_selectors import as_remembered  # The parser is slow to import.

            found["selectors"] = as_remembered(str(found["selectors"]))
        return found

    @classmethod
    def not_remembered(cls, given: Mapping[str, Any]) -> frozenset[str]:
        return cls.for_one_run

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """The arguments, or a `UserError` that names the first wrong one."""
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise UserError(message)
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            raise UserError(f"the argument {name} is missing: add -a {name}=...")
        if problem["type"] != "extra_forbidden":
            raise UserError(f"{name}={problem['input']}: {message[0].lower()}{message[1:]}")
        close = get_close_matches(name, cls.model_fields, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the arguments are {', '.join(cls.model_fields)}"
        raise UserError(f"unknown argument {name}; {hint}")


class Remembered:
    """A run's arguments on top of its crawl's. One that is left out stays, and an empty one is taken back."""

    def __init__(
        self, model: type[CrawlArguments], earlier: Mapping[str, Any] | None, given: Mapping[str, Any]
    ) -> None:
        self._model = model
        self.has_run = earlier is not None
        fields = model.model_fields
        # Format 1 recorded the defaults too, which must not pass for the user's choices.
        self._earlier = {
            name: value
            for name, value in (earlier or {}).items()
            if name not in fields or value != fields[name].default
        }
        self.given = dict(given)
        self._once = model.not_remembered(given)
        kept = {name: value for name, value in self._earlier.items() if name not in self._once}
        #: All that holds for this run. The other spiders of the crawl may have left arguments that this one lacks.
        self.values = {
            name: value for name, value in (kept | self.given).items() if value != "" or name == "seeds"
        }

    def parse(self) -> CrawlArguments:
        fields = self._model.model_fields
        own = {name: value for name, value in self.values.items() if name in fields}
        try:
            return self._model.parse(
                own | {name: self.given[name] for name in self.given.keys() - fields.keys()}
            )
        except UserError as error:
            blamed = [name for name in own.keys() - self.given.keys() if name in str(error)]
            hint = (
                f" ({min(blamed)} is kept from an earlier run; -a {min(blamed)}= takes it back)"
                if blamed
                else ""
            )
            raise UserError(f"{error}{hint}") from None

    def to_keep(self) -> dict[str, Any]:
        lasting = {name: value for name, value in self._earlier.items() if name in self._once}
        return {name: value for name, value in self.values.items() if name not in self._once} | lasting

    def lines(self) -> list[str]:
        """What this run keeps and what it changes."""
        now, fields = self.to_keep(), self._model.model_fields
        kept = [f"{name}={_brief(now[name])}" for name in now if name in fields and name not in self.given]
        lines = [f"Kept from earlier runs: {', '.join(kept)}."] if kept else []
        for name in self.given.keys() & fields.keys() - self._once if self.has_run else ():
            old, new = (_brief(some.get(name, fields[name].default)) for some in (self._earlier, now))
            if old != new:
                lines.append(f"Changed: {name}={new}, was {old}.")
        return sorted(lines, reverse=True)


def _brief(value: object) -> str:
    return "none" if value is None else without_passwords(" ".join(str(value).split()))[:200]
