import csv
import io
from dataclasses import replace

import pytest

from support.programs import export, topiccrawl
from support.texts import examples, write_table
from support.web import crawl, page, serve
from topiccrawl.classify.training import train
from topiccrawl.storage import open_stored


def rows(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


@pytest.fixture
def model(tmp_path):
    labels, texts = zip(*examples(), strict=True)
    train(texts, labels).save(tmp_path / "model")
    return tmp_path / "model"


def test_train_with_seed_words_then_list_and_evaluate(tmp_path):
    table, model = write_table(tmp_path / "train.csv", examples()), tmp_path / "model"
    (tmp_path / "seeds.csv").write_text("sport,goal coach\n")
    done = topiccrawl("classify", "train", table, "--model", model, "--seed-words", tmp_path / "seeds.csv")
    assert "--features community" in done.stderr
    assert "dumpling" in next(line for line in done.stderr.splitlines() if line.startswith("  food"))
    assert {"label": "sport", "word": "足球"} in rows(topiccrawl("classify", "words", "--model", model))

    test = write_table(tmp_path / "test.csv", [("SPORT", "goal"), ("sport", "chef"), ("food", "noodle")])
    done = topiccrawl("classify", "evaluate", test, "--model", model)
    assert done.stdout.split()[1:] == ["food,0.5,1.0,0.6667,1", "sport,1.0,0.5,0.6667,2"]
    assert "On 3 labelled texts: macro-F1 0.667, accuracy 0.667." in done.stderr


def test_predict_tells_its_accuracy_and_loads_no_library_for_training(tmp_path, model):
    table = write_table(tmp_path / "test.csv", [("sport", "goal"), ("sport", "chef")])
    done = topiccrawl("classify", "predict", table, "--model", model, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "On 2 labelled texts: accuracy 0.500." in done.stderr
    assert " numpy" in done.stderr and "sklearn" not in done.stderr and "scipy" not in done.stderr


def test_predict_keeps_every_row_and_column_in_order(tmp_path, model):
    given = [("7", "电网停电"), ("3", ""), ("5", '=goal("coach")\nmatch'), ("1", "\x1b电网停电")]
    done = topiccrawl(
        "classify", "predict", write_table(tmp_path / "t.csv", given, ("id", "text")), "-m", model
    )
    assert [(row["id"], row["predicted"]) for row in rows(done)] == [
        ("7", "energy"),
        ("3", ""),
        ("5", "sport"),
        ("1", "energy"),
    ]
    assert rows(done)[2]["text"].startswith("'=")
    assert "\x1b" not in done.stdout
    (tmp_path / "again.csv").write_text(done.stdout, "utf-8")
    again = topiccrawl(
        "classify", "predict", tmp_path / "again.csv", "-m", model, env={"PYTHONIOENCODING": "ascii"}
    )
    assert again.stdout == done.stdout


def test_a_crawl_a_study_and_a_file_give_a_page_the_same_class(tmp_path, model):
    pages = {
        "http://a.org/": page("/power", title="Match report", text="The striker scored a goal"),
        "http://a.org/power": page(title="电网", text="今天停电"),
    }
    study = tmp_path / "study.sqlite"
    with serve(pages) as web:
        crawl("forward", study, web.url, {"CLASSIFY_MODEL": model}, seeds="http://a.org/")
    during, after = export(study, "pages"), rows(topiccrawl("classify", "predict", study, "-m", model))
    assert {row["url"]: row["predicted"] for row in during} == dict(
        zip(pages, ["sport", "energy"], strict=True)
    )
    assert after == [{column: row[column] for column in after[0]} for row in during]
    assert "Classified as energy" in topiccrawl("why", study, "http://a.org/power").stdout

    (tmp_path / "page.html").write_text(pages["http://a.org/"])
    assert rows(topiccrawl("classify", "predict", tmp_path / "page.html", "-m", model)) == [
        {"file": "page.html", "label": "", "predicted": "sport", "probability": during[0]["probability"]}
    ]


def test_predicting_a_study_stores_the_classes_and_changes_nothing_else(tmp_path, model):
    pages = {
        "http://a.org/": page("/power", title="Match report", text="The striker scored a goal"),
        "http://a.org/power": page(title="电网", text="今天停电"),
    }
    study = tmp_path / "study.sqlite"
    with serve(pages) as web:
        crawl("forward", study, web.url, seeds="http://a.org/")
    with open_stored(study) as opened:
        before = list(opened.pages(text=True, links=True))
    topiccrawl("classify", "predict", study, "-m", model)
    with open_stored(study) as opened:
        after = list(opened.pages(text=True, links=True))
    assert [stored.predicted for stored in after] == ["sport", "energy"]
    assert [replace(stored, predicted=None, probability=None) for stored in after] == before


def test_a_crawl_with_a_missing_model_does_not_start(tmp_path):
    with serve({"http://a.org/": page()}) as web:
        settings = {"CLASSIFY_MODEL": tmp_path / "none"}
        done = crawl("forward", tmp_path / "s.sqlite", web.url, settings, check=False, seeds="http://a.org/")
    assert (done.returncode, web.log) == (1, [])
    assert "no model file" in done.stderr


def test_the_table_is_not_overwritten_by_its_model(tmp_path):
    table = write_table(tmp_path / "train.csv", examples())
    done = topiccrawl("classify", "train", table, "--model", table, check=False)
    assert (done.returncode, done.stderr) == (
        1,
        f"Error: {table} exists and is not a model. Choose another name.\n",
    )
