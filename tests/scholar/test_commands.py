import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.programs import topiccrawl
from topiccrawl.errors import UserError
from topiccrawl.scholar.inputs import page_files, read_page
from topiccrawl.scholar.labelling.labelled import read_labelled
from topiccrawl.scholar.lines import LabelledPage

PAGES = Path(__file__).parent / "pages"
PAGE = LabelledPage(["闻岚", "Awards"], ["basic", "awards"])


def test_extract_prints_an_object_a_file_and_goes_on_past_a_bad_one(tmp_path):
    (tmp_path / "ann.txt").write_text("Ann Reed\r\n\r\nProfessor \x9b2J\r\n", encoding="utf-16")
    done = topiccrawl(
        "scholar", "extract", tmp_path / "missing.html", PAGES, tmp_path / "ann.txt", check=False
    )
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [result["profile"]["name"] for result in results] == ["闻岚", "Nadia Okonkwo-Reyes", "Ann Reed"]
    assert results[2]["lines"][0] == {"text": "Ann Reed", "label": "basic"}
    assert "\x9b" not in done.stdout
    assert done.returncode == 1
    assert "missing.html" in done.stderr


def test_the_default_model_loads_no_heavy_library():
    code = (
        "import sys; from topiccrawl.cli.scholar import extract; extract(sys.argv[1:]);"
        "assert not {'torch', 'sklearn', 'scipy', 'jieba', 'scrapy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, PAGES], capture_output=True).returncode == 0


def test_train_reports_both_widths_and_its_model_is_used(tmp_path):
    # Against the shipped model's habit, these pages call a hobby an interest.
    pages = [
        {"lines": [f"Ann Reed {n}", "Hobbies", "chess"], "labels": ["basic", *["interests"] * 2]}
        for n in range(5)
    ]
    labelled, model = tmp_path / "pages.jsonl", tmp_path / "own.model"
    labelled.write_text("\n".join(map(json.dumps, pages)))
    report = topiccrawl("scholar", "train", labelled, "--model", model, "--synthetic", 0).stdout.splitlines()
    assert report[0].split() == ["label", "lines", "width", "1", "width", "7"]
    assert report[2].split() == ["interests", "2", "1.000", "1.000"]
    assert "macro-F1 15 1.000" in " ".join(
        topiccrawl("scholar", "evaluate", labelled, "-m", model).stdout.split()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "--model", "m", "--width", "4"], "odd number from 1 to 31, not '4'"),
        (["train", "--model", "m", "--synthetic", "0"], "nothing to train on"),
        (["train", "--model", "m", "--frozen"], "add --neural"),
        (["evaluate", "pages.jsonl", "--model", "m", "--folds", "3"], "give only one"),
        (["extract", "https://u.example/~ann"], "crawl scholar"),
    ],
)
def test_refusals(tmp_path, arguments, message):
    done = topiccrawl("scholar", *arguments, cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert message in done.stderr


@pytest.mark.parametrize(
    ("name", "data"),
    [
        (
            "a.jsonl",
            '{"lines": ["闻岚", "", "Awards"], "labels": ["basic", "", " Awards"]}\n\n'.encode("utf-8-sig"),
        ),
        ("a.json", json.dumps([PAGE._asdict()], indent=2).encode()),
        ("a.jsonl.gz", gzip.compress(json.dumps(PAGE._asdict()).encode())),
        (
            "extracted",
            json.dumps({"lines": [{"text": t, "label": n} for t, n in zip(*PAGE, strict=True)]}).encode(),
        ),
        ("a.csv", "My pages\nURL;Label;Text\nu;basic;闻岚\n;AWARDS;Awards\n".encode("utf-16")),
        ("typed.csv", "page,text,label\nWen,闻岚,basic.\nwen,Awards,awards\n".encode()),
    ],
)
def test_labelled_pages_as_users_save_them(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert read_labelled([tmp_path / name]) == [PAGE]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"lines": ["a"], "labels": ["hobby"]}', "page 1: 'hobby' is not one of the labels"),
        ('{"lines": ["a", "b"], "labels": ["basic"]}', "2 lines and 1 labels"),
        ('{"lines": [3], "labels": ["basic"]}', "must be text"),
        ('{"text": "a"}', 'must have "lines"'),
        ('{"lines": []}\n{"lines": [', "line 2: not JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("", "no labelled lines"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_labelled_pages(tmp_path, text, message):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(UserError, match=message):
        read_labelled([tmp_path / "a.jsonl"])


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_html_in_other_encodings(tmp_path, encoding):
    html = (PAGES / "chinese.html").read_text("utf-8").replace('<meta charset="utf-8">', "")
    (tmp_path / "saved").write_bytes(html.encode(encoding))
    assert read_page(tmp_path / "saved")[0] == read_page(PAGES / "chinese.html")[0]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"%PDF-1.4", "cannot be read"), (b"a\n" * 20_001, "20,000 lines")],
    ids=["pdf", "long"],
)
def test_pages_that_are_refused(tmp_path, data, message):
    (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(UserError, match=message):
        read_page(tmp_path / "a.txt")


def test_markdown_with_a_tag_keeps_its_lines_and_a_whole_document_is_html(tmp_path):
    (tmp_path / "a.md").write_text("Ann Reed\nOffice 12<br>\nAwards\n")
    (tmp_path / "a.txt").write_text("<html><h1>Ann\nReed</h1>")
    assert read_page(tmp_path / "a.md")[0] == ["Ann Reed", "Office 12<br>", "Awards"]
    assert read_page(tmp_path / "a.txt")[0] == ["Ann Reed"]


def test_hidden_copies_in_a_folder_are_not_read(tmp_path):
    for name in ["staff/ann.html", ".ipynb_checkpoints/ann.html", "~$ann.html", "ann.jpg"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert page_files(tmp_path) == [tmp_path / "staff/ann.html"]


def test_a_labelled_table_can_come_through_a_pipe():
    command = [sys.executable, "-m", "topiccrawl", "scholar", "evaluate", "/dev/stdin"]
    done = subprocess.run(command, input=b"page,text,label\nann,Ann Reed,basic\n", capture_output=True)
    assert b"Tested on 1 page" in done.stderr
