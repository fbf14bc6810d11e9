import pytest

pytest.importorskip("gensim")

from topiccrawl.text import vectors


def test_training_is_silent_when_a_dot_product_is_minus_one(monkeypatch, capfd):
    class Opposed(vectors.Word2Vec):
        def build_vocab(self, texts):
            super().build_vocab(texts)
            self.wv.vectors[:] = 0
            self.wv.vectors[:, 0], self.syn1neg[:, 0] = 1, -1

    monkeypatch.setattr(vectors, "Word2Vec", Opposed)
    assert len(vectors.train_vectors([[f"word{number}" for number in range(2000)]] * 2)) == 2000
    assert capfd.readouterr().err == ""
