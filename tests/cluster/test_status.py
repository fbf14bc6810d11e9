"""`topiccrawl status`."""

from support.programs import topiccrawl
from topiccrawl.storage import Site, open_stored
from topiccrawl.storage.crawls import RunRecord


def test_a_crawl_that_has_just_begun_is_told_briefly_and_truly(tmp_path):
    seeds = "\n".join(f"seed-{number}.org" for number in range(500))
    with open_stored(tmp_path / "study.sqlite", create=True) as study:
        study.replace_web([Site("seed-0.org", "seed", "seed", crawl_state="pending")], [])
        RunRecord(study.documents("runs"), "forward", "sites", {"seeds": seeds, "hops": 1}, {}).start()
    status = topiccrawl("status", tmp_path / "study.sqlite").stdout
    [run] = (line for line in status.splitlines() if line.startswith("Run of"))
    assert "seeds=seed-0.org,seed-1.org," in run
    assert run.endswith("... hops=1")
    assert "link to no other site" not in status
