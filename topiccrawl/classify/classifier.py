"""A trained classifier: scoring texts, saving and loading."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from topiccrawl.errors import UserError
from topiccrawl.models.file import load_model, save_model
from topiccrawl.text.labels import label_key
from topiccrawl.text.words import Tokenizer

from .ngrams import Ngrams
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from topiccrawl.models.encoder import Encoder

KIND = "classifier"
MOST_CHARACTERS = 100_000
ENCODER_TOKENS = 256


class Prediction(NamedTuple):
    """A text's class. An empty text has the label "" and no probability."""

    label: str
    probability: float | None


def page_text(title: str, text: str) -> str:
    """What a classifier reads of a page, in training and in use alike."""
    return f"{title}\n{text}"


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def load_encoder(name: str) -> "Encoder":
    from topiccrawl.models.encoder import Encoder

    return Encoder(name, pooling="mean", max_tokens=ENCODER_TOKENS)


def embed(
    encoder: "Encoder", texts: Sequence[str], progress: Callable[[int], None] | None = None
) -> np.ndarray:
    """The texts' vectors, of length 1."""
    vectors = encoder.encode(texts, progress=progress)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@dataclass(repr=False, eq=False)
class Classifier:
    """A linear model over a text's features and, if it names an encoder, the text's vector."""

    labels: list[str]
    features: Ngrams | Vocabulary
    #: Each feature's weight in a text, by its rarity and by how much one class favours it.
    scale: np.ndarray
    #: A row for each feature, then one for each dimension of the vector, and a column for each class.
    weights: np.ndarray
    bias: np.ndarray
    encoder_name: str | None = None
    class_words: dict[str, list[str]] = field(default_factory=dict)
    held_out_f1: float | None = None

    def __repr__(self) -> str:
        return f"<Classifier of {', '.join(self.labels)} with {len(self.scale):,} features>"

    def probabilities(self, texts: Iterable[str]) -> np.ndarray:
        """A row for each text, with a column for each of `labels`."""
        if isinstance(texts, str):
            raise TypeError("pass a list of texts, not one text")
        texts = [text[:MOST_CHARACTERS] for text in texts]
        counted = len(self.scale)
        scores = self.features.counts(texts).weighted(self.scale).times(self.weights[:counted]) + self.bias
        if self.encoder:
            scores += embed(self.encoder, texts) @ self.weights[counted:]
        return softmax(scores)

    def classify(self, texts: Sequence[str]) -> list[Prediction]:
        """Each text's likeliest class, with its probability."""
        table = self.probabilities(texts)
        best = zip(texts, table.argmax(axis=1).tolist(), table.max(axis=1).tolist(), strict=True)
        return [
            Prediction(self.labels[place], round(chance, 4)) if text.strip() else Prediction("", None)
            for text, place, chance in best
        ]

    def classify_page(self, title: str, text: str) -> Prediction:
        return self.classify([page_text(title, text)])[0]

    def predict(self, texts: Sequence[str]) -> list[str]:
        """Each text's likeliest class."""
        return [prediction.label for prediction in self.classify(texts)]

    def scorer(self, wanted: str | Iterable[str]) -> Callable[[str], float]:
        """A page model: the probability that a text is of a `wanted` class. An empty text scores 0."""
        places = {label_key(label): place for place, label in enumerate(self.labels)}
        columns = set()
        for label in [wanted] if isinstance(wanted, str) else wanted:
            if (place := places.get(label_key(label))) is None:
                raise UserError(f"The model has no class {label!r}. It knows {', '.join(self.labels)}.")
            columns.add(place)

        def score(text: str) -> float:
            return (
                min(1.0, float(self.probabilities([text])[0, list(columns)].sum())) if text.strip() else 0.0
            )

        return score

    @cached_property
    def encoder(self) -> "Encoder | None":
        if not self.encoder_name:
            return None
        encoder = load_encoder(self.encoder_name)
        if encoder.size != len(self.weights) - len(self.scale):
            raise UserError(
                f"The encoder {self.encoder_name} is not the one that this model was trained with."
            )
        return encoder

    def save(self, path: str | Path) -> None:
        settings: dict[str, object] = {
            "labels": self.labels,
            "encoder": self.encoder_name,
            "class_words": self.class_words,
            "held_out_f1": self.held_out_f1,
        }
        arrays = {"scale": self.scale, "weights": self.weights.astype(np.float16), "bias": self.bias}
        if isinstance(self.features, Ngrams):
            arrays["keys"] = self.features.keys
            settings["wide"] = self.features.wide
        else:
            settings["words"] = self.features.words
            settings["dictionary"] = self.features.tokenizer.dictionary
        save_model(path, KIND, settings, arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Classifier":
        settings, arrays = load_model(path, KIND)
        try:
            features = (
                Ngrams(arrays["keys"], settings["wide"])
                if "keys" in arrays
                else Vocabulary(settings["words"], Tokenizer(settings["dictionary"]))
            )
            classifier = cls(
                labels=settings["labels"],
                features=features,
                scale=arrays["scale"],
                weights=arrays["weights"].astype(np.float32),
                bias=arrays["bias"],
                encoder_name=settings["encoder"],
                class_words=settings["class_words"],
                held_out_f1=settings["held_out_f1"],
            )
            classifier.classify(["A model that cannot work fails here, not in the middle of a crawl."])
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise UserError(f"The model {path} is damaged.") from error
        return classifier
