"""Training the default model."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from topiccrawl.scholar.labelling import network
from topiccrawl.scholar.labelling.features import page_features
from topiccrawl.scholar.labelling.light import Bags, LightModel, bags_of
from topiccrawl.scholar.lines import LABELS, LabelledPage

EPOCHS = 4
PAGES_A_STEP = 12
FEWEST_STEPS = 300
LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.3
RAREST_SHARE_OF_PAGES = 0.004
MOST_FEATURES = 50_000
# Real pages say much that the training pages do not. Hiding features, and the words of whole lines, teaches
# the network to spread its trust and to fall back on the neighbours.
MOST_FEATURES_HIDDEN = 0.5
LINES_HIDDEN = 0.16
LABEL_SMOOTHING = 0.05


def _vocabulary(pages: Sequence[LabelledPage]) -> list[str]:
    counts: Counter[str] = Counter()
    for page in pages:
        counts.update({name for line in page_features(page.lines) for part in line for name in part})
    common = [name for name, count in counts.items() if count >= RAREST_SHARE_OF_PAGES * len(pages)]
    return sorted(common, key=lambda name: (-counts[name], name))[:MOST_FEATURES]


def _batch(
    pages: Sequence[tuple[Bags, np.ndarray]], is_word: np.ndarray, gap: int, random: np.random.Generator
) -> tuple[csr_array, np.ndarray]:
    """The pages as one matrix with some features hidden, and each row's label: -1 between pages."""
    values, sizes, targets = [], [], []
    for bags, labels in pages:
        shown = (random.random(len(is_word)) >= random.uniform(0, MOST_FEATURES_HIDDEN))[bags.columns]
        shown &= ~(np.repeat(random.random(len(labels)) < LINES_HIDDEN, bags.sizes) & is_word[bags.columns])
        values.append(bags.values * shown)
        sizes += [bags.sizes, np.zeros(gap, np.int32)]
        targets += [labels, np.full(gap, -1)]
    columns = np.concatenate([bags.columns for bags, _ in pages])
    starts = np.concatenate([[0], *sizes]).cumsum()
    matrix = csr_array((np.concatenate(values), columns, starts), shape=(len(starts) - 1, len(is_word)))
    return matrix, np.concatenate(targets)


def _gradients(weights: network.Weights, matrix: csr_array, targets: np.ndarray) -> network.Weights:
    """Of the mean cross-entropy of the rows that are lines."""
    is_line = targets >= 0
    done = network.forward(weights, matrix @ weights["vectors"], is_line)
    by_scores = softmax(done.scores, axis=1) - LABEL_SMOOTHING / len(LABELS)
    by_scores[np.arange(len(targets)), targets] -= 1 - LABEL_SMOOTHING
    by_scores *= is_line[:, None] / is_line.sum()
    gradients, by_vectors = network.backward(weights, done, is_line, by_scores)
    return gradients | {"vectors": matrix.T @ by_vectors}


class _AdamW:
    def __init__(self, weights: network.Weights) -> None:
        self.weights = weights
        self.moments = {name: np.zeros((2, *array.shape), np.float32) for name, array in weights.items()}
        self.steps = 0

    def step(self, gradients: network.Weights, rate: float) -> None:
        self.steps += 1
        unbiased_rate = rate * (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name, gradient in gradients.items():
            mean, square = self.moments[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            self.weights[name] *= 1 - rate * WEIGHT_DECAY
            self.weights[name] -= unbiased_rate * mean / (np.sqrt(square) + 1e-7)


def train_light(
    pages: Sequence[LabelledPage],
    width: int = 7,
    epochs: int | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> LightModel:
    """`progress` hears the number of steps done, and of all steps."""
    random = np.random.default_rng(seed)
    # At width 1 a line is judged alone, so the heading above it is hidden too.
    names = [name for name in _vocabulary(pages) if width > 1 or not name.startswith(" under")]
    model = LightModel(names, network.initial_weights(len(names), len(LABELS), width, random), width > 1)
    is_word = np.array([not name.startswith(" ") for name in names])
    examples = [
        (bags_of(page_features(page.lines), model.vocabulary), np.array([*map(LABELS.index, page.labels)]))
        for page in pages
    ]
    steps = max(FEWEST_STEPS, (epochs or EPOCHS) * len(pages) // PAGES_A_STEP)
    optimiser = _AdamW(model.weights)
    for step in range(steps):
        chosen = [examples[place] for place in random.integers(len(pages), size=PAGES_A_STEP)]
        matrix, targets = _batch(chosen, is_word, max(1, width // 2), random)
        optimiser.step(_gradients(model.weights, matrix, targets), LEARNING_RATE * (1 - step / steps))
        if progress:
            progress(step + 1, steps)
    return model
