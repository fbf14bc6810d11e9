"""What plain lines lose of a page: its lists, quotations, tables, code, links and raised or lowered text.

The parse only notes these, since it runs for every page. Fitting them to the text is left to the export.
"""

from zlib import crc32

import msgspec

#: An inline element: its line, some of the text just before it, its own text, and its URL or else its tag.
Span = tuple[int, str, str, str]
#: This many characters before a span tell it from the same words elsewhere in its line.
BEFORE = 16
#: A row's first line, the line after its last, and its cells.
Row = tuple[int, int, list[str]]


class Structure(msgspec.Struct, array_like=True):
    """Lines are numbered as in the page's layout, which has more of them than the main text."""

    #: The number of each line of the main text.
    main: list[int]
    #: The range of lines and the marker of each list item and quotation, the outer ones first.
    containers: list[tuple[int, int, str]] = []
    #: Each block of code as its first line, and its lines as `Layout.code` has them.
    code: list[tuple[int, list[str]]] = []
    tables: list[list[Row]] = []
    #: Each in the page's order.
    links: list[Span] = []
    inline: list[Span] = []

    def stored(self, text: str) -> str:
        """As a page with this main text keeps it."""
        return _encode((_checksum(text), self)).decode()


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(tuple[int, Structure]).decode


def stored_structure(stored: str, text: str) -> Structure | None:
    """None for a page that has no structure, or whose text a pipeline has changed since."""
    checksum, structure = _decode(stored) if stored else (None, None)
    return structure if checksum == _checksum(text) else None


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
