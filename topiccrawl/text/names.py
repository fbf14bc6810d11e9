"""The one detector of people's names. Anchors, homepages and lists of authors are all read by it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from topiccrawl.files.shipped import shipped_entries
from topiccrawl.text.chinese import HAN
from topiccrawl.text.words import STOP_WORDS

PARTICLES = frozenset("van von de der den del della da di du la le al bin dos".split())
_SURNAMES = "".join(sorted(shipped_entries("topiccrawl.text", "chinese_surnames.txt")))
#: A pattern for the shortest Chinese name, so say what must follow it.
CHINESE_NAME = rf"(?:欧阳|司马|上官|诸葛|皇甫|令狐|夏侯|[{_SURNAMES}])(?:\ [{HAN}]|[{HAN}]{{1,2}}?)"
_CHINESE_NAME = re.compile(
    rf"""{CHINESE_NAME}(?<![网报社院所局部省市馆会])
         (?=$|[^{HAN}]|的?(?:个人|中文)?(?:主页|简介|简历|网站)
           |(?:特聘|长聘|助理|高级|副)?(?:教授|研究员|讲师|工程师)|老师|博士|[博硕]导|院士)""",
    re.VERBOSE,
)
_LATIN_WORD = re.compile(rf" ?([^\W\d_{HAN}]+(?:(?:\.?-|['’](?![sS]\b))[^\W\d_{HAN}]+)*)(?:(?<=\b\w)\.)?")

#: The plain words that are also well-known surnames.
_WORDS_AS_SURNAMES = frozenset(
    """best board book box fall fellows friday games guest head high house just key link main masters monday more new
    page press reader reading real sample scholar senior short spring story street summer winter""".split()
)
_GIVEN_NAMES = shipped_entries("topiccrawl.text", "given_names.txt")
# Many short stop words are names too, as in Can Wang and Don Reed.
_NOT_NAMES = {
    *shipped_entries("topiccrawl.text", "not_names.txt"),
    *(word for word in STOP_WORDS if len(word) > 3 and word not in ("will", "else")),
}
# These are plain words in English, and parts of Chinese, Korean and Vietnamese names.
_SYLLABLES = frozenset({"An", "Ai", "Do", "To", "You"})
_PLAIN_ENDING = re.compile(
    r"..(?:[st]ions?|[^e]ments?|ology|ility|ities|ical(?:ly)?|ating|izing|[et]ering|[tn]ics|ional|ships?|.[st]ive"
    r"|-based|-line)$"
)
_DECORATION = re.compile(
    r"""^(?i:(?:prof(?:essor)?|dr|mrs?|ms|sir)\b\.?\ *)+ | ,?\ (?i:ph\.?\ ?d|[js]r)\.?$
      | ["“(（][^"”)）]*["”)）] | ['’]s\b.* | [*†‡§^,\d\u0600-\u06ff] | 副?教授$|副?研究员$|老师$|博士$|院士$""",
    re.VERBOSE,
)
_MOST_WORDS = 5


@lru_cache(maxsize=1 << 14)
def is_plain_word(word: str) -> bool:
    """Whether a word in lower case is as a rule no part of a name."""
    return word in _NOT_NAMES or bool(_PLAIN_ENDING.search(word))


def _may_follow(word: str, before: Sequence[str], is_introduced: bool) -> bool:
    """Whether `word` can follow the words `before` it in a name: `David Page` is one, and `Golf Page` is not."""
    if not (word[0].isupper() or word in PARTICLES):
        return False
    if len(word) == 1 or not is_plain_word(word.lower()):
        return True
    if word in _SYLLABLES:
        return bool(before) or is_introduced
    are_given = all(len(each) == 1 or each.lower() in _GIVEN_NAMES for each in before)
    is_surname_due = bool(before) and (are_given or (is_introduced and len(before) == 1))
    return is_surname_due and word.lower() in _WORDS_AS_SURNAMES


def leading_name(text: str, is_introduced: bool = False) -> str:
    """The start of `text` that has the shape of a person's name. A brand can have it too, so it proves no person.

    A name that `is_introduced`, as after `Prof.` or in a list of authors, may hold a word such as Winter or An.

    >>> [leading_name(text) for text in ("Ann de Vries Home Page", "王小明教授", "Read More")]
    ['Ann de Vries', '王小明', '']
    """
    if found := _CHINESE_NAME.match(text):
        name = found[0].replace(" ", "")
        return "" if name[:2] in _NOT_NAMES or name[-2:] in _NOT_NAMES else found[0]
    words: list[str] = []
    end = 0
    while (word := _LATIN_WORD.match(text, end)) and _may_follow(word[1], words, is_introduced):
        words.append(word[1])
        end = word.end()
    is_whole = 2 <= len(words) <= _MOST_WORDS and len(words[-1]) > 1 and not words[-1].islower()
    # `CSci` and `NASA Ames` start no name, and `ANN REED` does.
    return text[:end] if is_whole and (text[:end].isupper() or not re.match(r"[A-Z]{2}\w", text)) else ""


@lru_cache(maxsize=20_000)
def is_personal_name(text: str, is_introduced: bool = False) -> bool:
    """Whether `text` is a name and no more, but for titles, nicknames and footnote marks.

    >>> [is_personal_name(text) for text in ("Prof. Ann de Vries", "Wu, Bo*", "王小明", "Ann Reed wins")]
    [True, True, True, False]
    """
    bare = " ".join(_DECORATION.sub(" ", text).split()).removesuffix(".")
    # With no sentence around it, a last word in capitals is more often an acronym than a surname.
    return bool(bare) and leading_name(bare, is_introduced) == bare and not bare.split()[-1].isupper()
