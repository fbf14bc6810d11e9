"""Training either model on the user's pages, on synthetic ones, or on both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from topiccrawl.console import progress, say
from topiccrawl.models.scores import Evaluation
from topiccrawl.scholar.labelling.evaluation import Split, cross_validate
from topiccrawl.scholar.labelling.light_training import train_light
from topiccrawl.scholar.labelling.model import LineModel
from topiccrawl.scholar.labelling.synthetic import synthetic_pages
from topiccrawl.scholar.lines import LabelledPage
from topiccrawl.text.wording import counted

if TYPE_CHECKING:
    from topiccrawl.scholar.labelling.neural import NeuralTrainer

SYNTHETIC_ALONE, SYNTHETIC_BESIDE_OWN = 16_000, 2_000
# Own pages are repeated until they are about a quarter of what the model sees.
_SYNTHETIC_FOR_EACH_OWN, _MOST_REPEATS = 3, 10


@dataclass
class Trainer:
    """With an `encoder`, of the neural model; otherwise of the default one."""

    encoder: str | None = None
    #: None fine-tunes where there is a GPU.
    fine_tune: bool | None = None
    #: How many synthetic pages join the user's. None picks a number to suit the model.
    synthetic: int | None = None
    epochs: int | None = None
    seed: int = 0

    @cached_property
    def _neural(self) -> "NeuralTrainer":
        from topiccrawl.models.encoder import best_device
        from topiccrawl.scholar.labelling.neural import NeuralTrainer

        device = best_device()
        fine_tune = device != "cpu" if self.fine_tune is None else self.fine_tune
        say(f"Using {self.encoder} on the {device}, {'fine-tuned' if fine_tune else 'frozen'}.")
        return NeuralTrainer(str(self.encoder), fine_tune, self.epochs, self.seed)

    def _synthetic_count(self, own: int) -> int:
        if self.synthetic is not None:
            return self.synthetic
        if self.encoder:
            return 0
        return SYNTHETIC_BESIDE_OWN if own else SYNTHETIC_ALONE

    def train(self, own: Sequence[LabelledPage], width: int = 7) -> LineModel:
        count = self._synthetic_count(len(own))
        train = (
            self._neural.train if self.encoder else partial(train_light, epochs=self.epochs, seed=self.seed)
        )
        say(f"Training at width {width} on {counted(len(own), 'page')} of yours and {count:,} synthetic.")
        repeats = min(_MOST_REPEATS, max(1, count // (_SYNTHETIC_FOR_EACH_OWN * len(own) or 1)))
        report = progress("Trained", noun="percent")
        pages = [*own] * repeats + synthetic_pages(count, self.seed)
        return train(pages, width, progress=lambda step, steps: report(100 * step // steps))

    def compare_widths(self, splits: Sequence[Split], widths: Sequence[int]) -> dict[str, Evaluation]:
        return {
            f"width {width}": cross_validate(partial(self.train, width=width), splits) for width in widths
        }
