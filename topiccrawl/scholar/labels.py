"""The kinds of information on a homepage, and a page whose lines carry them."""

from typing import NamedTuple

MODEL_KIND = "scholar"
LABELS = (
    "basic",
    "education",
    "work",
    "interests",
    "publications",
    "projects",
    "awards",
    "teaching",
    "service",
    "students",
    "other",
)


class LabelledPage(NamedTuple):
    lines: list[str]
    labels: list[str]
