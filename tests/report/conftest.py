"""A synthetic field with peers, strangers, dead sites and a service, crawled once for each way of judging."""

import pytest

from support.field_web import PEERS, SEEDS, STRANGERS, field_web
from support.web import crawl, serve

DEAD = ["reefgone.org", "reeflost.org"]
ARGUMENTS = {
    "learned": {"admit": None},
    "limited": {"admit": None, "hops": 2, "max_looks": 9, "max_sites": 3, "min_probability": 0.4},
    "strength": {"min_links": 1, "hops": 2, "max_sites": 12},
    "seeds only": {"admit": None, "hops": 0},
}


@pytest.fixture(scope="session")
def web():
    pages = field_web(
        {
            SEEDS[0]: [*PEERS[:4], *STRANGERS[:6], *DEAD, "twitter.com/reefs", SEEDS[1]],
            SEEDS[1]: [*PEERS[4:7], *STRANGERS[6:], "www.google.com"],
            SEEDS[2]: [PEERS[7], "a.test"],
            PEERS[0]: PEERS[1:3],
            PEERS[4]: [PEERS[5], PEERS[8]],
            PEERS[8]: [PEERS[9]],
        }
    )
    with serve(pages) as server:
        yield server.url


@pytest.fixture(scope="session")
def studies(web, tmp_path_factory):
    folder, seeds = tmp_path_factory.mktemp("report"), ",".join(f"http://{seed}/" for seed in SEEDS)
    for name, arguments in ARGUMENTS.items():
        crawl("forward", folder / f"{name}.sqlite", web, seeds=seeds, **arguments)
    return {name: folder / f"{name}.sqlite" for name in ARGUMENTS}
