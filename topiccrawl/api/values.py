"""Python's values in the forms that the commands take: text, and sheets."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

from topiccrawl.errors import UserError

if TYPE_CHECKING:
    from pandas import DataFrame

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
            # A column of whole numbers with a gap holds floats, and 1999 must not become the tag "1999.0".
            path = Path(folder, "DataFrame.csv")
            sites.to_csv(path, index=any(sites.index.names), float_format="%.15g")
            yield str(path)
    else:
        yield "\n".join(sites)


def entries(given: Any) -> list[str]:
    """One text or several, as a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    found = list(given) if several else [given]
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
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return ",".join(_as_text(name, one) for one in value)
    if callable(value) or (isinstance(value, Mapping) and any(map(callable, value))):
        raise UserError(
            f"{name}: the crawl runs in a process of its own, and cannot take a class or function. "
            "Save it in a file, and give its name as text, such as 'my_filter.NoBlogs'"
        )
    return json.dumps(dict(value), default=str) if isinstance(value, Mapping) else str(value)
