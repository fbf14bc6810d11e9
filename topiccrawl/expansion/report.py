"""A study's verdicts in a few lines: the candidates of each step, and how many each filter removed."""

from collections import Counter, defaultdict

from topiccrawl.study import Site, Study
from topiccrawl.wording import counted, tally


def verdict_lines(study: Study) -> list[str]:
    steps: dict[str, list[Site]] = defaultdict(list)
    for site in sorted(study.sites(), key=lambda site: site.layer or 0):
        steps[site.step].append(site)
    members = [site for sites in steps.values() for site in sites if site.is_member]
    if not members:
        return []
    states = tally(Counter(site.crawl_state for site in members))
    lines = [
        f"Sites: {counted(len(members), 'member')} ({states}), of them {counted(len(steps.pop('seed', [])), 'seed')}."
    ]
    for step, sites in steps.items():
        removed = Counter(f"by {site.reason.partition(':')[0]}" for site in sites if not site.is_member)
        line = f"  {step}: {counted(len(sites), 'candidate')}, {len(sites) - removed.total():,} admitted"
        lines.append(f"{line}; removed {tally(removed)}." if removed else f"{line}.")
    if not steps and not next(study.links(), None):
        lines.append("  The seeds' pages link to no other site, so there were no candidates.")
    return lines
