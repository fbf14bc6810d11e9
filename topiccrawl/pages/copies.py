"""Finding the texts that say nearly the same, by MinHash on runs of bytes."""

from collections import defaultdict

import numpy as np

#: Of the runs that either of two copies has, both have this share at least.
LEAST_OVERLAP = 0.7
#: Shorter texts, in UTF-8 bytes, are never copies: a few words agree by chance.
LEAST_SIZE = 200

# Two texts are compared if they agree in all bins of a band. At an overlap of 0.8, 998 pairs in 1,000 do.
_BANDS, _BINS_PER_BAND = 16, 5
_MOST_IN_BAND = 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BIN_BITS = 25
_BINS = 2 ** (32 - _BIN_BITS)
_BAND_WEIGHTS = np.random.default_rng(0).integers(1, 2**63, (_BANDS, _BINS_PER_BAND), np.uint64)

#: The least hash in each bin, and a hash of each band of bins.
Sketch = tuple[np.ndarray, list[int]]


class Originals:
    """The texts seen so far, indexed so that a new one is compared with likely copies only."""

    def __init__(self) -> None:
        self._sketches: dict[str, np.ndarray] = {}
        self._bands: defaultdict[int, list[str]] = defaultdict(list)

    def original_of(self, name: str, text: str) -> str | None:
        """The name of an earlier text that this one copies. If there is none, this one is remembered."""
        return self.original_of_sketch(name, sketch(text))

    def original_of_sketch(self, name: str, sketched: Sketch | None) -> str | None:
        if sketched is None:
            return None
        own, bands = sketched
        for other in dict.fromkeys(other for band in bands for other in self._bands.get(band, ())):
            if other != name and _overlap(own, self._sketches[other]) >= LEAST_OVERLAP:
                return other
        self._sketches[name] = own
        for band in bands:
            if len(sharing := self._bands[band]) < _MOST_IN_BAND:
                sharing.append(name)
        return None


def sketch(text: str) -> Sketch | None:
    """Texts share the values of their sketches as they share runs of 12 bytes. A short text has no sketch."""
    data = text.replace("\n", " ").encode(errors="replace")
    if len(data) < LEAST_SIZE:
        return None
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    hashes = (eights[:-4] * _MIXER + eights[4:]) * _MIXER
    hashes ^= hashes >> np.uint64(29)
    runs = (hashes * _MIXER >> np.uint64(32)).view(np.int64)
    least = np.full(_BINS, 2**32)  # This becomes 0 where no run falls in the bin.
    np.minimum.at(least, runs >> _BIN_BITS, runs)
    own = least.astype(np.uint32)
    return own, (own[: _BAND_WEIGHTS.size].reshape(_BAND_WEIGHTS.shape) * _BAND_WEIGHTS).sum(axis=1).tolist()


def _overlap(one: np.ndarray, other: np.ndarray) -> float:
    filled = int(np.count_nonzero(one | other))
    return 1 - int(np.count_nonzero(one != other)) / max(filled, 1)
