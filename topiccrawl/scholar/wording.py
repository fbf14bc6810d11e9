"""The words by which homepages state a post and mention other people."""

import re

POST = re.compile(
    r"""\b(?:(?:acting|adjunct|affiliate|assistant|associate|asst\.|assoc\.|chair|clinical|distinguished|emerit(?:us|a)
           |full|principal|research|senior|teaching|university|visiting)\ )*
        (?:professor(?:\ emerit(?:us|a))?|lecturer|reader(?=\ in\b|$)|instructor(?![\w:])|researcher
          |(?:research|staff|senior|principal)\ (?:scientist|associate|fellow|engineer|programmer|staff)
          |(?:research|teaching)\ assistant|post-?doc(?:toral\ (?:research\ )?\w+)?
          |(?:ph\.?\ ?d\.?|doctoral|grad(?:uate)?|master'?s|m\.?sc?\.?|m\.?eng\.?)\ (?:student|candidate))\b
      | (?:特聘|长聘|准聘|讲席|客座|兼职|助理|教授级|正)?
        (?:副?教授|副?研究员|讲师|助教|博士后|(?:高级)?(?:工程师|实验师)|副?主任医师)""",
    re.IGNORECASE | re.VERBOSE,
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


def own_parts(lines: list[str]) -> list[str]:
    """Each line up to where it turns to someone else. After a bare `Secretary:`, the next line is theirs."""
    parts = []
    is_theirs = False
    for line in lines:
        turn = SOMEONE_ELSE.search(line)
        parts.append("" if is_theirs else line[: turn.start()] if turn else line)
        is_theirs = bool(turn and turn.start() < 15 and not line[turn.end() :].strip(" :："))
    return parts
