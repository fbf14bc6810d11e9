"""Training a classifier: count features, select words, check on held-out texts, fit on all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.console import progress, tracked
from topiccrawl.errors import UserError
from topiccrawl.models.scores import evaluate
from topiccrawl.text.labels import one_spelling

from .classifier import MOST_CHARACTERS, Classifier, embed, load_encoder
from .linear import DEFAULT_SHARES, Blend, Fit, best_blend, fit, presence
from .ngrams import Ngrams
from .options import Features, TrainingOptions
from .selection import Selector, selector, tokenizer_with_seeds
from .vocabulary import Vocabulary

MOST_CLASSES = 500
MOST_FEATURES = 1_000_000
MOST_WEIGHTS = 20_000_000
SHORT_TEXT = 200  # Texts are short if they have fewer characters than this on average.
FOLDS = 5
ENOUGH_HELD_OUT = 300


@dataclass
class _Examples:
    counts: csr_array
    vectors: np.ndarray
    in_class: np.ndarray
    importance: np.ndarray | float

    def rows(self, wanted: np.ndarray) -> "_Examples":
        return _Examples(self.counts[wanted], self.vectors[wanted], self.in_class[wanted], self.importance)


def train(texts: Iterable[str], labels: Iterable[str], options: TrainingOptions | None = None) -> Classifier:
    """A classifier for `labels`, one for each of `texts`. Their order does not matter."""
    options = options or TrainingOptions()
    kind = options.chosen_features()
    pairs = _distinct_pairs(texts, labels)
    texts = [text for _, text in pairs]
    classes, in_class = _classes([label for label, _ in pairs])

    most = min(MOST_FEATURES, MOST_WEIGHTS // len(classes))
    features: Ngrams | Vocabulary
    select = None
    if kind is Features.NGRAMS:
        wide = sum(map(len, texts)) < SHORT_TEXT * len(texts)
        features, counts = Ngrams.learn(tracked(texts, "Read"), most, wide)
    else:
        features, counts = Vocabulary.learn(tracked(texts, "Read"), tokenizer_with_seeds(options), most)
        select = selector(features, classes, options)
    if not len(counts.values):
        raise UserError("The texts hold no words to learn from. Is the right column named text?")

    encoder, vectors = options.encoder, np.empty((len(texts), 0), np.float32)
    if encoder:
        encoder = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
        vectors = embed(load_encoder(encoder), texts, progress("Encoded", len(texts)))

    importance = features.importance if isinstance(features, Ngrams) else 1.0
    # scikit-learn's SVM takes only 32-bit indices.
    matrix = csr_array((counts.values, counts.columns, counts.row_starts.astype(np.int32)))
    examples = _Examples(matrix, vectors, in_class, importance)
    blend, held_out_f1 = _check_on_held_out(examples, select)
    groups, columns, fitted = _select_and_fit(examples, select)
    class_words = {}
    if columns is not None and isinstance(features, Vocabulary):
        class_words = {
            label: features.only(group).words for label, group in zip(classes, groups, strict=True)
        }
        features = features.only(columns)
    weights, bias = fitted.blended(blend)
    return Classifier(classes, features, fitted.scale, weights, bias, encoder, class_words, held_out_f1)


def _distinct_pairs(texts: Iterable[str], labels: Iterable[str]) -> list[tuple[str, str]]:
    """Labels with their texts, sorted. A repeated text would stand on both sides of the held-out check."""
    texts, labels = list(texts), list(labels)
    if len(texts) != len(labels):
        raise UserError(f"The texts ({len(texts):,}) and the labels ({len(labels):,}) differ in number.")
    for place, (text, label) in enumerate(zip(texts, labels, strict=True)):
        # pandas reads an empty cell as NaN or NA, which would otherwise become a class of that name.
        is_missing = label == "" if isinstance(label, str) else str(label) in ("None", "nan", "<NA>")
        if is_missing or not isinstance(text, str):
            raise UserError(f"The example at index {place} has no text or no label. Leave such rows out.")
    spelt = one_spelling(list(map(str, labels)))
    return sorted({(label, text[:MOST_CHARACTERS]) for label, text in zip(spelt, texts, strict=True)})


def _classes(labels: list[str]) -> tuple[list[str], np.ndarray]:
    """The classes, and texts by classes as zeros and ones."""
    places = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    if len(places) < 2:
        found = f"only the class {labels[0]!r}" if labels else "no labelled texts"
        raise UserError(f"Training needs texts of at least two classes, and found {found}.")
    if len(places) > MOST_CLASSES:
        raise UserError(
            f"There are {len(places):,} different labels, and the limit is {MOST_CLASSES}. "
            "Is the right column named label?"
        )
    return list(places), np.eye(len(places), dtype=np.float32)[[places[label] for label in labels]]


def _select_and_fit(
    examples: _Examples, select: Selector | None
) -> tuple[list[np.ndarray], np.ndarray | None, Fit]:
    """Each class's words, all the selected columns (None for no selection), and the fit on those."""
    if select is None:
        return [], None, fit(examples.counts, examples.vectors, examples.in_class, examples.importance)
    groups = select(presence(examples.counts), examples.in_class)
    columns = np.unique(np.concatenate(groups))
    if not len(columns):
        raise UserError("No word goes with one class more than with the others. Check the labels and texts.")
    return groups, columns, fit(examples.counts[:, columns], examples.vectors, examples.in_class)


def _check_on_held_out(examples: _Examples, select: Selector | None) -> tuple[Blend, float | None]:
    """How to blend the models, and the blend's macro-F1, from texts that each fit has not seen."""
    scores, truth = [], []
    report = progress("Checked on", noun="held-out texts")
    for held_out in _folds(examples.in_class):
        _, columns, fitted = _select_and_fit(examples.rows(~held_out), select)
        test = examples.rows(held_out)
        scores.append(
            fitted.scores(test.counts if columns is None else test.counts[:, columns], test.vectors)
        )
        truth.append(test.in_class)
        report(sum(map(len, truth)))
    if not scores:
        models = 3 if examples.vectors.size else 2
        return Blend(DEFAULT_SHARES[:models], np.zeros(examples.in_class.shape[1])), None
    all_scores, in_class = np.concatenate(scores), np.concatenate(truth)
    blend = best_blend(all_scores, in_class)
    predicted = blend.apply(all_scores).argmax(axis=1)
    return blend, evaluate(in_class.argmax(axis=1).tolist(), predicted.tolist()).macro_f1


def _folds(in_class: np.ndarray) -> Iterator[np.ndarray]:
    """Masks of stratified folds, until enough texts were held out. A class's only text is never held out."""
    random = np.random.default_rng(0)
    fold_of = np.full(len(in_class), FOLDS)
    for members in map(np.flatnonzero, in_class.T):
        if len(members) > 1:
            fold_of[members] = random.permutation(len(members)) % FOLDS
    for fold in range(FOLDS):
        if np.count_nonzero(fold_of < fold) < ENOUGH_HELD_OUT and fold in fold_of:
            yield fold_of == fold
