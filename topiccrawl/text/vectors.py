"""Word vectors for comparing texts by meaning: the user's, or trained on texts at hand.

Some platforms are installed without gensim. There, importing this module is a UserError.
"""

import gzip
import io
import sys
import zlib
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np

from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.shell import quoted

from .words import fold

try:
    from gensim.models import KeyedVectors, Word2Vec  # noqa: TID251
except ImportError as error:
    raise UserError(
        "Word vectors need gensim, which has no ready build for Python 3.14 or later, nor for Windows on Arm. "
        "Go on without them, with vectors=none. Or use Python 3.11 to 3.13, and install it with: "
        + quoted(sys.executable, "-m", "pip", "install", "gensim")
    ) from error

MOST_WORDS = 500_000


def load_vectors(path: str | Path, limit: int = MOST_WORDS) -> KeyedVectors:
    """The first `limit` vectors of a word2vec, fastText `.vec` or GloVe file, keyed as `words` spells them.

    A file named `.bin` or `.bin.gz` is in word2vec's binary format. Any other is text.
    """
    path = user_path(path).resolve()  # gensim would fetch a name that looks like a URL.
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            first_line = stream.readline(100_000)
        if first_line.startswith(b"\x80"):
            raise UserError(f"{path} is a pickle, which could run code: save it with save_word2vec_format.")
        loaded = KeyedVectors.load_word2vec_format(
            str(path),
            binary=path.name.removesuffix(".gz").endswith(".bin"),
            no_header=len(first_line.split()) != 2,
            limit=limit,
            encoding="utf-8-sig",
            unicode_errors="replace",
        )
        if not loaded.vectors.size or not np.isfinite(loaded.vectors).all():
            raise ValueError("no numbers, or some that are not finite")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, EOFError, TypeError, IndexError, MemoryError, zlib.error) as error:
        raise UserError(f"{path} does not hold word vectors in word2vec or GloVe format.") from error
    # Files list common words first, so the first spelling of a word has the best vector.
    rows: dict[str, int] = {}
    for word, row in loaded.key_to_index.items():
        rows.setdefault(fold(word), row)
    vectors = KeyedVectors(loaded.vector_size)
    vectors.add_vectors(list(rows), loaded.vectors[list(rows.values())])
    return vectors


def train_vectors(
    texts: Sequence[Sequence[str]], size: int = 64, epochs: int = 5, min_count: int = 2, seed: int = 0
) -> KeyedVectors:
    """Word2vec vectors of `texts`, each a list of words. The same texts give the same vectors."""
    model = Word2Vec(vector_size=size, min_count=min_count, seed=seed, workers=1)
    model.build_vocab(texts)
    if len(model.wv):
        # gensim 4.4 takes a dot product of exactly -1 for an error, and prints "Exception ignored in our_dot_float".
        with redirect_stderr(io.StringIO()):
            model.train(texts, total_examples=len(texts), epochs=epochs)
        # On little text all vectors lean one way, which would make every pair of words look alike.
        model.wv.vectors -= model.wv.vectors.mean(axis=0)
    return model.wv
