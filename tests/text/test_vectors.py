import gzip

import numpy as np
import pytest

pytest.importorskip("gensim")

from support.texts import examples
from topiccrawl.errors import UserError
from topiccrawl.text.vectors import load_vectors, train_vectors

ROWS = "Goal 1 0 0\ngoal 0 0 1\n电网 0 2 0\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("word2vec.txt", f"3 3\n{ROWS}".encode()),
        ("glove.txt", ROWS.encode()),
        ("fasttext.vec.gz", gzip.compress(f"3 3\r\n{ROWS}".encode())),
        ("windows.txt", f"3 3\n{ROWS}".replace("\n", "\r\n").encode("utf-8-sig")),
        (
            "word2vec.bin",
            b"2 3\nGoal %b%b"
            % (np.float32([1, 0, 0]).tobytes(), "电网 ".encode() + np.float32([0, 2, 0]).tobytes()),
        ),
    ],
)
def test_formats(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = load_vectors(tmp_path / name)
    assert vectors.index_to_key == ["goal", "电网"]
    assert vectors.similarity("goal", "电网") == pytest.approx(0)


@pytest.mark.parametrize(
    "content", [b"", b"some notes of mine\nand more", b"5 3\na 1 2 3\n", b"a 1 2\nb 1 2 3\n"]
)
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(UserError, match="does not hold word vectors"):
        load_vectors(tmp_path / "file")


def test_missing_file_is_refused(tmp_path):
    with pytest.raises(UserError, match="No such file"):
        load_vectors(tmp_path / "missing.vec")


def test_gensims_own_pickles_are_refused(tmp_path):
    train_vectors([["a", "b"]] * 3).save(str(tmp_path / "vectors.kv"))
    with pytest.raises(UserError, match="pickle"):
        load_vectors(tmp_path / "vectors.kv")


def test_trained_vectors_repeat_and_bring_a_topics_words_together():
    texts = [text.split() for _, text in examples(600, length=12)]
    vectors = train_vectors(texts, epochs=10)
    assert vectors.similarity("goal", "coach") > vectors.similarity("goal", "noodle") + 0.3
    assert np.array_equal(vectors.vectors, train_vectors(texts, epochs=10).vectors)
    assert len(train_vectors([])) == 0
