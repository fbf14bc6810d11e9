"""The words by which homepages state a post, mention other people, and head their sections."""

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


_SECTIONS = r"""publications?|papers?|pubs|articles|books|chapters|reports|patents|talks|software|bibliography
    |preprints|education|degrees|qualifications|background|experience|employment|positions|appointments|career
    |cv|vitae?|r[eé]sum[eé]|bio|biography|about|contact|research|interests?|expertise|keywords|topics|areas?|fields
    |projects?|grants|funding|awards?|honou?rs|prizes|distinctions|fellowships|teaching|courses?|classes|service
    |activities|memberships|committees|editorships|affiliations|students|advisees|alumni|postdocs|supervision
    |team|members|group"""
_QUALIFIERS = r"""select|selected|recent|some|my|me|our|the|of|and|in|a|s|current|former|past|previous|other|more
    |all|full|complete|list|representative|social|main|major|brief|short|professional|academic|educational|work
    |history|journal|conference|technical|refereed|invited|book|graduate|undergraduate|doctoral|ph|d|phd|master
    |taught|held|curriculum|information|summary|overview|statement|focus|program|editorial|boards|university
    |funded|ongoing|working|available|online|sketch|biographical"""
_SECTION_WORD = re.compile(_SECTIONS, re.VERBOSE)
_HEADING_WORD = re.compile(f"{_SECTIONS}|{_QUALIFIERS}", re.VERBOSE)
_CHINESE_HEADING = re.compile(
    r"""(?:[与和及或的暨]|主要|代表性?|近期|近[三五]?年|部分|个人|学术|科研|科学|研究|教育|学习|工作|社会|所获|曾获
         |发表|出版|授权|发明|承担|主持|参与|主讲|讲授|开设|在研|在读|已?毕业|指导|本科生?|研究生|[博硕]士生?|期刊
         |会议|情况|信息|方式|经历|背景|简历|履历|简介|学历|方向|领域|兴趣|内容|论文|论著|文章|著作|专著|教材|专利
         |成果|软件|著作权|项目|课题组?|获奖|奖励|奖项|荣誉|称号|教学|课程|授课|兼职|任职|服务|活动|学生|招生|培养
         |团队|成员|联系|代表作)+""",
    re.VERBOSE,
)
_CHINESE_SECTION_ENDING = re.compile(
    r"^\W?[一二三四五六七八九十]\W|(?:经历|情况|信息|成果|专利|论文|方向|兼职|课程)\W?$"
)
_LONGEST_HEADING = 60


def opens_section(text: str) -> bool:
    """A looser test than `is_heading`, for the line at which a label starts."""
    words = text.lower().split()
    is_short = len(words) <= 5 and len(text.encode()) <= 45 and not re.search(r".{3}\d", text)
    names_section = any(map(_SECTION_WORD.fullmatch, re.findall("[a-z]+", text.lower())))
    return is_short and bool(names_section or _CHINESE_SECTION_ENDING.search(text))


def is_heading(text: str) -> bool:
    """Whether `text` does no more than name a section, as `Selected Papers` or `三、科研项目` do."""
    if len(text) > _LONGEST_HEADING:
        return False
    words = re.findall(r"[^\W\d_]+", re.sub(r"^\W*[一二三四五六七八九十]+\W", "", text.lower()))
    chinese = "".join(word for word in words if not word.isascii() and not _HEADING_WORD.fullmatch(word))
    if chinese:
        return len(chinese) <= 14 and bool(_CHINESE_HEADING.fullmatch(chinese))
    return all(map(_HEADING_WORD.fullmatch, words)) and any(map(_SECTION_WORD.fullmatch, words))
