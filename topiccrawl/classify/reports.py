"""What the commands tell the user about a model and its predictions."""

from collections import Counter
from collections.abc import Sequence

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.tables import Table
from topiccrawl.text.labels import one_spelling
from topiccrawl.text.wording import counted

from .classifier import Classifier

WORDS_SHOWN = 15
CLASSES_SHOWN = 20


def class_sizes(labels: Sequence[str]) -> str:
    """The largest classes, such as `sport (12), tech (9)`."""
    sizes = Counter(labels)
    shown = [f"{label[:40] or 'empty'} ({size:,})" for label, size in sizes.most_common(CLASSES_SHOWN)]
    return ", ".join(shown + ["..."] * (len(sizes) > CLASSES_SHOWN))


def describe(classifier: Classifier) -> None:
    for label, words in classifier.class_words.items():
        say(f"  {label} ({counted(len(words), 'word')}): {' '.join(words[:WORDS_SHOWN])}")
    f1 = classifier.held_out_f1
    quality = "too few texts to hold any out" if f1 is None else f"macro-F1 on held-out texts is {f1:.3f}"
    say(f"The model has {len(classifier.scale):,} features; {quality}.")


def labelled_pairs(classifier: Classifier, table: Table, predicted: Sequence[str]) -> list[tuple[str, str]]:
    """The true and the predicted class of each row that has a label and a text."""
    truth = one_spelling(table.column("label"), classifier.labels)
    pairs = [(label, guess) for label, guess in zip(truth, predicted, strict=True) if label and guess]
    found = {label for label, _ in pairs}
    if found.isdisjoint(classifier.labels):
        raise UserError(
            f"No text in {table.name} has one of the model's labels: {', '.join(classifier.labels)}."
        )
    if unknown := [label for label, _ in pairs if label not in classifier.labels]:
        say(f"The model cannot predict these labels, which count as errors: {class_sizes(unknown)}.")
    return pairs


def say_accuracy(pairs: Sequence[tuple[str, str]]) -> None:
    accuracy = sum(label == guess for label, guess in pairs) / len(pairs)
    say(f"On {counted(len(pairs), 'labelled text')}: accuracy {accuracy:.3f}. `classify evaluate` gives F1.")
