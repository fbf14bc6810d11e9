import re
import sys

import pytest

from support.programs import ROOT, export, topiccrawl
from support.web import crawl, page, serve
from topiccrawl.errors import missing_extra

WORD_FILE = ROOT / "tests" / "pages" / "data" / "report.docx"


@pytest.fixture
def left_out(tmp_path):
    """Variables under which a command finds neither of the packages that some platforms are installed without."""
    for name in ("gensim", "office_oxide"):
        (tmp_path / f"{name}.py").write_text("raise ModuleNotFoundError(name=__name__)")
    return {"PYTHONPATH": str(tmp_path)}


def test_without_gensim_only_word_vectors_are_refused(left_out, tmp_path):
    with serve({"http://a.test/": page(text="Coral reefs")}) as web:
        given = {"study": tmp_path / "s.sqlite", "proxy": web.url, "seeds": "a.test", "env": left_out}
        refused = crawl("focused", **given, topic="coral", vectors="crawl", check=False)
        assert refused.returncode and "-m pip install gensim" in refused.stderr
        assert not web.log
        assert "Pages: 1 stored" in crawl("focused", **given, topic="coral", vectors="none").stderr


def test_a_word_file_is_read_by_the_first_run_that_has_its_reader(left_out, tmp_path):
    study, word = tmp_path / "s.sqlite", (200, WORD_FILE.read_bytes(), {"Content-Type": "application/msword"})
    with serve({"http://a.test/": page("/cv"), "http://a.test/cv": word}) as web:
        without = crawl("forward", study, web.url, seeds="a.test", env=left_out)
        assert "-m pip install office-oxide" in without.stderr
        assert "office-oxide" not in crawl("forward", study, web.url).stderr
    assert "word" in [row["type"] for row in export(study, "pages")]


def test_a_scholars_word_file_needs_its_reader(left_out):
    refused = topiccrawl("scholar", "extract", WORD_FILE, env=left_out, check=False)
    assert refused.returncode and "-m pip install office-oxide" in refused.stderr


def test_the_advice_names_the_extras_own_packages():
    advice = str(missing_extra("neural", "An encoder"))
    assert sys.executable in advice
    assert re.findall(r'"([a-z]+)>=', advice) == ["torch", "transformers"]


def test_nothing_advises_installing_the_product_by_its_name():
    folders = ("topiccrawl", "analysis", "spiders", "pipelines", "docs", "notebooks")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*")] + [ROOT / "README.md"]
    texts = {path: path.read_text("utf-8") for path in files if path.suffix in (".py", ".md", ".ipynb")}
    assert [path for path, text in texts.items() if re.search(r"install[ '\",]+topiccrawl", text)] == []
