"""Five samples of a real encyclopedia, against collections whose coverage is known."""

import gzip
import random
import re
from collections import Counter

import numpy as np
import pytest

from support.web import crawl, is_about_server, replay
from topiccrawl.analysis.coverage.estimates import estimate
from topiccrawl.analysis.coverage.measuring import measure_coverage
from topiccrawl.sampling.stored import sampled_pages
from topiccrawl.storage import open_stored

STARTS = [
    f"http://schools.test/wiki/{name}" for name in ("Chemistry", "Music", "Africa", "Football", "Computer")
]


def test_known_coverage_is_estimated(shared, tmp_path):
    study, log = tmp_path / "wiki.sqlite", tmp_path / "requests.tsv"
    with replay(shared / "webs/wiki.warc.gz", "--log", log) as proxy:
        settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 16}
        crawl("coverage", study, proxy, settings, seeds=",".join(STARTS), pages_per_sample=1000)
    with open_stored(study) as opened:
        members = list(sampled_pages(opened))
    assert list(Counter(member.sample for member in members).values()) == [1000] * 5
    least_level = {member.url: member.level for member in sorted(members, key=lambda member: -member.level)}
    requests = [line.split("\t")[3] for line in log.read_text().splitlines()]
    asked = [least_level[url] for url in requests if not is_about_server(url)]
    assert len(requests) - len(asked) <= 2
    assert asked == sorted(asked)

    archive = gzip.decompress((shared / "webs/wiki.warc.gz").read_bytes()).decode("latin-1")
    urls = re.findall(r"WARC-Target-URI: (\S+)", archive)
    in_links = Counter(re.findall(r'href="(/wiki/[^"]+)"', archive))

    def against(held):
        (tmp_path / "held.txt").write_text("\n".join(held))
        return measure_coverage(study, tmp_path / "held.txt").pages

    at_random = against(random.Random(0).sample(urls, round(0.6 * len(urls))))
    assert at_random.quantity.share == pytest.approx(0.6, abs=0.03)
    best_linked = against(
        f"http://schools.test{path}" for path, _ in in_links.most_common(round(0.3 * len(urls)))
    )
    assert best_linked.quality.share > 0.95 and best_linked.quantity.share < 0.6

    sampled, dice = np.isin(urls, at_random.table.url), np.random.default_rng(0)
    draws = [estimate((dice.permutation(len(urls)) < 0.6 * len(urls))[sampled]) for _ in range(500)]
    assert np.mean([found.low <= 0.6 <= found.high for found in draws]) >= 0.9
