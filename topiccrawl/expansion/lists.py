"""The user's own lists for the rules: university domains, and the block list."""

import re
from collections.abc import Iterable
from contextlib import suppress

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.files.paths import SHEET_ENDINGS
from topiccrawl.files.sheets import as_it_looks
from topiccrawl.files.tables import MissingColumnsError, read_rows, read_table
from topiccrawl.files.text import read_text
from topiccrawl.sites.seed import parse_seed
from topiccrawl.sites.seed_lists import read_seeds
from topiccrawl.text.wording import counted

_COLUMNS = {"entry": ("blocklist", "keyword", "keywords", "word", "site", "url", "domain", "host", "关键词")}
#: A header with one of these words is one even below other lines.
_SURE_HEADER = re.compile("blocklist|keyword", re.IGNORECASE)
_ENTRY = re.compile(r'[^\s",;，；、]+')
_WORD_OR_PATTERN = re.compile(r"[a-z]+|[a-z\d-]+\.\*|\*[a-z\d.-]+\*")


def read_universities(source: str) -> list[str]:
    """The domains in a list or file, of any form that seeds take."""
    found = read_seeds(source, whole_domains=True)
    if not found.seeds or len(found.problems) > len(found.seeds):
        cause = found.problems[0] if found.problems else f"{source!r} is empty"
        raise UserError(f"universities must be a list or table of domains: {cause}")
    if found.problems:
        say(
            f"Left out of the universities: {counted(len(found.problems), 'line')}, first {found.problems[0]}"
        )
    return sorted({seed.site for seed in found.seeds})


def read_blocklist(path: str) -> str:
    """A text file or sheet of entries, converted to the format of the shipped lists."""
    lines = []
    for number, line in _numbered_lines(path):
        if (line := line.partition("#")[0].strip()).startswith("["):
            lines.append(line)
        else:
            lines += (_entry(entry, f"{path}, line {number}") for entry in _ENTRY.findall(line))
    if not lines:
        raise UserError(f"{path} holds no site or word to reject")
    return "\n".join(lines)


def _numbered_lines(path: str) -> Iterable[tuple[int, str]]:
    """The lines of a text file. A sheet gives the column that its header names, or else all cells."""
    if not path.lower().endswith(SHEET_ENDINGS):
        return enumerate(as_it_looks(read_text(path)).splitlines(), 1)
    rows = read_rows(path)
    with suppress(MissingColumnsError):
        table = read_table(path, _COLUMNS, ["entry"])
        # Further down, a lone word such as "site" is an entry.
        if len(table.header) > 1 or table.header == rows[0][1] or _SURE_HEADER.search(table.header[0]):
            return zip(table.line_numbers, table.column("entry"), strict=True)
    return ((number, " ".join(cells)) for number, cells in rows)


def _entry(written: str, place: str) -> str:
    if _WORD_OR_PATTERN.fullmatch(entry := written.lower()):
        return entry
    if seed := parse_seed(entry.removeprefix("=")):
        return f"={seed.site}" if entry.startswith("=") else seed.site
    raise UserError(
        f"{place}: {written[:80]!r} would match no site. "
        "Write a site, a word of the letters a to z, name.* or *text*"
    )
