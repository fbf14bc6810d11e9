"""Real Redis and MongoDB servers on loopback, and the fixtures `redis_url` and `mongodb_uri`."""

import os
import shutil
from uuid import uuid4

import pytest

from support.programs import SHARED, require
from topiccrawl.cluster import local_servers


def redis_server(folder, *options):
    """A private server to use in `with`. It has a `url`, `stop()` and `start()`, and restarts empty."""
    require(shutil.which("redis-server"), "needs redis-server")
    return local_servers.redis_server(folder, *options)


def mongodb_server(folder):
    program = local_servers.mongod_program() or shutil.which(SHARED / "bin" / "mongod")
    require(program, "needs mongod: put it on the PATH, or set MONGOD")
    return local_servers.mongodb_server(folder, program)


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
    """A database that does not exist yet, and is dropped afterwards."""
    from pymongo import MongoClient

    name = f"test_{uuid4().hex[:12]}"
    yield f"{mongodb_url.rstrip('/')}/{name}"
    with MongoClient(mongodb_url) as client:
        client.drop_database(name)


@pytest.fixture
def redis_url(tmp_path_factory):
    """An empty server of this test's own."""
    with redis_server(tmp_path_factory.mktemp("redis")) as server:
        yield server.url
