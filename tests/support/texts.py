"""Synthetic labelled texts in English and Chinese."""

import csv
import random

TOPICS = {
    "sport": "goal match coach league striker referee stadium 足球 比赛 教练 球员 冠军",
    "energy": "grid voltage turbine solar outage substation battery 电网 电压 发电 停电 风力",
    "food": "noodle recipe spicy kitchen dumpling flavour chef 面条 饺子 厨师 味道 餐厅",
}
FILLER = "today people report city week new public long the of and 今天 城市 报道 我们 的"


def examples(per_class=20, seed=0, length=8):
    """(label, text) pairs. Half of a text's words are its topic's."""
    rng = random.Random(seed)
    return [
        (label, " ".join(rng.choice((words if place % 2 else FILLER).split()) for place in range(length)))
        for _ in range(per_class)
        for label, words in TOPICS.items()
    ]


def write_table(path, rows, header=("label", "text"), encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def pdf(*lines):
    """A PDF file without a title."""
    text = "".join(f"({line}) Tj T* " for line in lines)
    body = f"""%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
        3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
        /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
        4 0 obj<<>>stream\nBT /F 12 Tf 14 TL 50 700 Td {text} ET\nendstream endobj
        5 0 obj<</CreationDate(D:20240503)/ModDate(D:20240601)>>endobj trailer<</Root 1 0 R/Info 5 0 R>>"""
    return body.encode()
