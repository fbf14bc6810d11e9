"""Redis, MongoDB and scrapyd from installed programs, on free loopback ports."""

import importlib.util
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from topiccrawl.errors import UserError

_LOOPBACK = "127.0.0.1"
_STOP_SECONDS = 60


def mongod_program() -> str | None:
    return shutil.which(os.environ.get("MONGOD") or "mongod")


def missing_programs() -> list[str]:
    """Each program that is not installed, with a word on how to get it."""
    found = {
        "redis-server (apt install redis-server, or brew install redis)": shutil.which("redis-server"),
        "mongod (MongoDB Community Server; set MONGOD if it is not on the PATH)": mongod_program(),
        "scrapyd (pip install scrapyd)": importlib.util.find_spec("scrapyd"),
        "scrapyd-deploy (pip install scrapyd-client)": importlib.util.find_spec("scrapyd_client"),
    }
    return [name for name, program in found.items() if not program]


class Server:
    """A private server that runs in `folder`. `stop` and `start` keep its port, and whatever it keeps on disk."""

    def __init__(self, scheme: str, folder: Path) -> None:
        with socket.create_server((_LOOPBACK, 0)) as listener:
            self.port = listener.getsockname()[1]
        self.url = f"{scheme}://{_LOOPBACK}:{self.port}"
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.log = self.folder / "server.log"
        self.line: Sequence[object] = ()
        self.environment: Mapping[str, str] | None = None

    def start(self) -> None:
        with self.log.open("ab") as log:
            line = list(map(str, self.line))
            self.process = subprocess.Popen(
                line, cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        while self.process.poll() is None:
            try:
                return socket.create_connection((_LOOPBACK, self.port)).close()
            except ConnectionError:
                time.sleep(0.05)
        raise UserError(f"the server for {self.url} did not start: see {self.log}")

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def redis_server(folder: Path, *options: str) -> Server:
    """Keeps nothing on disk, so it restarts empty."""
    server = Server("redis", folder)
    server.line = ["redis-server", "--bind", _LOOPBACK, "--port", server.port, "--save", "", *options]
    return server


def mongodb_server(folder: Path, program: str | None = None) -> Server:
    server = Server("mongodb", folder)
    server.line = [
        Path(program or mongod_program() or "mongod").absolute(),
        *("--dbpath", server.folder, "--bind_ip", _LOOPBACK, "--port", server.port, "--nounixsocket"),
        *("--wiredTigerCacheSizeGB", 0.25, "--setParameter", "diagnosticDataCollectionEnabled=false"),
    ]
    return server


def scrapyd_server(folder: Path, project: Path, environment: Mapping[str, str]) -> Server:
    """With the configuration that `project`, a checkout, ships. Its jobs inherit `environment`."""
    server = Server("http", folder)
    shutil.copy(project / "scrapyd.conf", server.folder)
    # Without a file of its own here, Scrapy would use one from a folder above.
    (server.folder / "scrapy.cfg").touch()
    server.line = [sys.executable, "-m", "scrapyd", "--pidfile="]
    server.environment = {**environment, "SCRAPYD_HTTP_PORT": str(server.port)}
    return server
