"""The state of each crawl, and what the user can do next. Both come from the study, so a restart changes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from topiccrawl.crawl.outage import NO_ANSWER
from topiccrawl.expansion.report import Growth, growth_of
from topiccrawl.sites.registry import seeds_have_changed
from topiccrawl.storage import Site, Skip, StoredStudy
from topiccrawl.storage.crawls import MEMBERS, TOPIC, CrawlRecord
from topiccrawl.text.wording import commonest, counted, listed
from topiccrawl.workbench.wording import FIELDS, in_own_words, sentence

_WHY_NO_PAGE: dict[str, str] = {
    Skip.UNREACHABLE: "no server answers under this name",
    Skip.TIMEOUT: "its server took too long",
    Skip.NO_PROXY: "the proxy does not answer",
    Skip.ROBOTS_DOWN: "it could not be reached, or its server fails",
    Skip.SERVER_ERROR: "it could not be reached, or its server fails",
    Skip.NOT_FOUND: "its server has no such page",
    Skip.ROBOTS: "it forbids crawlers",
    Skip.REFUSED: "it refuses crawlers",
    Skip.CHALLENGE: "it refuses crawlers",
    Skip.PARKED: "its domain is parked",
    Skip.CERTIFICATE: "its certificate is not valid",
    Skip.REDIRECT: "it leads to another site",
}


class Offer(Enum):
    """What the screen's first button offers."""

    STOP = auto()
    RESUME = auto()
    CRAWL_AGAIN = auto()
    MEND_SEEDS = auto()
    RAISE_LIMIT = auto()
    CHANGE = auto()
    REVIEW = auto()


@dataclass
class CrawlState:
    crawl: str
    heading: str
    advice: str
    offer: Offer
    #: Whether a run has come to its end, so that another is no resumption.
    has_ended: bool = False
    #: The seeds that gave no page, each with the cause.
    silent_seeds: list[tuple[str, str]] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @property
    def topic(self) -> str | None:
        return self.crawl.removeprefix(TOPIC) if self.crawl.startswith(TOPIC) else None


def crawl_label(crawl: str) -> str:
    return "The member sites" if crawl == MEMBERS else f"Topic: {crawl.removeprefix(TOPIC)}"


def own_crawls(study: StoredStudy) -> dict[str, CrawlRecord]:
    """The crawls that the workbench can run. The one that ran last comes last."""
    return {name: one for name, one in study.crawls().items() if name == MEMBERS or name.startswith(TOPIC)}


def crawl_state(view: StoredStudy, record: CrawlRecord, is_running: bool, is_stopping: bool) -> CrawlState:
    if is_running:
        if is_stopping:
            return CrawlState(view.crawl, "Stopping", "The crawl is storing what it has.", Offer.STOP)
        advice = "You can review and map meanwhile, or close this tab. Nothing is lost if the crawl stops."
        return CrawlState(view.crawl, "Crawling", advice, Offer.STOP)
    seeds = list(view.sites(status="seed"))
    silent = [site for site in seeds if not site.pages and site.evidence.get("skips")]
    state = CrawlState(view.crawl, *_standing(view, record, seeds, silent), has_ended=record.finished)
    if not seeds_have_changed(view):
        state.silent_seeds = [(site.site, _why_no_page(site)) for site in silent]
    state.cautions = list(_cautions(growth_of(view))) if view.crawl == MEMBERS else []
    return state


def _standing(
    view: StoredStudy, record: CrawlRecord, seeds: list[Site], silent: list[Site]
) -> tuple[str, str, Offer]:
    if record.finished and seeds_have_changed(view):
        return "The seeds have changed", "Crawl again to get the sites of the new list.", Offer.CRAWL_AGAIN
    if record.finished and seeds and len(silent) == len(seeds):
        if all(NO_ANSWER.issuperset(site.evidence["skips"]) for site in silent):
            advice = "Either this computer is offline, or the seeds are mistyped. Nothing has been collected."
            return "No seed could be reached", advice, Offer.MEND_SEEDS
        return (
            "No seed gave a page",
            "Nothing has been collected. Check their spelling, or choose others.",
            Offer.MEND_SEEDS,
        )
    if record.is_outage:
        advice = (
            f"{sentence(in_own_words(record.failure))} Nothing is lost: resume when you are online again."
        )
        return "The network is down", advice, Offer.RESUME
    if record.failure:
        cause, _, more = sentence(in_own_words(record.failure)).replace(": ", ". ", 1).partition(". ")
        return (
            cause.removesuffix("."),
            f"{sentence(more) if more else ''} Nothing is lost.".strip(),
            Offer.CHANGE,
        )
    if not record.finished:
        advice = "Resume goes on from where it stopped, and downloads no page twice."
        return "The crawl is stopped", advice, Offer.RESUME
    if (limit := _limit(view, record)) and view.count_visits("skip").get("", 0) >= limit:
        advice = f"It has stopped at {counted(limit, 'page')}, so its results may lack a part."
        return f"The crawl has reached “{FIELDS['max_pages']}”", advice, Offer.RAISE_LIMIT
    advice = "Review its results. Then crawl again, and it goes on from your decisions."
    return "The crawl is finished", advice, Offer.REVIEW


def _limit(view: StoredStudy, record: CrawlRecord) -> int:
    """A topic has a limit even if the user gave none."""
    runs = (run for run in reversed(view.runs()) if run.get("crawl") == view.crawl)
    return int(next(runs, {"arguments": record.arguments})["arguments"].get("max_pages") or 0)


def _why_no_page(site: Site) -> str:
    skips = site.evidence["skips"]
    skip = commonest({name: count for name, count in skips.items() if name != Skip.REDIRECT} or skips)
    return _WHY_NO_PAGE.get(skip, skip)


def _cautions(growth: Growth) -> Iterator[str]:
    if growth.is_cut_short:
        yield (
            f"Growth was cut short after reading {counted(growth.read, 'candidate')}, with {growth.waiting:,} still "
            "waiting. To go on, raise “Candidates to read”."
        )
    if growth.without_room:
        yield (
            f"Growth was cut short, with no room for {counted(growth.without_room, 'site')} that would have joined. "
            "To go on, raise “Sites to admit”."
        )
    if growth.wants_encoder:
        yield (
            f"{growth.foreign:,} sites that stayed out are in languages that none of your examples has. "
            "Choose to compare sites by meaning too, or put in one peer in each language."
        )
    if growth.unsettled:
        yield f"These kept joining and leaving in turn, so they are out until you decide: {listed(growth.unsettled)}."
