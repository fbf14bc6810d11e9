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
