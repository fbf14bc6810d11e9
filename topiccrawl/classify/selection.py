"""From the user's options to a way of selecting words."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.text.labels import label_key
from topiccrawl.text.words import Tokenizer

from .options import Features, TrainingOptions
from .vocabulary import Vocabulary
from .word_selection import select_by_chi_square, select_by_communities

# A selector is given texts by words and texts by classes, as zeros and ones. It gives each class's word columns.
Selector = Callable[[csr_array, np.ndarray], list[np.ndarray]]


def tokenizer_with_seeds(options: TrainingOptions) -> Tokenizer:
    """The user's tokenizer, which also keeps Chinese seed words whole."""
    seeds = (word for words in options.community.seed_words.values() for word in words)
    dictionary = dict.fromkeys(word for word in seeds if not word.isascii()) | options.tokenizer.dictionary
    return Tokenizer(dictionary, options.tokenizer.stop_words)


def selector(vocabulary: Vocabulary, classes: list[str], options: TrainingOptions) -> Selector | None:
    """The selection that `options` ask for, or None to keep all words."""
    match options.chosen_features():
        case Features.CHI2:
            return partial(select_by_chi_square, size=options.size)
        case Features.COMMUNITY:
            seeds = _seed_columns(vocabulary, classes, options)
            return partial(select_by_communities, size=options.size, seeds=seeds, options=options.community)
    return None


def _seed_columns(
    vocabulary: Vocabulary, classes: list[str], options: TrainingOptions
) -> dict[int, list[int]]:
    places = {label_key(label): place for place, label in enumerate(classes)}
    seeds: dict[int, list[int]] = {}
    for label, entries in options.community.seed_words.items():
        if label_key(label) not in places:
            raise UserError(f"There are seed words for {label!r}, but the classes are {', '.join(classes)}.")
        words = [word for entry in entries for word in vocabulary.tokenizer.tokens(entry)]
        if unknown := [word for word in words if word not in vocabulary.columns]:
            say(f"Left out seed words of {label} that are stop words or in no text: {', '.join(unknown)}")
        known = (vocabulary.columns[word] for word in words if word in vocabulary.columns)
        seeds.setdefault(places[label_key(label)], []).extend(known)
    return seeds
