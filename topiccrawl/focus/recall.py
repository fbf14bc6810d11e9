"""Rebuilding a topic's guide from the study without crawling, to explain a waiting URL or to judge pages again."""

from itertools import islice

from topiccrawl.crawl.task import Wave
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.sites.visited import count_visited_sites
from topiccrawl.storage import Page, StoredStudy
from topiccrawl.text.wording import counted
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of

from .arguments import DEFINING, FocusedArguments
from .inputs import load_inputs
from .memory import Memory, stored_pages
from .topic import Topic


def recall(study: StoredStudy) -> Memory:
    """The memory of the topic that `study` is a view of, under the arguments that it remembers."""
    remembered = study.crawls()[study.crawl].arguments
    wanted = FocusedArguments.model_fields.keys() - {*DEFINING, "seeds", "revisit"}
    arguments = FocusedArguments.parse(
        {name: value for name, value in remembered.items() if name in wanted and value is not None}
    )
    memory = load_inputs(arguments).new_memory(study, Topic.stored(study), stored_seeds(study))
    memory.read(Wave(0, 0))
    return memory


def judge_again(study: StoredStudy) -> int:
    """Bring a topic's verdicts, sites and links up to date with the user's corrections. Counts flipped verdicts."""
    turned = recall(study).store_verdicts()
    count_visited_sites(study, finished=not study.is_unfinished())
    return turned


def explain_waiting(study: StoredStudy, url: str, most: int) -> tuple[list[Page], list[str]]:
    """Some pages that link to a URL which the topic did not fetch, and why it did not."""
    guide, key = recall(study).guide, page_key(url)
    linking = list(stored_pages(study, list(map(page_key, guide.linking(key)[:most]))))
    if not linking:  # The pages that link to it may be shelved.
        site = site_of(url)
        pages = (
            page
            for page in study.pages(links=True)
            if any(link.site == site and page_key(link.url) == key for link in page.links)
        )
        if linking := list(islice(pages, most)):
            guide.reopen([page.url for page in linking])
            guide.relearn()
    if not (lines := guide.explain(key)):
        return linking, []
    if study.own("state").get("crawl", {}).get("strategy") is None:
        return linking, [lines[0], "its priority came from your LINK_SCORER"]
    ahead, waiting = guide.standing(key)
    return linking, [*lines, f"{ahead:,} of {counted(waiting, 'waiting URL')} stood ahead of it"]
