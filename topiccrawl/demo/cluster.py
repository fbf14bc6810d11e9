"""`make cluster`: the demo on two workers, with Redis, MongoDB and scrapyd on loopback. Run it in a checkout."""

import asyncio
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp

from topiccrawl.cluster import local_servers
from topiccrawl.cluster.local_servers import Server
from topiccrawl.console import say
from topiccrawl.demo.search import SEARCH_URL, serving_with_search
from topiccrawl.demo.server import proxy_environment
from topiccrawl.demo.web import demo_web
from topiccrawl.errors import ERROR_PREFIX, UserError
from topiccrawl.processes import run_topiccrawl
from topiccrawl.storage import open_stored

WORKERS = 2
OUT = Path("demo", "cluster")


def main() -> None:
    if missing := local_servers.missing_programs():
        raise UserError(f"missing: {'; '.join(missing)}")
    web = demo_web()
    with ExitStack() as stack:
        say("Starting Redis, MongoDB and scrapyd on loopback.")
        data = Path(stack.enter_context(TemporaryDirectory()))
        redis = stack.enter_context(local_servers.redis_server(OUT / "redis"))
        mongodb = stack.enter_context(local_servers.mongodb_server(data))
        proxy = stack.enter_context(serving_with_search(web.pages))
        variables = proxy_environment(proxy) | {"REDIS_URL": redis.url}
        scrapyd = stack.enter_context(local_servers.scrapyd_server(OUT / "scrapyd", Path.cwd(), variables))
        say(f"Deploying to {scrapyd.url}.")
        deploy(scrapyd, Path.cwd())

        study = f"{mongodb.url}/demo"
        job = {"project": "topiccrawl", "spider": "expand", "seeds": ",".join(web.seeds), "study": study}
        settings = [f"SEARXNG_URL={SEARCH_URL}", "DOWNLOAD_DELAY=0"]
        for _ in range(WORKERS):
            ask(scrapyd, "schedule", **job, provider="searxng", setting=settings)
        say(f"Crawling into {study} on {WORKERS} workers.")
        for number, log in enumerate(logs_when_finished(scrapyd, WORKERS), 1):
            say(f"\nThe log of worker {number}:\n{log}")
        with open_stored(study) as opened:
            if [run["outcome"] for run in opened.runs()] != ["finished"] * WORKERS:
                raise UserError("a worker failed: see its log above")

        copy = OUT / "study.sqlite"
        for earlier in OUT.glob(f"{copy.name}*"):
            earlier.unlink()
        _topiccrawl("copy", study, str(copy))
    _topiccrawl("map", str(copy), "--out", str(OUT / "map"))
    say(f"\nThe servers are stopped. The demo's map: {(OUT / 'map' / 'map.html').resolve()}")


def deploy(scrapyd: Server, project: Path) -> None:
    """Run `scrapyd-deploy` in the checkout `project`, with a target for this server's port."""
    with TemporaryDirectory() as folder:
        Path(folder, "scrapy.cfg").write_text(f"[deploy:this]\nurl = {scrapyd.url}/\n")
        done = subprocess.run(
            [sys.executable, "-m", "scrapyd_client.deploy", "this"],
            cwd=project,
            env=proxy_environment() | {"XDG_CONFIG_HOME": folder},
            capture_output=True,
            text=True,
        )
    if '"status": "ok"' not in done.stdout:
        raise UserError(f"scrapyd-deploy failed:\n{done.stderr}{done.stdout}")


def ask(scrapyd: Server, service: str, **form: object) -> dict[str, Any]:
    """Call scrapyd's HTTP API: a POST with a form, and a GET without."""

    async def call() -> Any:
        url = f"{scrapyd.url}/{service}.json"
        async with aiohttp.request("POST" if form else "GET", url, data=form or None) as response:
            return await response.json()

    answer = asyncio.run(call())
    if answer["status"] != "ok":
        raise UserError(f"scrapyd refused {service}: {answer['message']}")
    return answer


def logs_when_finished(scrapyd: Server, jobs: int) -> list[str]:
    while len(finished := ask(scrapyd, "listjobs")["finished"]) < jobs:
        time.sleep(0.5)
    return [next(scrapyd.folder.rglob(f"{job['id']}.log")).read_text("utf-8") for job in finished]


def _topiccrawl(*arguments: str) -> None:
    if status := run_topiccrawl(arguments):
        sys.exit(status)


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(f"{ERROR_PREFIX}{error}")
    except KeyboardInterrupt:
        sys.exit(130)
