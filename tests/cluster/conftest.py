import subprocess
import time
from itertools import count

import pytest

from support.programs import command, environment
from support.web import crawl_arguments
from topiccrawl.storage import open_stored


class Workers:
    """Real worker processes. One that is silent for three seconds counts as dead."""

    def __init__(self, folder):
        self._logs = (folder / f"worker-{number}.log" for number in count())
        self.started = []
        self.variables = {}

    def start(self, how_many, spider, study, proxy, redis_url, settings=None, **arguments):
        line = command(
            *crawl_arguments(spider, study, {"WORKER_TIMEOUT": 3, **(settings or {})}, **arguments)
        )
        for _ in range(how_many):
            with (path := next(self._logs)).open("w") as log:
                process = subprocess.Popen(
                    line, env=environment(proxy, REDIS_URL=redis_url, **self.variables), stderr=log
                )
            process.log = path
            self.started.append(process)
        return self.started[-how_many:]

    def finish(self, processes=None, status=0):
        """Wait for the workers to end by themselves, and give their messages."""
        messages = []
        for process in processes or self.started:
            process.wait(300)
            messages.append(process.log.read_text())
            assert process.returncode == status and "Traceback" not in messages[-1], messages[-1]
        return messages

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            running = any(process.poll() is None for process in self.started)
            assert running and time.monotonic() < deadline, [
                process.log.read_text() for process in self.started
            ]
            time.sleep(0.02)

    def wait_until_joined(self):
        self.wait_until(
            lambda: all("Sharing this crawl" in process.log.read_text() for process in self.started)
        )


@pytest.fixture
def workers(tmp_path):
    crew = Workers(tmp_path)
    yield crew
    for process in crew.started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def results():
    """All that a crawl must repeat, however many workers it had."""

    def of(location):
        with open_stored(location) as study:
            assert not study.is_unfinished()
            visits = [(visit.key, visit.skip, visit.title) for visit in study.visits()]
            return list(study.sites()), list(study.links()), visits

    return of
