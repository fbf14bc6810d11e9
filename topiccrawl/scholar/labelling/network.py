"""The default model's network in NumPy, with its gradients.

Each line's features are summed into a vector. One convolution runs across neighbouring lines, with an
activation and no pooling, as published. Two gated memories, one read down the page and one up, then carry a
heading past the window's edge (the quasi-recurrent layer of Bradbury et al. 2017). Width 1 turns both off.

Pages are stacked into one matrix. Empty rows between them, marked in `is_line`, keep them apart.
"""

from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

Weights = dict[str, np.ndarray]
VECTOR, HIDDEN, MEMORY = 32, 96, 32
#: These matrices are so small that further threads only burn processor time.
on_one_thread = ThreadpoolController().wrap(limits=1, user_api="blas")


class Pass(NamedTuple):
    """The scores of a forward pass, and the values on the way that the gradients need."""

    scores: np.ndarray
    windows: np.ndarray
    hidden: np.ndarray
    keep: np.ndarray
    news: np.ndarray
    memory: np.ndarray
    joined: np.ndarray
    mixed: np.ndarray


def initial_weights(features: int, labels: int, width: int, random: np.random.Generator) -> Weights:
    layers = {
        "window": (width * VECTOR, HIDDEN),
        "keep": (HIDDEN, 2 * MEMORY),
        "news": (HIDDEN, 2 * MEMORY),
        "mix": (HIDDEN + 2 * MEMORY, HIDDEN),
        "score": (HIDDEN, labels),
    }
    weights = {"vectors": random.normal(0, 0.02, (features, VECTOR))}
    for name, shape in layers.items():
        weights[name] = random.normal(0, shape[0] ** -0.5, shape)
        weights[f"{name}_bias"] = np.zeros(shape[1])
    weights["keep_bias"] += 1
    return {name: array.astype(np.float32) for name, array in weights.items()}


def width_of(weights: Weights) -> int:
    return len(weights["window"]) // weights["vectors"].shape[1]


def _turn(rows: np.ndarray) -> np.ndarray:
    """Reverse the rows of the second half of the columns, so that one scan serves both directions."""
    half = rows.shape[1] // 2
    return np.hstack([rows[:, :half], rows[::-1, half:]])


def _scan(keep: np.ndarray, add: np.ndarray) -> np.ndarray:
    """state[t] = keep[t] * state[t - 1] + add[t]"""
    state = add.copy()
    for before, row, kept in zip(state, state[1:], keep[1:], strict=False):
        row += kept * before
    return state


@on_one_thread
def forward(weights: Weights, vectors: np.ndarray, is_line: np.ndarray) -> Pass:
    def layer(name: str, rows: np.ndarray) -> np.ndarray:
        return rows @ weights[name] + weights[f"{name}_bias"]

    width = width_of(weights)
    padded = np.zeros((len(vectors) + width - 1, vectors.shape[1]), vectors.dtype)
    padded[width // 2 :][: len(vectors)] = vectors
    windows = np.hstack([padded[offset : offset + len(vectors)] for offset in range(width)])
    hidden = np.maximum(layer("window", windows), 0)
    remembers = is_line[:, None] & (width > 1)
    keep = _turn((np.tanh(layer("keep", hidden) / 2) + 1) / 2 * remembers)
    news = _turn(np.tanh(layer("news", hidden)) * remembers)
    memory = _scan(keep, (1 - keep) * news)
    joined = np.hstack([hidden, _turn(memory)])
    mixed = np.maximum(layer("mix", joined), 0)
    return Pass(layer("score", mixed), windows, hidden, keep, news, memory, joined, mixed)


@on_one_thread
def backward(weights: Weights, done: Pass, is_line: np.ndarray, by_scores: np.ndarray) -> tuple[Weights, Any]:
    """The loss's gradient by each layer's weights and by the line vectors, given that by the scores."""
    gradients: Weights = {}

    def layer(name: str, rows: np.ndarray, by_output: np.ndarray) -> np.ndarray:
        gradients[name], gradients[f"{name}_bias"] = rows.T @ by_output, by_output.sum(axis=0)
        return by_output @ weights[name].T

    width, size = width_of(weights), done.hidden.shape[1]
    by_joined = layer("mix", done.joined, layer("score", done.mixed, by_scores) * (done.mixed > 0))
    by_memory = _scan(np.roll(done.keep, -1, axis=0)[::-1], _turn(by_joined[:, size:])[::-1])[::-1]
    before = np.vstack([np.zeros_like(done.memory[:1]), done.memory[:-1]])
    by_keep = _turn(by_memory * (before - done.news) * done.keep * (1 - done.keep))
    by_news = _turn(by_memory * (1 - done.keep) * (1 - done.news**2)) * (is_line[:, None] & (width > 1))
    by_hidden = (
        by_joined[:, :size] + layer("keep", done.hidden, by_keep) + layer("news", done.hidden, by_news)
    )
    by_windows = layer("window", done.windows, by_hidden * (done.hidden > 0))
    by_padded = np.zeros((len(is_line) + width - 1, by_windows.shape[1] // width), by_windows.dtype)
    for offset, block in enumerate(np.hsplit(by_windows, width)):
        by_padded[offset : offset + len(is_line)] += block
    return gradients, by_padded[width // 2 :][: len(is_line)]
