"""Running the product's commands, and finding the outside programs that some tests need."""

import csv
import io
import os
import sys
import time
from pathlib import Path

import psutil
import pytest

from support.forks import run_python

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def require(present, reason):
    """Skip a test whose server or program is missing. CI installs them all, so there it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def environment(proxy=None, **variables):
    """This process's environment, less its proxies and study, plus `proxy` for both schemes, and no browser."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith("_proxy") and name not in ("TOPICCRAWL_STUDY", "REDIS_URL")
    }
    proxies = {"http_proxy": proxy, "https_proxy": proxy} if proxy else {}
    return kept | {"TOPICCRAWL_BROWSER": "none"} | proxies | variables


def command(*arguments):
    return [sys.executable, "-m", "topiccrawl", *map(str, arguments)]


def topiccrawl(*arguments, cwd=None, proxy=None, env=None, check=True, timeout=600):
    """Run the real command. No outcome may show a traceback; `check` also asks for success."""
    done = run_python(command(*arguments)[1:], cwd, environment(proxy, **(env or {})), timeout)
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done


def export(study, table, *options):
    """The rows of `topiccrawl export`, as dictionaries."""
    return list(csv.DictReader(io.StringIO(topiccrawl("export", study, table, *options).stdout)))


def wait_until(condition, process=None):
    """Wait for `condition()`, or for the end of `process`."""
    deadline = time.monotonic() + 120
    while not condition() and not (process and process.poll() is not None):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
