"""Python's values in the forms that the commands take: text, and sheets."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeGuard

from topiccrawl.errors import UserError

if TYPE_CHECKING:
    from pandas import DataFrame

TableName: TypeAlias = Literal[
    "sites", "links", "pages", "page-links", "skipped", "samples", "near-misses", "thresholds", "backlinks", "terms",
    "tags", "merges", "scholars", "education", "work", "publications", "moves",
]  # fmt: skip
Location: TypeAlias = str | os.PathLike[str]
#: A file, or a DataFrame with the columns that the file would have.
Sheet: TypeAlias = "Location | DataFrame"
#: A name or URL, several of them, or a sheet.
Sites: TypeAlias = "Sheet | Iterable[str]"


def is_frame(value: object) -> bool:
    # No DataFrame can exist before pandas is imported, which is slow.
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


@contextmanager
def as_source(sites: Any) -> Iterator[str]:
    """What the readers of seeds and sheets take: a file's path, or one entry a line."""
    if isinstance(sites, str | os.PathLike):
        yield os.fspath(sites)
    elif not len(sites := sites if is_frame(sites) else entries(sites)):
        raise UserError("no site is given: the list or DataFrame is empty")
    elif is_frame(sites):
        with TemporaryDirectory() as folder:
            path = Path(folder, "DataFrame.csv")
            sites.map(cell_text).to_csv(path, index=any(sites.index.names))
            try:
                yield str(path)
            except UserError as error:
                raise type(error)(_about_frame(str(error), path, sites)) from None
    else:
        yield "\n".join(sites)


def _about_frame(message: str, path: Path, frame: "DataFrame") -> str:
    """The user knows of no file and its lines, but of a DataFrame and its index."""
    labels = dict(enumerate(frame.index, 2))

    def place(found: re.Match[str]) -> str:
        return f"the DataFrame, row {labels.get(int(found[1]), '?')}" if found[1] else "the DataFrame"

    return re.sub(rf"(?:{re.escape(str(path))}|{re.escape(path.name)})(?:, line (\d+))?", place, message)


def cell_text(value: object) -> str:
    """A value as a sheet would hold it, on one line. A missing one is empty, and the float 2010.0 is 2010."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if value is None or ("pandas" in sys.modules and sys.modules["pandas"].isna(value) is True):
        return ""
    return " ".join(str(value).splitlines()).removesuffix(" 00:00:00")


def one_value(name: str, value: object) -> str:
    if is_several(value):
        raise UserError(f"{name} takes one value, and not a {type(value).__name__}")
    return cell_text(value)


def whole_number(name: str, value: object) -> int:
    if not (text := one_value(name, value)).isdecimal():
        raise UserError(f"{name} takes a whole number, and not {text[:80]!r}")
    return int(text)


def named_values(name: str, values: object) -> Mapping[str, Any]:
    if not isinstance(values, Mapping | None):
        raise UserError(f"{name} takes a dictionary of names and values, and not a {type(values).__name__}")
    return values or {}


def is_several(value: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str)


def entries(given: Any) -> list[str]:
    """One text or several, as a list."""
    found = list(given) if is_several(given) else [given]
    for entry in found:
        if not isinstance(entry, str | os.PathLike):
            raise UserError(f"{repr(entry)[:80]} is given where a name or URL, as text, is expected")
    return list(map(os.fspath, found))


def assignments(option: str, values: Mapping[str, object]) -> list[str]:
    """The options `-a` or `-s` that give these values. None leaves a value as it is."""
    return [f"{option}{name}={_as_text(name, value)}" for name, value in values.items() if value is not None]


def _as_text(name: str, value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_several(value) and not isinstance(value, Mapping):
        return ",".join(_as_text(name, one) for one in value)
    if callable(value) or (isinstance(value, Mapping) and any(map(callable, value))):
        raise UserError(
            f"{name}: the crawl runs in a process of its own, and cannot take a class or function. "
            "Save it in a file, and give its name as text, such as 'my_filter.NoBlogs'"
        )
    return json.dumps(dict(value), default=str) if isinstance(value, Mapping) else str(value)
