"""What the coverage spider says when it starts and when it ends."""

from collections import Counter

from topiccrawl.sampling.arguments import SampleArguments
from topiccrawl.sampling.ranges import address_of
from topiccrawl.sampling.sample import Sample
from topiccrawl.sampling.stored import address_names, sampled_pages, stored_design
from topiccrawl.storage import StoredStudy
from topiccrawl.text.wording import counted, duration

_SAMPLES_SHOWN = 12


def opening_line(samples: list[Sample], arguments: SampleArguments, delay: float) -> str:
    most = min(arguments.max_pages, (arguments.pages_per_sample or arguments.max_pages) * len(samples))
    line = f"Drawing {counted(len(samples), 'sample')}: up to {counted(most, 'page')} in all"
    if arguments.method == "ip":
        probes = sum(len(sample.leads) for sample in samples)
        line += f", after {counted(probes, 'probe')} of random addresses"
        return f"{line}, which take about {duration(probes * delay)}." if delay else f"{line}."
    return f"{line}, in {duration(most * delay)} if they are all on one host." if delay else f"{line}."


def sample_lines(study: StoredStudy) -> list[str]:
    sizes: Counter[str] = Counter()
    levels: dict[str, int] = {}
    sites: dict[str, str] = {}
    for page in sampled_pages(study):
        sizes[page.sample] += 1
        levels[page.sample] = page.level
        sites[page.key] = page.site
    lines = [
        f"Samples: {len(sizes):,} with pages, holding {counted(len(sites), 'distinct page')} "
        f"on {counted(len(set(sites.values())), 'site')}."
    ]
    for name in list(sizes)[:_SAMPLES_SHOWN]:
        lines.append(f"  {name}: {counted(sizes[name], 'page')}, down to level {levels[name]}")
    if len(sizes) > _SAMPLES_SHOWN:
        lines.append(f"  ... and {len(sizes) - _SAMPLES_SHOWN:,} more")
    if (design := stored_design(study)) and design.method == "ip":
        servers = {str(address) for site in set(sites.values()) if (address := address_of(site))}
        named = servers & dict(address_names(study).items()).keys()
        lines.append(f"Addresses: {len(servers):,} gave a page, and {len(named):,} of these have a name.")
        if not sizes:
            lines.append("Most addresses have no web server: raise -a addresses=, or try other -a ports=.")
    return lines
