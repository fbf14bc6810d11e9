"""Spider arguments, as validated models."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from topiccrawl.errors import UserError


class CrawlArguments(BaseModel):
    """The arguments of every spider. A subclass adds its own, and may change the defaults."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seeds: str | None = Field(None, description="URLs or hosts, separated by commas, or a file of them")
    study: str | None = Field(None, description="an SQLite file or a mongodb:// URI")
    max_pages: int | None = Field(None, ge=1, description="pages stored in all")
    pages_per_site: int | None = Field(None, ge=1, description="pages stored from each site")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """The arguments, or a `UserError` that names the first wrong one."""
        try:
            # scrapyd adds `_job` and `_version`.
            return cls.model_validate({name: given[name] for name in given if not name.startswith("_")})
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
