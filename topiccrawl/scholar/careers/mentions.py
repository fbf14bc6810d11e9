"""Where a statement mentions a degree, a post, or a verb of studying or working."""

import re
from typing import NamedTuple

from topiccrawl.scholar.wording import DEGREE, POST, STUDENT


class Mention(NamedTuple):
    start: int
    end: int
    #: The degree or the position. A verb has none.
    role: str
    is_education: bool


_NAME = r"(?:(?:[A-Z]\.|[A-ZÀ-Þ][\w’'-]+|van|von|de|\(\w+\)) ?){1,4}"
_SOMEONE = rf"(?:(?:Prof(?:essor|s?\.|\b)s?|Drs?\.) ?)+(?!of\b|Emerit){_NAME}"
# The posts and institutions of advisors and hosts are not the owner's. A year of birth dates no step, and an
# English name in brackets only repeats the Chinese one before it.
_OTHER_PEOPLE = re.compile(
    rf"""(?:(?:(?:advised|supervised|hosted|mentored|led)\ by|(?:supervision|direction|guidance|group)\ of|with|under)
           \ (?-x:{_SOMEONE}(?:(?:,|,? and) (?:{_SOMEONE}))*(?:\([^()]*\))?)
         |(?:advised|supervised|hosted|mentored)\ by\ (?-x:{_NAME}(?:\([^()]*\))?)
         |(?<!ssistant\ )(?<!ssociate\ )(?-x:(?:Prof\.|Dr\.) ?{_NAME}(?:\([^()]*\))?)
         |\b(?:Advis[eo]r|Supervisor|Mentor|Host|Thesis|Dissertation)s?:.*
         |(?:supported|funded|sponsored)\ (?:\w+\ ){{0,3}}by\ [^,;]*
         |\d{{4}}年(?:\d+月)?出?生|(?<=[^\x00-\u2e7f])[(（][A-Za-z\ ,.]{{9,}}[)）]
         |(?:入选|师从|(?:合作|(?<![生士]))导师[:：为]?)[^，,；。]*)""",
    re.VERBOSE,
)
_STUDIED = r"graduated|studied|attended|educated|毕业于|就读于?"
_WORKED = r"""(?:joined|interned|worked(?!\ (?:closely\ )?(?:with\b|on\b|\|))|spent|moved\ to|came\ to
    |(?:been|was|am|is)(?:\ \w+ly)?
    \ (?=(?:with|at|on\ the\ faculty|a\ (?:faculty\ )?member\ of\ the\ faculty|a\ faculty)\b)
        |(?<=I\ )work\b(?!\ (?:\w+\ )?with)
    |(?:am|is)\ (?=in\ the\ (?:\w+\ ){0,3}Dep))"""
_VERB = re.compile(
    rf"(?P<studied>{_STUDIED})|\b{_WORKED}|加入|进入|调入|入职|任教于|[任就供]职于|工作于", re.VERBOSE
)
#: A position of no known name, as in `I am the Head of Data at`.
_STATED_POSITION = re.compile(
    r"(?:\bam|['’]m|\bis|\bwas) (?:currently |now |also )?(?:an? |the )?((?:[A-Z]\w+ (?:of )?){0,3}[A-Z]\w+)(?= at )"
)
_HAS_VERB = re.compile("ed |ing |been|was|am |is |work|spent|came|[于入]")
# `PhD thesis` and `during my PhD` state no degree.
_NO_DEGREE_AFTER = re.compile(
    r"(?:'s)? ?(?:thes[ie]s|dissertation|students|candidates|fellow|scholar|research|advis|supervis|journey|position"
    r"|program|course|level|applica|intern|award|committee|of Ceremon|期间|学位论文|课程|教学)",
    re.IGNORECASE,
)
_NO_DEGREE_BEFORE = re.compile(
    r"(?:\b(?:during|after|before|prior to|throughout|of) (?:my|his|her|the) "
    r"|looking for |recruiting |招收?|指导|培养)$",
    re.I,
)
#: Positions that a list of work may name, but that are too common as words to look for in prose.
_OTHER_POSITION = re.compile(
    r"\b(?:[A-Z]\w+[ -]){0,3}(?:Director|Dean|Head|Chair(?:man)?|President|Manager|Consultant|Expert|Analyst|Developer"
    r"|Programmer|Architect|Officer|Fellow|Teacher|Tutor|Lead|Leader)\b|副?(?:院长|主任|所长|处长|校长|经理|总监)"
)


def without_other_people(text: str) -> str:
    """`text`, of the same length, with what it says of advisors, hosts and funders blanked out."""
    return _OTHER_PEOPLE.sub(lambda found: "|" * len(found[0]), text)


def mentions_in(text: str) -> list[Mention]:
    """The mentions of one statement, in order."""
    mentions = []
    for found in DEGREE.finditer(text):
        is_aside = _NO_DEGREE_BEFORE.search(text, max(0, found.start() - 20), found.start())
        if not (is_aside or _NO_DEGREE_AFTER.match(text, found.end())):
            role = found[0] if found[0].count(".") != 1 else found[0].removesuffix(".")
            mentions.append(Mention(*found.span(), role, True))
    for found in POST.finditer(text):
        if text.startswith((" Award", " Prize"), found.end()):
            continue
        if not STUDENT.search(found[0]):
            # Posts that followed each other at one place are often one entry: `讲师、副教授`.
            goes_on = (
                mentions and not mentions[-1].is_education and text[mentions[-1].end : found.start()] == "、"
            )
            start = mentions.pop().start if goes_on else found.start()
            mentions.append(Mention(start, found.end(), text[start : found.end()], False))
        elif not any(found.start() <= mention.start < found.end() for mention in mentions):
            mentions.append(Mention(*found.span(), "", True))
    for found in _STATED_POSITION.finditer(text):
        if not any(found.start(1) < mention.end and mention.start < found.end(1) for mention in mentions):
            mentions.append(Mention(*found.span(1), found[1], False))
    if _HAS_VERB.search(text):
        mentions += [Mention(*found.span(), "", bool(found["studied"])) for found in _VERB.finditer(text)]
    return sorted(mentions)


def mention_of_entry(text: str, is_education: bool) -> Mention:
    """For a list's entry that has no other mention: a looser kind of position, or else no role at all."""
    found = None if is_education else _OTHER_POSITION.search(text)
    return Mention(*found.span(), found[0], False) if found else Mention(0, 0, "", is_education)
