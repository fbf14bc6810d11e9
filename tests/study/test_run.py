"""`topiccrawl.run` in a script and in a real Jupyter kernel."""

import signal
import subprocess
import sys

import psutil
import pytest
from jupyter_client.manager import run_kernel

import topiccrawl
from support.programs import is_alive, wait_until
from support.reef_web import PEERS, SEEDS
from topiccrawl import UserError
from topiccrawl.errors import OutageError
from topiccrawl.storage import open_stored

QUICK = {"DOWNLOAD_DELAY": 0}
SLOW_CRAWL = (
    f"import topiccrawl; topiccrawl.run('expand', {SEEDS}, 's.sqlite', settings={{'DOWNLOAD_DELAY': 3}})"
)


def has_pages(path):
    try:
        return any(topiccrawl.open_study(path).pages())
    except UserError:
        return False


def test_python_values_reach_the_crawl(reef, tmp_path, monkeypatch, capsys):
    (tmp_path / "own_filter.py").write_text(
        "from topiccrawl.expansion.filter import CandidateFilter\n"
        "from topiccrawl.rules.candidate import Check\n"
        "class NoKelp(CandidateFilter):\n"
        "    def check(self, candidate, criteria):\n"
        "        return Check('no kelp', 'kelp' not in candidate.site, 'kelp')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    # One argument of a command line could not hold so many.
    seeds = SEEDS * 10_000
    settings = QUICK | {"CONTAKT": "me", "ITEM_PIPELINES": {"own_filter.NoKelp": 400}}
    study = topiccrawl.run(
        "forward",
        seeds,
        tmp_path / "s.sqlite",
        settings=settings,
        ignore=["/4", "/5"],
        documents=False,
        hops=None,
    )
    sites = study.table("sites").set_index("site")
    assert sites.status[PEERS[0]] == "included" and "kelp" in sites.reason["kelp.org"]
    assert not study.table("pages").url.str.endswith(("/4", "/5")).any()
    said = capsys.readouterr().err
    assert "Finished in" in said and "Next:" not in said and "Did you mean CONTACT?" in said


@pytest.mark.parametrize(
    ("given", "kind", "cause"),
    [
        ({"max_page": 5}, UserError, "^unknown argument max_page; did you mean max_pages"),
        ({"settings": {"ITEM_PIPELINES": {dict: 1}}}, UserError, "cannot take a class"),
        ({"seeds": "nowhere.org"}, UserError, "^no seed gave a page"),
        (
            {"seeds": "https://atoll.org", "settings": {"RETRY_TIMES": 0, "OUTAGE_WAIT": 0}},
            OutageError,
            "Nothing is lost",
        ),
    ],
)
def test_a_failure_is_raised_with_its_cause(reef, tmp_path, capsys, given, kind, cause):
    with pytest.raises(kind, match=cause):
        topiccrawl.run(
            "expand", **{"seeds": SEEDS, "study": tmp_path / "s.sqlite", "settings": QUICK, **given}
        )
    assert "Error" not in capsys.readouterr().err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_crawl_ends_cleanly_with_its_script(reef, tmp_path, number):
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_CRAWL], cwd=tmp_path, stderr=subprocess.DEVNULL
    ) as script:
        wait_until(lambda: has_pages(tmp_path / "s.sqlite"), script)
        [crawl] = psutil.Process(script.pid).children()
        script.send_signal(number)
    wait_until(lambda: not is_alive(crawl))
    assert script.returncode
    assert [file.name for file in tmp_path.iterdir()] == ["s.sqlite"]
    with open_stored(tmp_path / "s.sqlite") as study:
        assert study.runs()[-1]["outcome"] == "interrupted"


def test_a_kernel_shows_a_bar_is_interrupted_and_runs_again(reef, tmp_path):
    def cell(code, hook=lambda text: None):
        outputs = []

        def hear(message):
            outputs.append(message["content"])
            hook(message["content"].get("data", {}).get("text/plain", ""))

        return kernel.execute_interactive(code, output_hook=hear, timeout=120)["content"], outputs

    def interrupt_once(text):
        if "░" in text and " 0 pages" not in text and not interrupts:
            interrupts.append(kernel.parent.interrupt_kernel())

    interrupts = []
    with run_kernel(cwd=str(tmp_path)) as kernel:
        reply, outputs = cell(SLOW_CRAWL, interrupt_once)
        assert reply["traceback"] == ["Interrupted: The crawl was stopped. The same call goes on from there."]
        assert {output["name"] for output in outputs if "text" in output} == {"stdout"}
        assert has_pages(tmp_path / "s.sqlite")

        _, outputs = cell(f"study = topiccrawl.run('expand', study='s.sqlite', settings={QUICK})\nstudy")
        *_, summary = (output["data"]["text/plain"] for output in outputs if "data" in output)
        assert "members" in summary and "stopped" not in summary

        reply, _ = cell("study.table('site')")
        assert len(reply["traceback"]) == 1 and "there is no table site" in reply["traceback"][0]
