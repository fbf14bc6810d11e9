"""The query language: words, "phrases", prefixes*, AND, OR, NOT and brackets."""

import re
from typing import NamedTuple, NoReturn

from topiccrawl.errors import UserError
from topiccrawl.search.folding import LETTER, SEPARATOR, words_of

MAX_CHARACTERS = 5000
#: SQLite's own parser gives up soon after this.
MAX_DEPTH = 10
_OPERATORS = ("AND", "OR", "NOT")
# Word processors and other keyboards type these for the signs of a query.
_PLAIN_SIGNS = str.maketrans("“”„«»「」『』＂（）＊", '""""""""""()*')
_TELLING_SIGN = re.compile(r"[+#@$€£%]|^\.")
# Chinese has no spaces, so its commas part the words of a query.
_TOKEN = re.compile(r'"[^"]*"\*?|["()]|-(?=[^\s)-])|[^\s"()，、；]+')


class Query(NamedTuple):
    #: In the syntax of FTS5. It holds only folded words, in quotes, so nothing that a user types acts as FTS5 syntax.
    expression: str
    #: Finds in folded text the words and phrases that are looked for, and not those that are ruled out.
    pattern: re.Pattern[str]
    #: Warnings about the parts that may not have been read as they were meant.
    notes: tuple[str, ...]


class _Part(NamedTuple):
    """The pages that match `expression`, or all the others."""

    expression: str
    is_negated: bool = False

    def negated(self) -> "_Part":
        return _Part(self.expression, not self.is_negated)


def parse_query(written: str) -> Query:
    """NOT binds most tightly, then AND, then OR. Words side by side must all occur.

    >>> parse_query('Reef* -"Dive shop" OR atoll').expression
    '(("reef"* NOT "dive shop") OR "atoll")'
    """
    if len(written) > MAX_CHARACTERS:
        raise UserError(f"a query can have {MAX_CHARACTERS:,} characters, and this one has {len(written):,}")
    return _Parser(written).query()


def _all_of(parts: list[_Part]) -> _Part:
    """FTS5 has NOT only between two parts, so a negation is carried outwards until it meets one."""
    wanted = [part.expression for part in parts if not part.is_negated]
    unwanted = [part.expression for part in parts if part.is_negated]
    if wanted and unwanted:
        return _Part(f"({_joined(wanted, 'AND')} NOT {_joined(unwanted, 'OR')})")
    return _Part(_joined(wanted, "AND")) if wanted else _Part(_joined(unwanted, "OR"), is_negated=True)


def _joined(expressions: list[str], operator: str) -> str:
    return expressions[0] if len(expressions) == 1 else f"({f' {operator} '.join(expressions)})"


class _Parser:
    def __init__(self, written: str) -> None:
        self._written = written
        self._tokens: list[str] = _TOKEN.findall(written.translate(_PLAIN_SIGNS))
        self._place = 0
        self._patterns: list[str] = []
        self._notes: dict[str, None] = {}

    def query(self) -> Query:
        if not self._tokens:
            raise UserError("the query is empty: give a word or a phrase to look for")
        whole = self._either(depth=0, is_wanted=True)
        if self._next:
            self._refuse("has a ) without a ( before it")
        if whole.is_negated:
            self._refuse("would find pages by what they lack. Add a word that they must have: reef NOT shop")
        longest_first = sorted(set(self._patterns), key=lambda pattern: (-len(pattern), pattern))
        pattern = re.compile(f"(?<!{LETTER})(?:{'|'.join(longest_first)})(?!{LETTER})")
        return Query(whole.expression, pattern, tuple(self._notes))

    @property
    def _next(self) -> str:
        return self._tokens[self._place] if self._place < len(self._tokens) else ""

    def _takes(self, *tokens: str) -> bool:
        found = self._next in tokens
        self._place += found
        return found

    def _refuse(self, cause: str) -> NoReturn:
        raise UserError(f"the query {self._written[:80]!r} {cause}")

    def _either(self, depth: int, is_wanted: bool) -> _Part:
        parts = [self._both(depth, is_wanted)]
        while self._takes("OR"):
            parts.append(self._both(depth, is_wanted))
        return _all_of([part.negated() for part in parts]).negated()

    def _both(self, depth: int, is_wanted: bool) -> _Part:
        parts = [self._one(depth, is_wanted)]
        while self._takes("AND") or self._next not in ("", ")", "OR"):
            parts.append(self._one(depth, is_wanted))
        return _all_of(parts)

    def _one(self, depth: int, is_wanted: bool) -> _Part:
        negates = False
        while self._takes("NOT", "-"):
            negates = not negates
        token = self._next
        if token in ("", ")", *_OPERATORS):
            self._refuse_gap()
        self._place += 1
        if token != "(":
            part = self._phrase(token, is_wanted != negates)
        elif depth == MAX_DEPTH:
            self._refuse(f"has brackets more than {MAX_DEPTH} deep")
        else:
            part = self._either(depth + 1, is_wanted != negates)
            if not self._takes(")"):
                self._refuse("has a ( that is not closed")
        return part.negated() if negates else part

    def _refuse_gap(self) -> NoReturn:
        before = self._tokens[self._place - 1] if self._place else ""
        if before in _OPERATORS:
            self._refuse(f'has no word after {before}. To look for that word itself, write "{before}"')
        if self._next in _OPERATORS:
            self._refuse(
                f'has no word before {self._next}. To look for that word itself, write "{self._next}"'
            )
        if not before:
            self._refuse("has a ) without a ( before it")
        self._refuse("has empty brackets" if self._next else "has a ( that is not closed")

    def _phrase(self, token: str, is_wanted: bool) -> _Part:
        """A word with signs in it, such as e-mail, is the phrase of its parts."""
        if token == '"':
            self._refuse("has a quotation mark that is not closed")
        text = token.replace('"', "").strip()
        if "*" in text.rstrip("*"):
            self._refuse(
                f"has a * that does not end a word or phrase, in {token}. Write a prefix, such as reef*"
            )
        if not (words := words_of(text)):
            self._refuse(
                f"has {token}, which holds no letter or digit. Signs are not searched, and join nothing"
            )
        if token.upper() in _OPERATORS:
            self._notes[f"{token!r} was looked for as a word. The operator is {token.upper()}."] = None
        if _TELLING_SIGN.search(text):
            self._notes[f"Signs are not searched, so {text} finds {' '.join(words)}."] = None
        is_prefix = text.endswith("*")
        if is_wanted:
            self._patterns.append(f"{SEPARATOR}+".join(words) + (f"{LETTER}*" if is_prefix else ""))
        return _Part(f'"{" ".join(words)}"{"*" if is_prefix else ""}')
