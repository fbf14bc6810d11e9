"""Opening a model of either family."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import as_file, files
from pathlib import Path
from typing import Protocol

from topiccrawl.errors import UserError
from topiccrawl.models.file import StoredModel, load_model
from topiccrawl.scholar.labelling.features import VERSION as FEATURES_VERSION
from topiccrawl.scholar.labelling.light import LightModel
from topiccrawl.scholar.lines import MODEL_KIND


class LineModel(Protocol):
    def label(self, lines: Sequence[str]) -> list[str]:
        """A label for each line of one page."""

    def save(self, path: str | Path) -> None: ...


def _opened(stored: StoredModel) -> LineModel:
    family = stored.settings["family"]
    if family == "light" and stored.settings["features"] <= FEATURES_VERSION:
        return LightModel.from_stored(stored)
    if family == "neural":
        from topiccrawl.scholar.labelling.neural import NeuralModel

        return NeuralModel.from_stored(stored)
    raise UserError("the model was trained by a newer release: upgrade topiccrawl")


@cache
def _shipped_model() -> LineModel:
    with as_file(files("topiccrawl.scholar") / "data" / "default.model") as shipped:
        return open_model(shipped)


def open_model(path: str | Path | None = None) -> LineModel:
    """The model that `topiccrawl scholar train` wrote to `path`, or else the shipped one."""
    if not path:
        return _shipped_model()
    stored = load_model(path, MODEL_KIND)
    try:
        return _opened(stored)
    except (LookupError, TypeError, ValueError) as error:
        raise UserError(f"{path} is damaged") from error
