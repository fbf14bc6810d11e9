"""Where a text names a degree or a post, and the step that such a role makes with an institution."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from topiccrawl.scholar.careers.institutions import Named
from topiccrawl.scholar.wording import DEGREE, POST, STUDENT
from topiccrawl.scholar.years import MONTH
from topiccrawl.text.chinese import HAN
from topiccrawl.text.names import CHINESE_NAME


class Role(NamedTuple):
    start: int
    end: int
    #: The degree or the position.
    text: str
    is_degree: bool
    #: The words for the post that it gives its holder, such as `PhD student`. A finished degree gives none.
    post: str = ""


@dataclass
class Step:
    """One degree or post. Its texts are stretches of `text`, and empty where that does not state them."""

    text: str
    role: Role
    institution: str = ""
    field: str = ""
    start: int | None = None
    end: int | None = None
    is_current: bool = False


_NAME = r"(?:(?:[A-Z]\.|[A-ZÀ-Þ][\w’'-]+|van|von|de|\(\w+\))\ ?){1,4}(?<!\ )"
_TITLES = r"(?:(?:Prof(?:essor|s?\.|\b)s?|Drs?\.)\ ?)"
_SOMEONE = rf"{_TITLES}*(?!Emerit|Univ){_NAME}(?:\ ?\([^()]*\))?"
_CREDIT = r"\b(?i:advis[eo]r|supervisor|mentor|host|manager|thesis|dissertation)s?\ ?:"
# The posts and institutions of advisors and hosts are not the owner's. A year of birth dates no step, and an
# English name in brackets only repeats the Chinese one before it.
_OTHER_PEOPLE = re.compile(
    rf"""(?:(?:[Aa]dvised|[Ss]upervised|[Hh]osted|[Mm]entored|led|lead|headed)\ by
           |(?:supervision|direction|guidance)\ of|(?:with|under)(?=\ (?:Prof|Dr)))
         \ {_SOMEONE}(?:(?:,|,?\ and|\ &)\ (?:{_SOMEONE})(?=$|[,.;]|\ and\b))*
       | (?<![Aa]ssistant\ )(?<![Aa]ssociate\ )
         (?:Prof\.|Dr\.|(?<=[a-z]{{2}}\ )(?<!\ an\ )Professor(?=\ [A-Z]))\ ?{_SOMEONE}
       | \({_CREDIT}[^()]* | {_CREDIT}[^;]*
       | (?:supported|funded|sponsored|acquired)\ (?:\w+\ ){{0,3}}by\ [^,;)]*
       | \d{{4}}年(?:\d+月)?出?生|(?<=[^\x00-\u2e7f])[(（][A-Za-z\ ,.]{{9,}}[)）]
       | (?<=[，、])(?:{CHINESE_NAME}(?<!高级)|{_NAME})教授
       | (?:入选|师从|(?:主管|指导[老教]师)[:：]|(?:合作|(?<![生士]))导师[:：为]?)[^，,；。]*""",
    re.VERBOSE,
)
# `PhD thesis`, `PhD students` and `during my PhD` state no degree, and `Researcher Award` no post.
_NO_ROLE_AFTER = re.compile(
    r"(?:['’]s)? ?(?:thes[ie]s|dissertation|students|candidates|fellow|scholar|research\b|advis|supervis"
    r"|journey|position|course|level|applica|intern|award|prize|committee|of Ceremon"
    r"|期间|学位论文|课程|教学|联合培养)",
    re.IGNORECASE,
)
_NO_DEGREE_BEFORE = re.compile(
    r"(?:\b(?:during|after|before|prior to|throughout|of|for) (?:(?:start|begin|pursu|do)\w+ )?(?:my|his|her|the) "
    r"|\b(?:visiting|exchange|intern|for an?|co-?advised|prospective) |招收?|指导|培养)$",
    re.IGNORECASE,
)
_JOB = (
    r"(?i:director|dean|head|chair(?:man)?|president|manager|consultant|expert|analyst|developer|programmer"
    r"|architect|officer|fellow|teacher|tutor|lead|leader|resident)"
)
#: A position of no known name, as in `I am the Head of Data at`, and the verb that states an internship.
_STATED_POSITION = re.compile(
    rf"""(?:\bam|['’]m|\bis|\bwas|\bas)\ (?:currently\ |now\ |also\ )?(?:an?\ |the\ )?
         ((?:[A-Z]\w+\ (?:of\ )?){{0,3}}[A-Z]\w+(?=\ at\ )
           |(?<=\ a\ )(?:[\w-]+\ ){{0,2}}{_JOB}(?=\ (?:in\ (?:\w+\ ){{1,3}})?at\ ))
       | \b(intern)(?:ed|ships?)\b""",
    re.VERBOSE,
)
#: Positions that a list of work may name, but that are too common as words to look for in prose.
_LISTED_POSITION = re.compile(
    rf"\b((?:[A-Z]\w+[ -]){{0,3}}(?=[A-Z]){_JOB})(?= ?(?:$|[^\w ]|\d|of |at |and ))"
    r"|(副?(?:院长|主任|所长|处长|校长|经理|总监))"
)
_SERVICE = re.compile(r"Review|\w Chair|Member|Editor|Organi[sz]er|Speaker|Mentor|Volunteer|Finalist|Winner")
_FIELD_AFTER = re.compile(
    rf"""(?:\ (?:degrees?|student|candidate|stud(?:y|ies)))?(?:\ ?\((?:[Hh]ons\.?|\d{{4}}|[A-Z][A-Za-z.]{{1,5}})\))?
        (?:,?\ in\ (?!the\b|\d)|\ of\ |,?\ (?:\d{{4}},\ )?(?=[A-Z]\w))
        ([A-Za-z](?:[A-Za-z&/\ -]|(?<=Comp|Elec|Mech)\.)*?)
        (?=\ (?:from|at|in|with|under|where|and\ (?:an?|the|my|his|her|in|[BM](?:[.A-Z]\w*|aster|achelor))
                |advised|degree|speciali\w+|(?i:{MONTH}))\b|\ -
            |\ ?(?:[^A-Za-z&/\ -]|$))""",
    re.VERBOSE,
)
_OPEN_BRACKET = re.compile(r" ?[(（][^()（）]*")
_FIELD_BEFORE = re.compile(r"\b(?:an?|year) ((?:[A-Z]\w+ (?:and )?){1,4})$")
_CHINESE_FIELD = re.compile(rf"(?:获得?|攻读)?([{HAN}]{{2,16}}?)(?:专业|学科|方向|(?=\W*$))")
_NO_FIELD = re.compile(
    rf"^(?i:{MONTH})$|Present|Expected|Univ|Dep|Hono|Lab|Group|School|Student|Candidate|[获于在读得毕]|学位|[究科]生|学制"
)


def without_other_people(text: str) -> str:
    """`text`, of the same length, with what it says of advisors, hosts and funders blanked out."""
    return _OTHER_PEOPLE.sub(lambda found: "|" * len(found[0]), text)


def _degrees(text: str) -> list[Role]:
    return [
        Role(*found.span(), found[0] if found[0].count(".") != 1 else found[0].removesuffix("."), True)
        for found in DEGREE.finditer(text)
        if not _NO_DEGREE_BEFORE.search(text, max(0, found.start() - 30), found.start())
        and not _NO_ROLE_AFTER.match(text, found.end())
    ]


def roles_in(text: str, is_list_of_work: bool = False) -> list[Role]:
    """The degrees and posts that a text names, in order."""
    roles = _degrees(text)
    for found in POST.finditer(text):
        if text.startswith((" Award", " Prize"), found.end()):
            continue
        inside = [role for role in roles if found.start() <= role.start < found.end()]
        roles = [role for role in roles if role not in inside]
        if STUDENT.fullmatch(found[0]):
            roles.append((inside or [Role(*found.span(), found[0], True)])[0]._replace(post=found[0]))
        else:
            # Posts that followed each other at one place are often one entry: `讲师、副教授`.
            goes_on = roles and not roles[-1].is_degree and text[roles[-1].end : found.start()] == "、"
            start = roles.pop().start if goes_on else found.start()
            if internship := re.search(r"interned as an? $", text[max(0, start - 20) : start]):
                start -= len(internship[0])
            roles.append(Role(start, found.end(), text[start : found.end()], False, found[0]))
    for pattern in (
        (_STATED_POSITION, _LISTED_POSITION) if is_list_of_work and not roles else (_STATED_POSITION,)
    ):
        for found in pattern.finditer(text):
            start, end = found.span(found.lastindex or 0)
            is_new = not any(start < role.end and role.start < end for role in roles)
            if is_new and not _SERVICE.search(text, start, end):
                roles.append(Role(start, end, text[start:end], False, text[start:end]))
    # In `Master of Science (MS)` and `lecturer (like an assistant professor)`, the brackets only explain the role.
    return [
        role
        for role in sorted(roles)
        if not any(_OPEN_BRACKET.fullmatch(text, other.end, role.start) for other in roles)
    ]


def field_of(text: str, role: Role, names: list[Named]) -> str:
    """The subject of a degree. It follows an English one, and leads up to a Chinese one."""
    if not role.is_degree:
        return ""
    if role.text.isascii() or "’" in role.text:
        found = _FIELD_AFTER.match(text, role.end) or _FIELD_BEFORE.search(text, 0, role.start)
        if found and (
            DEGREE.match(text, found.start(1))
            or any(found.start(1) <= name.start < found.end(1) for name in names)
        ):
            return ""
    else:
        start = max((name.end for name in names if name.end <= role.start), default=0)
        stretch = re.sub(r"^.*(?:学院|系|实验室|研究[所院])", "", text[start : role.start])
        found = _CHINESE_FIELD.search(stretch) if start or "专业" in stretch else None
    return found[1].strip(" -") if found and not _NO_FIELD.search(found[1]) else ""
