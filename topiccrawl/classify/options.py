"""What can be chosen in training. The command line reads its defaults here, so no heavy library is imported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from topiccrawl.errors import UserError
from topiccrawl.text.words import Tokenizer


class Features(StrEnum):
    NGRAMS = "ngrams"
    ALL = "all"
    CHI2 = "chi2"
    COMMUNITY = "community"


@dataclass(frozen=True)
class CommunityOptions:
    seed_words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    seeds_per_class: int = 20
    words_per_round: int = 10
    border_share: float = 0.45
    merge_overlap: float = 0.7
    published: bool = False


@dataclass(frozen=True)
class TrainingOptions:
    """`features` defaults to n-grams, or to the kind that the other options ask for."""

    features: Features | str | None = None
    words: int | None = None
    community: CommunityOptions = field(default_factory=CommunityOptions)
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    encoder: str | None = None

    @property
    def size(self) -> int:
        """How many words to select."""
        return self.words or 1000

    def chosen_features(self) -> Features:
        """The kind of features. Options that it would ignore are refused."""
        # Each group of options, with the kinds that use it: the first is its default.
        uses = {
            "--seed-words and the other community options need": (
                self.community != CommunityOptions(),
                [Features.COMMUNITY],
            ),
            "--words needs": (self.words is not None, [Features.CHI2, Features.COMMUNITY]),
            "--dictionary and --stop-words need": (
                bool(self.tokenizer.dictionary or self.tokenizer.stop_words),
                [Features.ALL, Features.CHI2, Features.COMMUNITY],
            ),
        }
        given = {group: kinds for group, (is_set, kinds) in uses.items() if is_set}
        chosen = self.features or next((kinds[0] for kinds in given.values()), Features.NGRAMS)
        if chosen not in list(Features):
            raise UserError(f"There are no features named {chosen!r}. Choose from {', '.join(Features)}.")
        for group, kinds in given.items():
            if chosen not in kinds:
                raise UserError(f"{group} --features {' or '.join(kinds)}, not {chosen}.")
        return Features(chosen)
