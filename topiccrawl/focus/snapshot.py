"""What a crawl has read, as bytes, so that resuming and `why` need not read every stored page again."""

import io
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np
import zstandard

from .columns import Columns
from .guide import Guide


def _tables(guide: Guide) -> list[Columns]:
    web = guide.web
    return [web.targets, web.pages, web.links, web.parts, web.texts.tokens, web.texts.bounds]


def _layout(tables: Iterable[Columns]) -> Any:
    """The names and types of the columns. A release that changes one cannot use an older snapshot."""
    return [
        [[name, table[name].dtype.str, *table[name].shape[1:]] for name in table.names()] for table in tables
    ]


def pack(guide: Guide, signature: str) -> bytes:
    """`signature` stands for all else that went into the guide, such as the seeds and the stop words."""
    web, choices, packed = guide.web, guide.scorer.choices, io.BytesIO()
    numberings = [(dict(names), names.spellings) for names in (web.groups, web.texts.vocabulary)]
    with zstandard.ZstdCompressor(level=1).stream_writer(packed, closefd=False) as stream:
        for value in (
            [signature, _layout(_tables(guide))],
            _layout([choices]),
            [web.numbers, web.urls, numberings],
        ):
            np.save(stream, np.frombuffer(msgspec.msgpack.encode(value), np.uint8))
        for table in (*_tables(guide), choices):
            for name in table.names():
                np.save(stream, table[name])
    return packed.getvalue()


def unpack(packed: bytes, guide: Guide, signature: str) -> bool:
    """Fill a new guide from a snapshot, if that was made with the same signature. Call `relearn` next."""
    web, stream = guide.web, zstandard.ZstdDecompressor().stream_reader(packed)

    def array() -> np.ndarray:
        return np.lib.format.read_array(stream, allow_pickle=False)

    if msgspec.msgpack.decode(array().data) != [signature, _layout(_tables(guide))]:
        return False
    tables = _tables(guide)
    # The choices of another strategy are of no use.
    if msgspec.msgpack.decode(array().data) == _layout([guide.scorer.choices]):
        tables.append(guide.scorer.choices)
    web.numbers, web.urls, numberings = msgspec.msgpack.decode(array().data)
    for names, (numbers, spellings) in zip((web.groups, web.texts.vocabulary), numberings, strict=True):
        names.replace(numbers, spellings)
    for table in tables:
        table.replace({name: array() for name in table.names()})
    guide.restored()
    return True
