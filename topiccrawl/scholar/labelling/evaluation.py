"""F1 by label, for a stored model or by cross-validation. The lines of one page are never split up."""

import random
from collections.abc import Callable, Iterable, Sequence

from topiccrawl.errors import UserError
from topiccrawl.models.scores import Evaluation, evaluate
from topiccrawl.scholar.labelling.model import LineModel
from topiccrawl.scholar.lines import LABELS, LabelledPage

#: The pages to train on, and those to test on.
Split = tuple[list[LabelledPage], list[LabelledPage]]


def _pooled(tests: Iterable[tuple[LineModel, Sequence[LabelledPage]]]) -> Evaluation:
    truth: list[str] = []
    predicted: list[str] = []
    for model, pages in tests:
        for page in pages:
            truth += page.labels
            predicted += model.label(page.lines)
    return evaluate(truth, predicted)


def score(model: LineModel, pages: Sequence[LabelledPage]) -> Evaluation:
    return _pooled([(model, pages)])


def split_by_page(pages: Sequence[LabelledPage], folds: int, seed: int = 0) -> list[Split]:
    """Copies of a page stay on one side."""
    distinct = list(dict.fromkeys(tuple(page.lines) for page in pages))
    if len(distinct) < folds:
        raise UserError(f"{folds} folds need {folds} different pages, and there are {len(distinct)}")
    random.Random(seed).shuffle(distinct)
    fold_of = {lines: place % folds for place, lines in enumerate(distinct)}
    return [
        (
            [page for page in pages if fold_of[tuple(page.lines)] != fold],
            [page for page in pages if fold_of[tuple(page.lines)] == fold],
        )
        for fold in range(folds)
    ]


def cross_validate(train: Callable[[list[LabelledPage]], LineModel], splits: Iterable[Split]) -> Evaluation:
    """The scores of all the splits' test lines, pooled."""
    return _pooled((train(training), test) for training, test in splits)


def score_table(columns: dict[str, Evaluation]) -> str:
    """Several models' F1 on the same lines, side by side."""
    results = list(columns.values())
    rows = [
        (same[0].label, same[0].texts, [each.f1 for each in same])
        for same in zip(*(result.classes for result in results), strict=True)
    ]
    rows.sort(key=lambda row: LABELS.index(row[0]))
    lines = sum(count for _, count, _ in rows)
    rows.append(("macro-F1", lines, [result.macro_f1 for result in results]))
    rows.append(("accuracy", lines, [result.accuracy for result in results]))
    header = f"{'label':<13}{'lines':>7}" + "".join(f"{name:>10}" for name in columns)
    body = [f"{name:<13}{count:>7}" + "".join(f"{f1:>10.3f}" for f1 in row) for name, count, row in rows]
    return "\n".join([header, *body])
