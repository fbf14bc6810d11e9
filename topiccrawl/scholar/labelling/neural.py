"""The published model: each line's first-token vector, one convolution across lines, a linear layer."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Self

from topiccrawl.console import tracked
from topiccrawl.errors import UserError
from topiccrawl.models.encoder import Encoder, torch
from topiccrawl.models.file import StoredModel, save_model
from topiccrawl.scholar.lines import LABELS, MODEL_KIND, LabelledPage

CHANNELS = 256
DROPOUT = 0.5
HEAD_RATE, ENCODER_RATE = 1e-3, 3e-5
FROZEN_EPOCHS, FINE_TUNING_EPOCHS = 12, 5
# A longer page is learnt in parts, which bounds the memory that fine-tuning takes.
LINES_A_STEP = 64


class Head(torch.nn.Module):
    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))
        self.dropout = torch.nn.Dropout(DROPOUT)
        self.window = torch.nn.Conv1d(size, CHANNELS, width, padding="same")
        self.score = torch.nn.Linear(CHANNELS, len(LABELS))

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        standard = self.dropout((vectors - self.mean) / self.spread)
        return self.score(self.dropout(self.window(standard.T).T.relu()))

    def standardise(self, vectors: torch.Tensor) -> None:
        """A frozen encoder's first-token vectors differ little from each other, so the differences are enlarged."""
        self.mean, self.spread = vectors.mean(dim=0), vectors.std(dim=0, correction=0) + 1e-6


class NeuralModel:
    def __init__(
        self, encoder_name: str, width: int, fine_tuned: bool, encoder: Encoder | None = None
    ) -> None:
        folder = Path(encoder_name)
        self.encoder_name = str(folder.resolve()) if folder.is_dir() else encoder_name
        self.width, self.fine_tuned = width, fine_tuned
        self.encoder = encoder or Encoder(encoder_name)
        self.head = Head(self.encoder.size, width).to(self.encoder.device)
        #: What training changes, and so what the model file holds.
        self.trained = torch.nn.ModuleDict({"head": self.head}).eval()
        if fine_tuned:
            self.trained["encoder"] = self.encoder.model
        #: The vectors of pages met in training, while the encoder is frozen.
        self.known: dict[tuple[str, ...], torch.Tensor] = {}

    def vectors(self, lines: Sequence[str]) -> torch.Tensor:
        if (known := self.known.get(tuple(lines))) is not None:
            return known
        return torch.from_numpy(self.encoder.encode(lines, batch_size=8)).to(self.encoder.device)

    def label(self, lines: Sequence[str]) -> list[str]:
        """A label for each line of one page."""
        if not lines:
            return []
        with torch.no_grad():
            return [LABELS[best] for best in self.head(self.vectors(lines)).argmax(dim=1).tolist()]

    def save(self, path: str | Path) -> None:
        settings = {
            "family": "neural",
            "encoder": self.encoder_name,
            "width": self.width,
            "fine_tuned": self.fine_tuned,
        }
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.trained.state_dict().items()}
        save_model(path, MODEL_KIND, settings, arrays)

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        model = cls(stored.settings["encoder"], stored.settings["width"], stored.settings["fine_tuned"])
        try:
            model.trained.load_state_dict(
                {name: torch.tensor(array) for name, array in stored.arrays.items()}
            )
        except RuntimeError as error:
            raise UserError(
                f"{model.encoder_name} is not the encoder that the model was trained with"
            ) from error
        return model


def _parts(page: LabelledPage) -> Iterator[tuple[LabelledPage, slice]]:
    for start in range(0, len(page.lines), LINES_A_STEP):
        yield page, slice(start, start + LINES_A_STEP)


class NeuralTrainer:
    """Trains models on one encoder. When it is frozen they share it, and each page is encoded once."""

    def __init__(self, encoder_name: str, fine_tune: bool, epochs: int | None = None, seed: int = 0) -> None:
        self.encoder_name, self.fine_tune, self.seed = encoder_name, fine_tune, seed
        self.epochs = epochs or (FINE_TUNING_EPOCHS if fine_tune else FROZEN_EPOCHS)
        self._frozen = None if fine_tune else Encoder(encoder_name)
        self._known: dict[tuple[str, ...], torch.Tensor] = {}

    def train(
        self, pages: Sequence[LabelledPage], width: int, progress: Callable[[int, int], None]
    ) -> NeuralModel:
        torch.manual_seed(self.seed)
        model = NeuralModel(self.encoder_name, width, self.fine_tune, self._frozen)
        groups = [{"params": model.head.parameters(), "lr": HEAD_RATE}]
        if self.fine_tune:
            groups.append({"params": model.encoder.model.parameters(), "lr": ENCODER_RATE})
        else:
            model.known = self._known
            for page in tracked(pages, "Encoded", "pages"):
                model.known[tuple(page.lines)] = model.vectors(page.lines)
            model.head.standardise(torch.cat([model.vectors(page.lines) for page in pages]))
        parts = [part for page in pages for part in _parts(page)]
        chance = random.Random(self.seed)
        order = [part for _ in range(self.epochs) for part in chance.sample(parts, len(parts))]
        optimiser = torch.optim.AdamW(groups, fused=model.encoder.device == "cpu" or None)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(order))
        model.trained.train()
        for step, (page, part) in enumerate(order, 1):
            vectors = (
                model.encoder.forward(page.lines[part]) if self.fine_tune else model.vectors(page.lines)[part]
            )
            targets = torch.tensor([*map(LABELS.index, page.labels[part])], device=vectors.device)
            optimiser.zero_grad()
            # Summed, so that a line of a short page weighs no more than one of a long page.
            loss = torch.nn.functional.cross_entropy(model.head(vectors), targets, reduction="sum")
            (loss / LINES_A_STEP).backward()
            optimiser.step()
            schedule.step()
            progress(step, len(order))
        model.trained.eval()
        return model
