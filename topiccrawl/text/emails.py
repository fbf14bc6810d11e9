"""Taking e-mail addresses out of what is published."""

import re
from collections.abc import Callable

# An address may stand in a URL, escaped once or twice, or be disguised as in `ann [at] a [dot] org`.
_AT = r"(?:[@＠]|%(?:25)?40|\ @\ |\ ?[\[({]\ ?(?:at|@)\ ?[\])}]\ ?|[_-]at[_-](?=[\w-]+[_-]dot[_-]))"
_DOT = r"(?:\.|%2e|\ ?[\[({]\ ?(?:dot|\.)\ ?[\])}]\ ?|\ dot\ |[_-]dot[_-])"
_HAS_AT = re.compile(rf"{_AT}|\ at\ [\w-]+\ dot\ ", re.IGNORECASE | re.VERBOSE)
_ADDRESS = re.compile(
    rf"""(?<![\w.+%-]) (?<!/@)  # A name after /@ is that of an account, as on Mastodon.
    [\w.+%-]{{1,200}}? (?: {_AT} | \ at\ (?=[\w-]+\ dot\ ) )
    (?!\dx\.)  # Images for sharp screens have names such as logo@2x.png.
    (?: [\w-]{{1,63}}? {_DOT} ){{1,8}} [^\W\d_]{{2,63}}""",
    re.IGNORECASE | re.VERBOSE,
)


def may_hold_email(text: str) -> bool:
    """A quick test, which most texts fail."""
    return bool(_HAS_AT.search(text))


def without_emails(text: str, stand_in: Callable[[str], str] = lambda _: "[e-mail address]") -> str:
    """The text, with what `stand_in` makes of each address in its place."""
    return _ADDRESS.sub(lambda found: stand_in(found[0]), text) if may_hold_email(text) else text
