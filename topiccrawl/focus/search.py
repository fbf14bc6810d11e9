"""Start pages from a provider: those that a search engine finds, and those that link to the examples."""

from itertools import chain, islice, zip_longest

from topiccrawl.backlinks.answers import Answers, Evidence
from topiccrawl.backlinks.asker import Asker
from topiccrawl.backlinks.provider import Target
from topiccrawl.crawl.task import Task, Wave
from topiccrawl.sites.seed import Seed
from topiccrawl.storage import StoredStudy
from topiccrawl.urls.addresses import host_of

#: From each of the two sources, at most this many pages are fetched first, and this share of the budget.
MOST_PAGES, BUDGET_SHARE = 50, 0.2
LEAST_HITS = 10
RESULT_PAGES = 3


async def hit_tasks(study: StoredStudy, asker: Asker, keywords: str, wave: Wave, budget: int) -> list[Task]:
    """The best hits for the keywords. They are judged like any page, since a hit may only mention them."""
    urls = await asker.search(study, keywords, wave, RESULT_PAGES)
    why = [f"the provider {asker.provider.name} found it for the keywords"]
    return [Task(url, host_of(url), why=why) for url in urls[: max(LEAST_HITS, _most(budget))]]


async def parent_tasks(
    study: StoredStudy, asker: Asker, examples: list[Seed], wave: Wave, budget: int
) -> list[Task]:
    """Pages that may link to the examples, which give a T-graph its first nodes.

    Providers know links to sites, not to pages. A parent that links to no target becomes a dead node.
    """
    sites = sorted({example.site for example in examples})
    await asker.ask(study, [Target(site) for site in sites], wave)
    answers = Answers(study)
    pages = (
        [link.url for link in answers.links_to(site) if link.evidence in (Evidence.HIT, Evidence.PAGE)]
        for site in sites
    )
    in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*pages))))
    why = [f"the provider {asker.provider.name} lists it as linking to an example's site"]
    return [Task(url, host_of(url), why=why) for url in islice(in_turn, _most(budget))]


def _most(budget: int) -> int:
    return min(MOST_PAGES, int(BUDGET_SHARE * budget))
