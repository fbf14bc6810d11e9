"""The words by which homepages head their sections."""

import re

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
