import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.programs import environment
from topiccrawl.text.word_lists import read_tokenizer
from topiccrawl.text.words import Tokenizer, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Power-grid's 2020 outage, in B2B", "power grid outage b2b"),
        ("the grid’s “outage”—explained", "grid outage explained"),
        ("ＰＯＷＥＲ ﬁeld Acme™ co\u00adoperate", "power field acme cooperate"),
        ("Café cafe\u0301", "café café"),
        ("Привет, МИР", "привет мир"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("我们研究国家电网和5G网络。", "研究 国家电网 5g 网络"),
        ("データ", "デー ータ"),
        ("bad \ud800 half", "bad half"),
        ("", ""),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@given(st.text(max_size=30), st.text(max_size=30))
def test_texts_split_alike_alone_and_joined(first, second):
    assert words(f"{first} {second}") == words(first) + words(second)


def test_tokens_keep_stop_words_and_numbers():
    assert Tokenizer().tokens("Not a 10") == ["not", "a", "10"]


def test_users_lists_change_only_their_own_tokenizer(tmp_path):
    (tmp_path / "terms").write_text("# terms\r\n特高压换流站 5 n\r\n\r\n脑机接口\r\n", "gb18030")
    (tmp_path / "stop").write_text("Report, 建设\n", "utf-8-sig")
    text = "report: 特高压换流站建设与脑机接口"
    assert read_tokenizer(tmp_path / "terms", tmp_path / "stop").words(text) == ["特高压换流站", "脑机接口"]
    assert {"report", "建设", "接口"} <= set(words(text))


def test_jieba_loads_only_for_chinese_and_leaves_no_trace(tmp_path):
    script = """
import sys
from topiccrawl.text.words import words
words("a naïve text")
assert "jieba" not in sys.modules
assert words("国家电网") == ["国家电网"]
"""
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment(TMPDIR=str(tmp_path)), capture_output=True, check=True
    )
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == (b"", b"", [])
