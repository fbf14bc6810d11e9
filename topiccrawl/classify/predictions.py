"""A classifier's verdicts on a table's texts or a study's pages."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from topiccrawl.console import progress, say
from topiccrawl.cores import Cores
from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.storage import Page, StoredStudy
from topiccrawl.storage.workers import running

from .classifier import Classifier, Prediction, page_text

BATCH = 250


class StoredClassifier(NamedTuple):
    """A model file as it was at one time. Other processes load it from this, and refuse a newer one."""

    path: Path
    changed_at: int

    @classmethod
    def at(cls, path: Path) -> "StoredClassifier":
        path = user_path(path)
        return cls(path, path.stat().st_mtime_ns if path.exists() else 0)

    def classify(self, texts: list[str]) -> list[Prediction]:
        return load(self).classify(texts)


@lru_cache(maxsize=1)
def load(model: StoredClassifier) -> Classifier:
    classifier = Classifier.load(model.path)
    if model != StoredClassifier.at(model.path):
        raise UserError(f"The model {model.path} changed while it was read. Run this again.")
    return classifier


def classify_texts(model: StoredClassifier, texts: list[str]) -> list[Prediction]:
    """A prediction for each text, in order."""
    batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
    return [prediction for batch in _classified(model, batches, len(texts)) for prediction in batch]


def classify_study(model: StoredClassifier, study: StoredStudy) -> Iterator[Page]:
    """Each stored page with its class, which is also stored where the study can be written."""
    keys = [page.key for page in study.pages()]
    # A crawl may replace a page between its reading and its writing here.
    stores = not running(study)
    if not stores:
        say("The classes are not stored, because a crawl of this study is running. Run this again after it.")
    waiting: deque[list[Page]] = deque()

    def batches() -> Iterator[list[str]]:
        for start in range(0, len(keys), BATCH):
            batch = keys[start : start + BATCH]
            stored = study.get_pages(batch, text=True, links=stores)
            waiting.append([stored[key] for key in batch if key in stored])
            yield [page_text(page.title, page.text) for page in waiting[-1]]

    for predictions in _classified(model, batches(), len(keys)):
        pages = waiting.popleft()
        for page, (label, probability) in zip(pages, predictions, strict=True):
            page.predicted, page.probability = label or None, probability
        if stores:
            try:
                study.put_captures(pages)
            except UserError as error:
                say(f"The classes are not stored: {error}")
                stores = False
        yield from pages


def _classified(
    model: StoredClassifier, batches: Iterable[list[str]], total: int
) -> Iterator[list[Prediction]]:
    report, done = progress("Classified", total), 0
    with Cores(__name__) as cores:
        # An encoder uses all cores by itself.
        worth_sharing = 0 if load(model).encoder else total // BATCH
        for predictions in cores.map(model.classify, zip(batches), worth_sharing):
            yield predictions
            report(done := done + len(predictions))
