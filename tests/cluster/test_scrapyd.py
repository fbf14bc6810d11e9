"""The egg on a real scrapyd with the shipped configuration, outside the checkout."""

import configparser
import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
import requests
from nbclient import NotebookClient

from support.programs import ROOT, environment, topiccrawl
from topiccrawl.cluster.local_servers import scrapyd_server
from topiccrawl.demo.cluster import ask, deploy, logs_when_finished
from topiccrawl.demo.search import SEARCH_URL, serving_with_search
from topiccrawl.demo.web import demo_web
from topiccrawl.storage import open_stored

FOLDERS = ["topiccrawl", "spiders", "pipelines", "analysis"]
FILES = ["scrapy.cfg", "scrapyd.conf", "setup.py", "pyproject.toml", "requirements.txt", "README.md"]


@pytest.fixture
def checkout(tmp_path):
    """A copy of the project, whose version tells its egg from the installed package."""
    folder = tmp_path / "checkout"
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, folder)
    (folder / "topiccrawl" / "__init__.py").write_text('__version__ = "99.0"\n')
    return folder


def test_jobs_from_the_egg_fill_a_study_that_a_notebook_opens(checkout, redis_url, results, tmp_path):
    web, study = demo_web(), tmp_path / "study.sqlite"
    seeds = ",".join(web.seeds[:2])
    job = {"project": "topiccrawl", "spider": "expand", "seeds": seeds, "study": study, "provider": "searxng"}
    settings = [f"SEARXNG_URL={SEARCH_URL}", "DOWNLOAD_DELAY=0"]
    secrets = [f"REDIS_URL={redis_url.replace('//', '//default:hush-1@')}", "BRAVE_API_KEY=hush-2"]
    with serving_with_search(web.pages) as proxy:
        # On the path as an installed package is, where it comes before any egg.
        variables = environment(proxy, PYTHONPATH=str(ROOT))
        with scrapyd_server(tmp_path / "server", checkout, variables) as scrapyd:
            deploy(scrapyd, checkout)
            [egg] = scrapyd.folder.rglob("*.egg")
            data = {
                str(path.relative_to(checkout))
                for name in FOLDERS
                for path in (checkout / name).glob("**/data/**/*.*")
            }
            packed = set(zipfile.ZipFile(egg).namelist())
            assert data and all(name in packed or f"topiccrawl/{name}" in packed for name in data)
            shutil.rmtree(checkout)

            ask(scrapyd, "schedule", **job, setting=settings + secrets)
            with requests.Session() as session:
                session.trust_env = False
                session.post(f"{scrapyd.url}/schedule.json", params={**job, "setting": settings + secrets})
            logs = logs_when_finished(scrapyd, 2)
        alone = tmp_path / "alone.sqlite"
        options = [f"--set={setting}" for setting in settings]
        topiccrawl("expand", seeds, "--study", alone, "--provider", "searxng", *options, proxy=proxy)

    assert all("Sharing this crawl" in log and "Finished" in log for log in logs), logs
    assert "BRAVE_API_KEY=***" in scrapyd.log.read_text()
    assert "hush" not in "".join([scrapyd.log.read_text(), *logs])
    with open_stored(study) as opened:
        assert [run["version"] for run in opened.runs()] == ["99.0"] * 2
        assert {"forward", "back", "back-forward", "forward-back"} <= {site.step for site in opened.members()}
    assert results(study) == results(alone)

    notebook = nbformat.read(ROOT / "notebooks" / "explore_a_study.ipynb", as_version=4)
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}})
    client.execute(env=environment(TOPICCRAWL_STUDY=str(study)))
    assert web.seeds[0] in str([cell.get("outputs") for cell in notebook.cells])


def test_pending_jobs_are_listed_without_secrets(tmp_path):
    server = scrapyd_server(tmp_path, ROOT, environment())
    config = tmp_path / "scrapyd.conf"
    config.write_text(config.read_text().replace("poll_interval = 1", "poll_interval = 600"))
    (tmp_path / "scrapy.cfg").write_text("[settings]\nown = topiccrawl.settings\n")
    with server:
        settings = [
            "SERPER_API_KEY=hush",
            'REDIS_PARAMS={"password": "hush"}',
            "REDIS_URL=unix://r?password=hush",
        ]
        secrets = {"study": "mongodb://me:hush@127.0.0.1/x", "setting": settings}
        ask(server, "schedule", project="own", spider="forward", **secrets)
        [job] = ask(server, "listjobs")["pending"]
    assert job["settings"] == {
        "SERPER_API_KEY": "***",
        "REDIS_PARAMS": "***",
        "REDIS_URL": "unix://r?password=***",
    }
    assert job["args"] == {"study": "mongodb://me:***@127.0.0.1/x"}


def test_the_shipped_configuration_listens_on_loopback():
    config = configparser.ConfigParser()
    config.read(ROOT / "scrapyd.conf")
    assert config["scrapyd"]["bind_address"] == "127.0.0.1"


def test_the_cluster_demo_names_each_missing_program(tmp_path):
    line = [sys.executable, "-m", "topiccrawl.demo.cluster"]
    variables = os.environ | {"PATH": str(tmp_path), "MONGOD": ""}
    done = subprocess.run(line, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: missing: redis-server") and "mongod" in done.stderr
