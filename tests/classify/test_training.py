import random
from pathlib import Path

import numpy as np
import pytest

from support.texts import examples
from topiccrawl.classify.classifier import Classifier
from topiccrawl.classify.inputs import labelled_texts, read_texts
from topiccrawl.classify.options import CommunityOptions, Features, TrainingOptions
from topiccrawl.classify.training import train
from topiccrawl.errors import UserError
from topiccrawl.models.scores import evaluate
from topiccrawl.text.words import Tokenizer

LABELS, TEXTS = zip(*examples(), strict=True)
NEW_LABELS, NEW_TEXTS = zip(*examples(seed=1), strict=True)


@pytest.mark.parametrize("features", Features)
def test_a_saved_model_classifies_new_texts(features, tmp_path):
    trained = train(TEXTS, LABELS, TrainingOptions(features))
    trained.save(tmp_path / "model")
    loaded = Classifier.load(tmp_path / "model")
    assert loaded.predict(NEW_TEXTS) == list(NEW_LABELS)
    assert loaded.probabilities(NEW_TEXTS) == pytest.approx(trained.probabilities(NEW_TEXTS), abs=0.002)
    assert loaded.predict([]) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [("format-1-ngrams.model", (0.9761, 0.9895, 0.6178)), ("format-1-words.model", (0.985, 0.9617, 0.5134))],
)
def test_models_of_format_1_keep_their_meaning(name, expected):
    """Never write these files again: every release must open them. Both were trained on synthetic texts."""
    classifier = Classifier.load(Path(__file__).parent / "data" / name)
    labels, probabilities = zip(
        *classifier.classify(["The striker's GOAL today", "今天电网停电", "spicy 饺子 grid"]), strict=True
    )
    assert labels == ("sport", "energy", "food")
    assert probabilities == pytest.approx(expected, abs=0.001)


def test_the_users_dictionary_travels_with_the_model(tmp_path):
    options = TrainingOptions(tokenizer=Tokenizer({"脑机接口": None}, ["研究"]))
    train(["脑机接口研究", "软件接口研究"], ["brain", "software"], options).save(tmp_path / "model")
    classifier = Classifier.load(tmp_path / "model")
    assert "研究" not in classifier.features.words
    assert classifier.predict(["新的脑机接口"]) == ["brain"]


def test_order_and_repeats_do_not_matter():
    first, second = train(TEXTS, LABELS), train(TEXTS[::-1] * 2, LABELS[::-1] * 2)
    assert np.array_equal(first.weights, second.weights)


@pytest.mark.parametrize("features", ["ngrams", "chi2", "community"])
def test_random_labels_get_a_chance_score_and_unsure_probabilities(features):
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(2000)}" for _ in range(20)) for _ in range(500)]
    classifier = train(texts[:400], rng.choices("ab", k=400), TrainingOptions(features))
    assert classifier.held_out_f1 < 0.6
    assert classifier.probabilities(texts[400:]).max(axis=1).mean() < 0.6


@pytest.mark.parametrize("features", Features)
def test_very_few_texts_will_do(features):
    options = TrainingOptions(features)
    classifier = train(["goal match", "noodle chef"], ["sport", "food"], options)
    assert (classifier.predict(["a goal", "the chef"]), classifier.held_out_f1) == (["sport", "food"], None)
    assert train(["goal", "match", "chef"], ["sport", "sport", "food"], options).predict(["chef"]) == ["food"]


def test_page_model_finds_a_rare_class():
    pairs = [pair for pair in examples(200) if pair[0] != "energy"] + examples(8)
    score = train([text for _, text in pairs], [label for label, _ in pairs]).scorer("Energy")
    assert [score(text) > 0.5 for text in NEW_TEXTS].count(True) >= 17
    assert max(score(text) for label, text in examples(seed=1) if label != "energy") < 0.5
    assert score(" ") == 0


def test_page_model_adds_up_classes_and_refuses_unknown_ones():
    classifier = train(TEXTS, LABELS)
    assert classifier.scorer(["food", "sport"])("goal") == pytest.approx(
        1 - classifier.scorer("energy")("goal")
    )
    with pytest.raises(UserError, match="It knows energy, food, sport"):
        classifier.scorer("music")


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        ([], [], None, "no labelled texts"),
        (["a", "b"], ["x", "x"], None, "only the class 'x'"),
        (["a", "b"], ["x", "X."], None, "only the class"),
        (["a", "b", "c"], ["x", "y", float("nan")], None, "index 2 has no text or no label"),
        (["a", None], "xy", None, "index 1 has no text or no label"),
        (["a"], "xy", None, "differ in number"),
        (["a"] * 501, range(501), None, "501 different labels"),
        (["the", "12"], "xy", TrainingOptions("all"), "no words"),
        (["goal", "goal"], "xy", TrainingOptions("chi2"), "No word goes with one class"),
        (TEXTS, LABELS, TrainingOptions("bert"), "no features named"),
        (TEXTS, LABELS, TrainingOptions("all", words=5), "--words needs --features chi2 or community"),
        (
            TEXTS,
            LABELS,
            TrainingOptions("chi2", community=CommunityOptions(published=True)),
            "--features community",
        ),
        (
            TEXTS,
            LABELS,
            TrainingOptions("ngrams", tokenizer=Tokenizer(stop_words=["x"])),
            "--stop-words need",
        ),
    ],
)
def test_refusals(texts, labels, options, message):
    with pytest.raises(UserError, match=message):
        train(texts, labels, options)


@pytest.mark.filterwarnings("error")
def test_many_classes_of_one_text_train_without_a_warning():
    texts = [f"topic{number}x" for number in range(30)]
    assert train(texts, texts).predict(texts) == texts


@pytest.mark.parametrize(
    ("name", "features", "floor"),
    [
        ("sogou", None, 0.92),
        ("bbc", None, 0.975),
        ("waimai", None, 0.88),
        ("toutiao", None, 0.49),
        ("bbc", "community", 0.96),
    ],
)
def test_quality_on_real_texts(shared, name, features, floor):
    classifier = train(
        *labelled_texts(read_texts(shared / f"text/{name}.train.csv.gz")), TrainingOptions(features)
    )
    texts, labels = labelled_texts(read_texts(shared / f"text/{name}.test.csv.gz"))
    predicted, probabilities = zip(*classifier.classify(texts), strict=True)
    evaluation = evaluate(labels, predicted)
    assert evaluation.macro_f1 >= floor
    assert np.mean(probabilities) == pytest.approx(evaluation.accuracy, abs=0.05)
