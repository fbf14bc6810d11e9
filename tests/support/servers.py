"""Real Redis and MongoDB servers on loopback, and the fixtures `redis_url` and `mongodb_uri`."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest

from support.programs import SHARED, require


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """A private server. `stop` and `start` keep its port, and whatever it keeps on disk."""

    def __init__(self, line, port, url, folder):
        self.line, self.port, self.url, self.folder = [*map(str, line)], port, url, Path(folder)

    def start(self):
        with (self.folder / "server.log").open("ab") as log:
            self.process = subprocess.Popen(self.line, cwd=self.folder, stdout=log, stderr=log)
        while self.process.poll() is None:
            try:
                return socket.create_connection(("127.0.0.1", self.port)).close()
            except ConnectionError:
                time.sleep(0.05)
        raise RuntimeError((self.folder / "server.log").read_text()[-2000:])

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def redis_server(folder, *options):
    """Keeps nothing on disk, so it restarts empty."""
    require(shutil.which("redis-server"), "needs redis-server")
    port = free_port()
    line = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", *options]
    return Server(line, port, f"redis://127.0.0.1:{port}", folder)


def mongodb_server(folder):
    program = os.environ.get("MONGOD") or shutil.which("mongod") or shutil.which(SHARED / "bin" / "mongod")
    require(program, "needs mongod: put it on the PATH, or set MONGOD or TEST_MONGODB_URL")
    port = free_port()
    line = [program, "--dbpath", folder, "--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket"]
    line += ["--wiredTigerCacheSizeGB", "0.25", "--setParameter", "diagnosticDataCollectionEnabled=false"]
    return Server(line, port, f"mongodb://127.0.0.1:{port}", folder)


@contextmanager
def fresh_database(server_url):
    """The URI of a database that does not exist yet, and is dropped afterwards."""
    from pymongo import MongoClient

    name = f"test_{uuid4().hex[:12]}"
    yield f"{server_url.rstrip('/')}/{name}"
    with MongoClient(server_url) as client:
        client.drop_database(name)


@pytest.fixture(scope="session")
def mongodb_url(tmp_path_factory):
    """The running server that TEST_MONGODB_URL names, or else one for this session."""
    if url := os.environ.get("TEST_MONGODB_URL"):
        yield url
    else:
        with mongodb_server(tmp_path_factory.mktemp("mongodb")) as server:
            yield server.url


@pytest.fixture
def mongodb_uri(mongodb_url):
    with fresh_database(mongodb_url) as uri:
        yield uri


@pytest.fixture
def redis_url(tmp_path_factory):
    """An empty server of this test's own."""
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield server.url
