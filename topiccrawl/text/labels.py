"""Which spellings are the same label."""

import re
from collections import Counter
from collections.abc import Sequence

from .words import fold

_IDLE_ENDING = re.compile(r"(?<=\w)[.。]$|(?<=\d)\.0$")


def label_key(label: str) -> str:
    """A key that is the same for `Sport` and `sport.`, and for `1` and a spreadsheet's `1.0`."""
    return _IDLE_ENDING.sub("", " ".join(fold(label).split()))


def one_spelling(labels: Sequence[str], known: Sequence[str] = ()) -> list[str]:
    """`labels`, each spelt as in `known`, or else as it most often is."""
    frequency = Counter(labels)
    spellings: dict[str, str] = {}
    usual_first = sorted(frequency, key=lambda label: (-frequency[label], label.isupper(), label))
    for label in (*known, *usual_first):
        spellings.setdefault(label_key(label), label)
    chosen = {label: spellings[label_key(label)] for label in frequency}
    return [chosen[label] for label in labels]
