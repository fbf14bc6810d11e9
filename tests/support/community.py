"""A synthetic web with known answers: for each threshold, one site just meets it and one just fails."""

from collections import Counter
from urllib.parse import urlsplit

from support.programs import topiccrawl
from support.web import page
from topiccrawl.storage import open_stored

S1, S2 = "cs.s1.edu", "cs.s2.edu"
SEEDS = f"http://{S1}/,http://{S2}/"
_CITED = ["cs.bf.edu", "cs.weak.edu", "cs.lonely.edu"]

#: For each host, the hosts that each of its pages links to.
LINKS = {
    S1: [["cs.f3.edu", "cs.both.edu", "cs.f2.edu"]] * 2 + [["cs.f3.edu", "cs.both.edu"]],
    S2: [["cs.f2.edu"]] * 2,
    "cs.f3.edu": [[]],
    "cs.f2.edu": [["cs.beyond.edu"]] * 3,
    "cs.beyond.edu": [[]],
    # A forward site that is in the back set too: without it, only four back sites link to cs.bf.edu.
    "cs.both.edu": [[S1, *_CITED[:2]], [S1], [S1]],
    "cs.b1.edu": [[S1, *_CITED]] * 10 + [[S1, "cs.bf.edu", "cs.lonely.edu"]] + [[S1]] * 14,
    "cs.b2.edu": [[S1, *_CITED], [S1], [S1]],
    "cs.b3.edu": [[S2, *_CITED], [S2], [S2]],
    "cs.pooled.edu": [[S1, *_CITED], [S1], [S2]],
    "cs.two.edu": [[S1], [S1]],
    "cs.mention.edu": [[S1], [S1], [], [], []],
    "general.edu": [[S1]] * 3,
    "library.b1.edu": [[S1]] * 3,
    **{host: [[]] for host in _CITED},
    "cs.fb5.edu": [["cs.f3.edu"]] * 3 + [["cs.both.edu"]] * 2,
    "cs.fb4.edu": [["cs.f3.edu"]] * 4,
    **{host: [[S2]] * 3 for host in ("lab21.de", "lab20.de", "soc51.org", "soc50.org")},
}
#: What a full index knows beside these pages: links from an academic host, and from another.
FAR_LINKS = {"lab21.de": 21, "lab20.de": 20, "soc51.org": 51, "soc50.org": 50}

FORWARD = {"cs.f3.edu": "forward", "cs.both.edu": "forward"}
BACK = dict.fromkeys(["cs.b1.edu", "cs.b2.edu", "cs.b3.edu", "cs.pooled.edu", *FAR_LINKS], "back")
ALL_STEPS = {**FORWARD, **BACK, "cs.bf.edu": "back-forward", "cs.fb5.edu": "forward-back"}

PAGE_LINKS = {
    f"http://{host}/{number or ''}": targets
    for host, pages in LINKS.items()
    for number, targets in enumerate(pages)
}
PAGES = {
    url: page(
        *(f"/{number or ''}" for number in range(len(LINKS[urlsplit(url).netloc]))),
        *(f"http://{target}/" for target in targets),
        text=f"See {S1} on {url}" if "mention" in url else "",
    )
    for url, targets in PAGE_LINKS.items()
}


def linking_counts(target):
    """How many pages of each host link to `target`."""
    counts = Counter(urlsplit(url).netloc for url, targets in PAGE_LINKS.items() if target in targets)
    return counts + Counter({"cs.far.edu": FAR_LINKS.get(target, 0), "shop.com": 99 * (target in FAR_LINKS)})


def expand(study, proxy, *options, check=True, cwd=None, **variables):
    """Run the real command at full speed, by the published rules. Providers on loopback need no proxy."""
    line = ["expand", SEEDS, "--study", study, "-a", "admit=strength", "-s", "DOWNLOAD_DELAY=0", *options]
    return topiccrawl(*line, proxy=proxy, check=check, cwd=cwd, env={"no_proxy": "127.0.0.1", **variables})


def sites_of(study):
    with open_stored(study) as opened:
        return {site.site: site for site in opened.sites()}


def admitted(study):
    """The step of each included site."""
    return {name: site.step for name, site in sites_of(study).items() if site.status == "included"}
