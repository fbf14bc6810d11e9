"""Research interests as a list of topics."""

import re
from collections.abc import Sequence

from topiccrawl.scholar.entries import content_lines

_LEAD_IN = re.compile(
    r""".{0,80}?\b(?:(?:interests?|areas?)\ (?:\w+\ )?(?:includes?|(?:are|is|lies?)(?:\ in)?|spans?)
                   |interested\ in|works?\ on|(?:focus(?:es)?|cent(?:er|re)s)\ on)\b
        :?\ ?(?:the\ (?:areas?|fields?)\ of\ )?
      | .{0,40}?(?:从事|致力于|(?:方向|领域|兴趣)(?:(?:为|包括|是|有)[:：]?|[:：]))""",
    re.VERBOSE,
)
_END_OF_LIST = re.compile(
    r"。|\. |,? (?:with an? \w+ on|especially|in particular)\b"
    r"|等(?!离|温|效)|(?:方面|领域|进行)?的?研究(?:工作)?(?:，|。)"
)
_JOINING_WORDS = re.compile(r"^(?:and|as well as|including|such as) ")
_SENTENCE_WORD = re.compile(
    r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur|[Hh]e|[Ss]he|[Tt]his|is|are|ha(?:s|ve)|include)\b|[了我]"
)
_MOST_WORDS, _MOST_BYTES = 8, 90


def _topics(listed: str) -> list[str]:
    mark = "[;；]" if re.search("[;；].", listed) else "[,，、;；]"
    parts = re.split(mark + r"(?![^(（]*[)）])", listed)
    return [topic for part in parts if (topic := _JOINING_WORDS.sub("", part.strip(" .:：")))]


def interests_of(lines: Sequence[str]) -> list[str]:
    """The topics that the lines list. Where they only describe the research, the lines themselves."""
    topics, prose = [], []
    for text, _ in content_lines(lines):
        lead_in = _LEAD_IN.match(text)
        listed = _END_OF_LIST.split(text[lead_in.end() :] if lead_in else text)[0]
        parts = _topics(listed)
        are_short = all(
            len(part.split()) <= _MOST_WORDS and len(part.encode()) <= _MOST_BYTES for part in parts
        )
        if are_short and not _SENTENCE_WORD.search(listed):
            topics += parts
        elif lead_in:
            topics.append(listed.rstrip("."))
        else:
            prose.append(text)
    return topics or prose
