"""From a few seed sites to a map of a topic's web, its pages, and a check of how complete they are.

>>> study = topiccrawl.run("expand", seeds=["lab.example.org"], study="study.sqlite")  # doctest: +SKIP
>>> study.table("sites")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING

from topiccrawl.errors import UserError

if TYPE_CHECKING:
    from topiccrawl.study import Study, open_study, refresh, run

__version__ = "0.3.0"
__all__ = ["Study", "UserError", "open_study", "refresh", "run"]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that commands and worker processes start quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("topiccrawl.study"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
