"""The words by which homepages state a post or a degree, and mention other people."""

import re
from collections.abc import Sequence

_RANK = r"""(?:acting|adjunct|affiliate|applied|assistant|associate|asst\.|assoc\.|chair|chief|clinical|distinguished
    |emerit(?:us|a)|faculty|founding|full|graduate|guest|honorary|junior|lead|managing|principal|research|senior|sr\.|staff
    |teaching|tenure-track|tenured|university|visiting)"""
_STUDENT = r"""(?:ph\.?\ ?d\.?|d\.?phil\.?|doctoral|grad(?:uate)?|master(?:['’]?s)?|m\.?sc?\.?|m\.?eng\.?
    |undergrad(?:uate)?)
    \ (?:student|candidate)|ph\.?d\.?\ researcher"""
POST = re.compile(
    rf"""\b(?:{_RANK}\ )*
        (?:professor(?:\ emerit(?:us|a))?|lecturer|reader(?=\ in\b|$)|instructor(?![\w:])|(?:student\ )?researcher
          |(?:data\ |computer\ )?scientist(?:\ intern)?
          |(?:software\ |machine\ learning\ |ml\ )?engineer(?:ing\ intern|\ intern)?
          |(?:research|staff|senior|principal)\ (?:associate|fellow|programmer|staff(?:\ member)?|manager|director)
          |visiting\ (?:scholar|student|fellow|faculty)|member\ of\ (?:the\ )?technical\ staff|(?:summer\ )?intern
          |(?:research|teaching)\ assistant|(?:co-?)?founder|(?<=and\ )(?-i:CEO|CTO)
          |post-?\ ?doc(?:toral)?(?:\ (?:research\ )?(?:fellow|researcher|associate|scholar|scientist))?
          |(?:{_STUDENT}))\b
      | (?:特聘|长聘|准聘|讲席|客座|兼职|助理|教授级|正|特任|青年)?
        (?:副?教授|博士?后研究员|副?研究员|讲师|助教|(?:研究|科研)助理|博士后|访问学者|(?:高级)?(?:工程师|实验师)|副?主任医师)""",
    re.IGNORECASE | re.VERBOSE,
)
STUDENT = re.compile(_STUDENT, re.IGNORECASE | re.VERBOSE)

_DOCTORATE = r"""(?i:ph\.?\ ?d|d\.?\ ?phil|doctorate|doctoral(?=\ (?:degree|stud|candidate)))\b\.?
    |Doctor\ of\ (?:Philosophy|Science)
    |Sc\.?D\b\.?|Ed\.?D\b\.?|Dr\.\ ?(?:rer\.\ ?nat|phil|-Ing|sc)\.?"""
DEGREE = re.compile(
    rf"""(?<![\w.])(?:(?P<doctorate>{_DOCTORATE})
           |(?i:bachelor|master)(?:['’]?s)?\b(?:\ of\ (?:Science|Arts|Engineering|Philosophy|Technology))?
           |[BM]\.?\ ?(?:Sc|SC|Eng|Tech|Phil|Math|Ed|Comp|ASc|Res)\b\.?|[BM]\.\ ?[SAE]\b\.?(?:E\b\.?)*
           |(?:[BM]SE?|BA|BE|MBA|AB|SB)\b
           |M[AD](?=\ (?:in|from|degree)\b)|(?:(?<![^\n])|(?<=\bmy\ )|(?<=\ban\ ))M[AD]\b(?!\ \d{{5}})
           |S\.[BM]\.|Sc\.[BM]\b\.?|A\.[BM]\.|M\.D\.|Diplom(?:a|e)?\b|Laurea|Habilitation
           |[Uu]ndergrad(?:uate)?(?=,|\ (?i:degree|stud|at\b|in\b|from|work|education)))
       | (?:[工理文法农医]学|[管经教哲历][理济育史]?学)?(?:(?P<chinese_doctorate>博士)|硕士|学士|本科)
           (?![后点]|(?:研究)?生?导师|论文|生)""",
    re.VERBOSE,
)

#: What follows one of these, on its line or as the next line, is about somebody else.
SOMEONE_ELSE = re.compile(
    r"""\b(?:advis[eo]rs?|supervisors?|mentors?|secretary|webmaster|admin(?:istrator|istrative\ \w+)?
           |assistant(?=\ ?:|$)|(?:advised|supervised|maintained|designed|created|photo|taken)\ by
           |(?:work|working|worked|studied|along)\ (?:with|under)|(?:student|memory|supervision|direction)\ of)\b
      | (?<![生士])导师(?=\ ?[:：为是]|$)|师从|秘书(?!长)
      | 助理(?=\ ?[:：]|$)|联系人|发布[者人]|作者[:：]|编辑[:：]|[上下]一[篇条页位]""",
    re.IGNORECASE | re.VERBOSE,
)


def own_parts(lines: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Each line up to where it turns to someone else. After a bare `Secretary:`, the next line is theirs."""
    parts = []
    is_theirs = False
    for line, label in zip(lines, labels, strict=True):
        turn = label != "publications" and SOMEONE_ELSE.search(line)
        parts.append("" if is_theirs else line[: turn.start()] if turn else line)
        is_theirs = bool(turn and turn.start() < 15 and not line[turn.end() :].strip(" :："))
    return parts


def is_doctorate(degree: str) -> bool:
    found = DEGREE.match(degree + " degree")
    return bool(found and (found["doctorate"] or found["chinese_doctorate"]))
