"""Finding the texts that say nearly the same, by MinHash on runs of bytes."""

from array import array

import numpy as np

#: Two texts are copies if at least this share of all their runs is in both (the Jaccard similarity).
LEAST_OVERLAP = 0.7
#: Shorter texts, in UTF-8 bytes, are never copies: a few words agree by chance.
LEAST_SIZE = 200

# Two texts are compared if they agree in all bins of a band. At an overlap of 0.8, 998 pairs in 1,000 do.
_BANDS, _BINS_PER_BAND = 16, 5
_MOST_IN_BAND = 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_BIN_BITS = 25
_BINS = 2 ** (32 - _BIN_BITS)
_SKETCH_BYTES = 4 * _BINS
_FIRST_SLOTS = 1021
_BAND_WEIGHTS = np.random.default_rng(0).integers(1, 2**63, (_BANDS, _BINS_PER_BAND), np.uint64)

#: The least hash in each bin, and a hash of each band of bins.
Sketch = tuple[bytes, list[int]]


class Originals:
    """The texts seen so far, indexed so that a new one is compared with likely copies only."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._numbers: dict[str, int] = {}
        #: The least hash in each bin, for one text after another.
        self._least = bytearray()
        self._bands = _Bands()

    def original_of(self, name: str, text: str) -> str | None:
        """The name of an earlier text that this one copies. If there is none, this one is remembered."""
        return self.original_of_sketch(name, sketch(text))

    def original_of_sketch(self, name: str, sketched: Sketch | None) -> str | None:
        if sketched is None:
            return None
        least, bands = sketched
        number = self._numbers.get(name, len(self._names))
        compared, with_room = {number}, []
        for band in bands:
            for other in (sharing := self._bands.texts_with(band)):
                if other not in compared and _overlap(least, self._least[_place(other)]) >= LEAST_OVERLAP:
                    return self._names[other]
                compared.add(other)
            if len(sharing) < _MOST_IN_BAND:
                with_room.append(band)
        if name not in self._numbers:
            self._numbers[name] = number
            self._names.append(name)
        self._least[_place(number)] = least
        for band in with_room:
            self._bands.add(band, number)
        return None


def _place(number: int) -> slice:
    return slice(number * _SKETCH_BYTES, (number + 1) * _SKETCH_BYTES)


class _Bands:
    """The numbers of the texts that have each band. It is a hash table in arrays: a dict takes ten times the room."""

    def __init__(self) -> None:
        self._bands, self._texts = array("Q"), array("i")
        #: For each slot its latest entry, and for each entry the one before it in its slot. -1 is none.
        self._latest, self._earlier = array("i", [-1]) * _FIRST_SLOTS, array("i")

    def texts_with(self, band: int) -> list[int]:
        """The texts come in the order in which they were added."""
        texts, entry = [], self._latest[band % len(self._latest)]
        while entry >= 0:
            if self._bands[entry] == band:
                texts.append(self._texts[entry])
            entry = self._earlier[entry]
        return texts[::-1]

    def add(self, band: int, text: int) -> None:
        if len(self._bands) > len(self._latest):
            self._latest, self._earlier = array("i", [-1]) * (4 * len(self._latest) + 1), array("i")
            for known in self._bands:
                self._link(known)
        self._bands.append(band)
        self._texts.append(text)
        self._link(band)

    def _link(self, band: int) -> None:
        slot = band % len(self._latest)
        self._earlier.append(self._latest[slot])
        self._latest[slot] = len(self._earlier) - 1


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
    bands = (own[: _BAND_WEIGHTS.size].reshape(_BAND_WEIGHTS.shape) * _BAND_WEIGHTS).sum(axis=1)
    return own.tobytes(), bands.tolist()


def _overlap(least: bytes, other_least: bytearray) -> float:
    one, other = np.frombuffer(least, np.uint32), np.frombuffer(other_least, np.uint32)
    filled = int(np.count_nonzero(one | other))
    return 1 - int(np.count_nonzero(one != other)) / max(filled, 1)
