"""Rewording the library's messages for the screens, which have fields in the place of commands and arguments."""

import re

from topiccrawl.console import without_passwords
from topiccrawl.errors import UserError

#: The fields of the start form, by the arguments that they give.
FIELDS = {
    "topic": "The topic, in a few words",
    "max_pages": "Pages in all",
    "pages_per_site": "Pages for each site",
    "max_sites": "Sites to admit",
    "max_looks": "Candidates to read",
    "min_probability": "Least probability",
    "hops": "Steps from the seeds",
    "admit": "Admit sites by",
    "encoder": "Compare sites",
}
#: How far a member could be read, by its crawl state.
STATES = {
    "complete": "read whole",
    "capped": "read in part",
    "partial": "some pages failed",
    "pending": "still to be read",
    "dead": "gave no page",
    "blocked": "refuses crawlers",
    "parked": "domain is parked",
    "moved": "leads elsewhere",
    "bad-certificate": "bad certificate",
    "script-only": "needs a browser",
    "not-archived": "not in the archive",
    "archive-down": "archive failed",
}

_QUOTED = re.compile(r"(“[^”]*”|(?<!\w)'[^']*'(?!\w))")
_FIELD = re.compile(
    rf"(?:-a )?\b({'|'.join(FIELDS)})=(\S*[^\s.,:;])?|\b({'|'.join(n for n in FIELDS if '_' in n)})\b"
)
_OF_THE_TERMINAL = re.compile(
    r"`?\btopiccrawl [a-z]+[ `]|(?:^|\s)(?:-[as] \w|--[a-z])|\b(?:same|its) command\b"
)
_CLAUSE_END = re.compile(r"(?<=[.:;])\s+")


class ScreenError(UserError):
    """A message that was written for a screen, and is shown as it is."""


def message_of(error: UserError) -> str:
    return sentence(str(error) if isinstance(error, ScreenError) else in_own_words(str(error)))


def in_own_words(text: str) -> str:
    """The text with the form's names for arguments, and without advice that only a terminal can follow."""
    # What the user has typed stands in quotes, and stays as it is.
    parts = _QUOTED.split(without_passwords(text))
    parts[::2] = (_FIELD.sub(_as_field, part) for part in parts[::2])
    first, *others = _CLAUSE_END.split("".join(parts))
    kept = [first, *(clause for clause in others if not _OF_THE_TERMINAL.search(_QUOTED.sub("", clause)))]
    return " ".join(kept).rstrip(":;")


def _as_field(found: re.Match[str]) -> str:
    return f"“{FIELDS[found[1] or found[3]]}”" + (f" ({found[2]})" if found[2] else "")


def sentence(text: str) -> str:
    """A message as a whole sentence. A site's name at its start keeps its case."""
    if text.partition(" ")[0].isalpha():
        text = text[:1].upper() + text[1:]
    return text if text.endswith((".", "?")) else f"{text}."
