"""Addresses and words that a PDF breaks at the end of a line, put together again."""

import re

# PDFium writes this for a hyphen at the end of a line, and joins the lines.
_HYPHEN = "\ufffe"
_ADDRESS = re.compile(r"(?:https?:|\bwww\.)\S+")
# Typesetters break an address after a mark. What follows is its rest if no word of a sentence looks like it.
_BROKEN_ADDRESS = re.compile(
    r"""((?:https?:|\bwww)\S{0,500}(?<=[./_:=?&-])) [ \r]*\n (?!https?:|www\.)
        (?= [a-z\d/~][\w~%-]*(?:/|\.[a-z])
          | (?<![.:]\n)(?<![.:]\r\n)(?<![.:]\ \r\n) (?: \w+[/_=?%]\w | \w+\.[a-z]{3,4}\b | [a-z]+-?\d | \d+-?[a-z]{3}
                                                  | [a-z]\w*-\w+-\w | [a-z][\w-]+(?:[.,;)]|[ \r]*$) ) )""",
    re.VERBOSE | re.MULTILINE,
)
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w+){_HYPHEN}(?=(\w+))")
_WORD = re.compile(rf"[\w{_HYPHEN}-]+")


def with_whole_words(pages: list[str]) -> list[str]:
    """The texts of a document's pages. An address keeps its hyphens, as without one it leads to another site.

    A hyphen may belong to a word (long-term) or only break it (hyphen-ation), and the document's other words tell
    which. Where they do not, the hyphen stays as printed, unless the document is seen to break words.
    """
    pages = [
        _ADDRESS.sub(lambda found: found[0].replace(_HYPHEN, "-"), _with_whole_addresses(page))
        for page in pages
    ]
    text = "\n".join(pages).lower()
    if _HYPHEN not in text:
        return pages
    words = set(_WORD.findall(text))
    breaks_words = any(head + tail in words for head, tail in _BROKEN_WORD.findall(text))

    def mended(found: re.Match[str]) -> str:
        head, tail = found[1].lower(), found[2].lower()
        is_compound = (
            not breaks_words
            or (head in words and tail in words)
            or found[2][0].isupper() > found[1].isupper()
        )
        keeps = f"{head}-{tail}" in words or (is_compound and head + tail not in words)
        return f"{found[1]}-" if keeps else found[1]

    return [_BROKEN_WORD.sub(mended, page).replace(_HYPHEN, "-") for page in pages]


def _with_whole_addresses(text: str) -> str:
    """An address may run over three lines."""
    return _BROKEN_ADDRESS.sub(r"\1", _BROKEN_ADDRESS.sub(r"\1", text))
