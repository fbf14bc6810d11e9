"""A tiny, randomly initialised Hugging Face encoder, so that neural tests download nothing."""

import string

import pytest


def tiny_encoder(folder, texts=()):
    """Save an encoder that knows ASCII and the characters of `texts`. Skips without the neural extra."""
    torch = pytest.importorskip("torch", reason="needs the neural extra")
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")
    characters = sorted(set(string.ascii_lowercase + string.digits + "".join(texts).lower()) - set(" \n"))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(tokens), "utf-8")
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)
