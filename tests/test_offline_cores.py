"""Maps, exports and classes are the same whichever process works them out."""

import io
from functools import partial

import networkx as nx
import pytest

from support.programs import wait_until
from support.topical_web import made_up_texts
from topiccrawl import cores
from topiccrawl.analysis import MapOptions, make_map, write_map
from topiccrawl.analysis.graphs import matrix
from topiccrawl.classify import predictions
from topiccrawl.classify.training import train
from topiccrawl.cores import Cores
from topiccrawl.reports import page_table
from topiccrawl.reports.exports import EXPORTS, Selection, write_table
from topiccrawl.storage import Page, open_stored


@pytest.fixture
def delivered(monkeypatch):
    """The results that other processes have given. With two cores, even small work waits for them."""
    results = []
    enter, deliver = Cores.__enter__, cores.Job.results.func

    def ready(self):
        self.start()
        wait_until(lambda: self.is_ready or cores.usable_cores() == 1)
        return enter(self)

    def noted(job):
        results.extend(found := deliver(job))
        return found

    monkeypatch.setattr(Cores, "__enter__", ready)
    monkeypatch.setattr(cores.Job, "results", property(noted))
    monkeypatch.setenv("TOPICCRAWL_CORES", "1")
    return results


def test_a_map_is_the_same_with_a_spare_core(tmp_path, monkeypatch, delivered):
    graph = nx.planted_partition_graph(4, 40, 0.3, 0.02, seed=1)
    write_map(make_map(graph, MapOptions(runs=3)), tmp_path / "one")
    share = Cores.share

    def spare_core_first(self, calls, *report):
        done = tmp_path / f"done-{len(delivered)}"
        return share(self, [partial(wait_until, done.exists), done.touch, *calls])[2:]

    monkeypatch.setattr(Cores, "share", spare_core_first)
    monkeypatch.setattr(matrix, "MANY_LINKS", 0)
    monkeypatch.setenv("TOPICCRAWL_CORES", "2")
    write_map(make_map(graph, MapOptions(runs=3)), tmp_path / "two")
    assert len(delivered) == 13
    for path in (tmp_path / "one").iterdir():
        assert path.read_bytes() == (tmp_path / "two" / path.name).read_bytes(), path.name


def test_classes_and_the_page_table_are_the_same_in_any_portions(tmp_path, monkeypatch, delivered):
    labels, texts = zip(*made_up_texts(["volcano", "railway"], 60), strict=True)
    train(texts, labels).save(tmp_path / "model")
    pages = [
        Page(f"{site}/{n}", f"http://{site}/{n}", site, 200, text=f"The menu of {site}\n{text}")
        for site, own in (("a.test", texts[:70]), ("b.test", texts[65:]))
        for n, text in enumerate(own)
    ]

    def table(name):
        with open_stored(tmp_path / name, create=True) as study:
            study.put_pages(pages)
            list(predictions.classify_study(predictions.StoredClassifier.at(tmp_path / "model"), study))
            write_table(text := io.StringIO(), EXPORTS["pages"](study, Selection(text=True)))
        return text.getvalue()

    whole = table("one.sqlite")
    assert "The menu" not in whole
    assert whole.count("http://") == len(pages) + 5  # Five pages name the one that they copy.
    monkeypatch.setattr(page_table, "_PAGES_A_PORTION", 30)
    monkeypatch.setattr(predictions, "BATCH", 30)
    monkeypatch.setenv("TOPICCRAWL_CORES", "2")
    assert table("two.sqlite") == whole
    assert len(delivered) == 15
