"""Whose page is this? The owner's name, among those that stand on their own."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from topiccrawl.scholar.wording import POST
from topiccrawl.text.chinese import HAN_CHARACTER
from topiccrawl.text.names import leading_name

_SEPARATOR = re.compile(
    r"[|:：;；,，、/()（）\[\]【】<>@•·–—_!]|--+| - |(?<=\s)-|-(?=\s|[^\x00-\u2e7f])|(?<=[^\x00-\u2e7f])-"
)
_NICKNAME = re.compile(r""" (?:\([A-Z]\w+\)|["“][A-Z]\w+["”])(?= [A-Z])""")
_BEFORE_NAME = re.compile(
    r"""(?:(?:welcome\ to|(?:the\ )?(?:personal\ |www\ )?(?:home\ ?|web\ ?)?(?:page|site)\ (?:of|for)|about|i\ am|i'm
             |my\ name\ is|(?:associate\ |assistant\ )?prof(?:essor)?|dr|mrs?|ms|sir)\b\.?\ ?
          |欢迎访问|(?:导师|教师)?姓\ ?名\ ?)*""",
    re.IGNORECASE | re.VERBOSE,
)
_AFTER_NAME = re.compile(
    r"""\ ?(?:$|\.$|\S+@|(?:['’]s?\ )?(?:\w+\ )?(?:home|web\ ?(?:page|site)|page\b)|at\ |ph\.?\ ?d|[js]r\b
             |(?:is|was|has|received|joined|earned|holds)\ |[^\x00-\u2e7f]|(?<=[^\x00-\u2e7f]))""",
    re.IGNORECASE | re.VERBOSE,
)
_INTRODUCTION = re.compile(r"(?:prof\w*|dr|i am|i'm|name is)\W*$", re.IGNORECASE)
_NAME_FIELD = re.compile(r"name ?(?::|$)|.{0,2}姓 ?名", re.IGNORECASE)
_STORY_LABELS = ("education", "work", "interests", "awards", "service")
_LONGEST_PART_READ, _MOST_LINES_READ = 160, 40
# A name in the first four lines about the owner gets this many votes. A later one needs a second sign.
_VOTES_NEEDED = 0.45


def names_in(line: str) -> Iterator[str]:
    """The names that stand on their own in `line`, or start a sentence about their bearer."""
    for segment in _SEPARATOR.split(_NICKNAME.sub("", line[:_LONGEST_PART_READ])):
        text = segment.strip(' *~="“”')
        start = before.end() if (before := _BEFORE_NAME.match(text)) else 0
        text, is_introduced = text[start:], bool(start and _INTRODUCTION.search(text, 0, start))
        for part in [text, *(word for word in text.split()[1:] if HAN_CHARACTER.match(word))]:
            name = leading_name(part, is_introduced)
            if name and (_AFTER_NAME.match(part, len(name)) or POST.match(part, len(name) + 1)):
                usual = name.title() if name.isupper() else name
                yield name.replace(" ", "") if HAN_CHARACTER.match(name) else usual
                break


def name_words(name: str) -> list[str]:
    """The name's words as a URL or an e-mail address would spell them."""
    return re.findall(
        r"[^\W\d_]+", re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.lower()))
    )


def same_person(one: str, other: str) -> bool:
    """Whether two names can be one person's: `Thomas A. Reed` and `Tom Reed`, or `Li Wei` and `Wei Li`."""
    first, second = name_words(one), name_words(other)
    if not first or not second:
        return False
    initials_meet = first[0][0] == second[0][0] or first[0] in second or second[0] in first
    return sorted(first) == sorted(second) or (first[-1] == second[-1] and initials_meet)


def same_given_name(one: str, other: str) -> bool:
    """Whether one name holds the other's first word, or its initial: `A. Reed` and `Ann B. Reed`."""
    first, second = name_words(one), name_words(other)
    return any(own[0] in rest or own[0] == rest[0][0] for own, rest in ((first, second), (second, first)))


def spells_name(text: str, name: str) -> bool:
    """Whether `text`, a user name or part of a URL, is made from `name`."""
    words, text = name_words(name), text.lower()
    initials = "".join(word[0] for word in words)
    return any(word[:6] in text for word in words if len(word) > 2) or (
        len(words) > 1 and any(part in (initials, words[0], words[-1]) for part in re.findall("[a-z]+", text))
    )


def owner_name(lines: Sequence[str], labels: Sequence[str], clues: str = "") -> str:
    """The name that is stated earliest, most often and most like an owner's. `clues` are URL and e-mail."""
    votes: dict[str, float] = {}
    seen = 0
    for place, (line, label) in enumerate(zip(lines, labels, strict=True)):
        is_story = label in _STORY_LABELS and len(line.encode()) > 60
        # A name below a menu may pass for part of it.
        heads_basic = len(line) < 30 and "basic" in labels[place + 1 : place + 2]
        if not (label == "basic" or place < 2 or heads_basic or is_story):
            continue
        seen += 1
        if seen > _MOST_LINES_READ:
            break
        name = next(names_in(line), "")
        if not name or (is_story and name not in line[: len(name) + 12]):
            continue
        vote = 3 / (2 + seen)
        vote += 0.5 * any(POST.search(near[:80]) for near in lines[place : place + 2])
        vote += 2 * bool(_NAME_FIELD.match(lines[place - 1] if line.startswith(name) else line))
        known = next((known for known in votes if same_person(known, name)), None)
        if known is None:
            votes[name] = vote + spells_name(clues, name)
        else:
            total = votes.pop(known) + vote
            votes[max(known, name, key=len)] = total
    best = max(votes, key=votes.__getitem__, default="")
    return best if best and votes[best] >= _VOTES_NEEDED else ""
