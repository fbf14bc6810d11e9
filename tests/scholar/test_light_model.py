import json
from pathlib import Path

import numpy as np
import pytest

from topiccrawl.errors import UserError
from topiccrawl.models.file import load_model, save_model
from topiccrawl.scholar.labelling import network
from topiccrawl.scholar.labelling.evaluation import score, split_by_page
from topiccrawl.scholar.labelling.grammar import Grammar
from topiccrawl.scholar.labelling.labelled import read_labelled
from topiccrawl.scholar.labelling.light_training import train_light
from topiccrawl.scholar.labelling.model import open_model
from topiccrawl.scholar.labelling.synthetic import synthetic_pages
from topiccrawl.scholar.lines import LABELS, LabelledPage

FIXTURES = Path(__file__).parent / "fixtures"


def test_shipped_model_on_real_pages(shared):
    pages = read_labelled([shared / "text" / "scholars.jsonl"])
    never_read = [page for place, page in enumerate(pages) if place % 3]
    assert score(open_model(), never_read).macro_f1 >= 0.9


def test_shipped_model_still_fits_the_grammar():
    assert score(open_model(), synthetic_pages(100, seed=99)).macro_f1 >= 0.95


def test_synthetic_pages_repeat_and_are_fully_expanded():
    pages = synthetic_pages(200, seed=5)
    assert pages[:20] == synthetic_pages(20, seed=5)
    assert {label for page in pages for label in page.labels} == set(LABELS)
    assert not [line for page in pages for line in page.lines if set(line) & set("{}<>§¶")]


def test_grammar_notation():
    source = (
        "[top]\n{=who} {=who}_{each:word*2-2}{upper:word}\n[who]\n{1-999}\n[each]\n{#}{_}<,|,>\n[word]\n~a¦b"
    )
    first, second, rest = Grammar(source).expand("top").split()
    assert first == second
    assert rest == "1a|b,2a|b,A|B"


@pytest.mark.parametrize("width", [1, 7])
def test_gradients_agree_with_differences(width):
    random = np.random.default_rng(0)
    weights = {
        name: array.astype(float) for name, array in network.initial_weights(1, 3, width, random).items()
    }
    is_line = np.array([True] * 5 + [False] * 3 + [True] * 4)
    vectors = random.normal(size=(len(is_line), network.VECTOR))
    by_scores = random.normal(size=(len(is_line), 3))
    gradients, by_vectors = network.backward(
        weights, network.forward(weights, vectors, is_line), is_line, by_scores
    )
    for array, gradient in [(vectors, by_vectors), *((weights[name], gradients[name]) for name in gradients)]:
        step = random.normal(size=array.shape) * 1e-7
        before = network.forward(weights, vectors, is_line).scores
        array += step
        change = ((network.forward(weights, vectors, is_line).scores - before) * by_scores).sum()
        array -= step
        assert change == pytest.approx((gradient * step).sum(), rel=1e-3, abs=1e-12)


def pages_that_need_neighbours():
    """The same line takes its label from the heading above it."""
    return [
        LabelledPage([heading, "ice", "ice"], [label] * 3)
        for heading, label in [("Grants", "projects"), ("Prizes", "awards")]
    ]


def test_the_window_lets_a_heading_label_its_lines(tmp_path):
    pages = pages_that_need_neighbours()
    assert score(train_light(pages, width=1), pages).accuracy < 0.7
    train_light(pages, width=7).save(tmp_path / "m")
    assert score(open_model(tmp_path / "m"), pages).accuracy == 1


def test_split_keeps_pages_and_their_copies_on_one_side():
    pages = synthetic_pages(10) * 2
    splits = split_by_page(pages, 5)
    assert sorted(page for _, test in splits for page in test) == sorted(pages)
    assert not any(page in training for training, test in splits for page in test)
    with pytest.raises(UserError, match="11 different pages"):
        split_by_page(pages, 11)


def test_a_model_of_format_1_opens_and_labels_as_it_did():
    page = json.loads((FIXTURES / "format-1.json").read_text("utf-8"))
    assert open_model(FIXTURES / "format-1.model").label(page["lines"]) == page["labels"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model.settings.update(features=3), "newer release"),
        (lambda model: model.settings.update(family="later"), "newer release"),
        (lambda model: model.arrays.pop("window"), "damaged"),
        (lambda model: model.settings["vocabulary"].append("one more"), "damaged"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(tmp_path, change, message):
    stored = load_model(FIXTURES / "format-1.model", "scholar")
    change(stored)
    save_model(tmp_path / "m", "scholar", *stored)
    with pytest.raises(UserError, match=message):
        open_model(tmp_path / "m")
