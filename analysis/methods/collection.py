"""The sentences on how pages were fetched, and on the crawls other than the members'."""

from collections import Counter
from collections.abc import Iterator

from topiccrawl.focus.corrections import corrections_of
from topiccrawl.reports.repeating import Question
from topiccrawl.sampling.stored import stored_design
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.storage import Skip, StoredStudy
from topiccrawl.storage.crawls import RERUNS, TOPIC
from topiccrawl.storage.store import PAGES, VISITS
from topiccrawl.text.wording import counted, listed
from topiccrawl.urls.skips import PASSING_SKIPS

from .wording import period, seed_words, short

#: What gives a topic its meaning, by the argument that names it.
_TOPIC_SOURCES = {
    "topic": "the words “{topic}”",
    "examples": "example pages",
    "category": "the directory's category {category}",
    "label": "a classifier's class {label}",
}


def collection(study: StoredStudy, questions: list[Question]) -> Iterator[str]:
    runs = [run for question in questions for run in question.runs]
    versions = listed(sorted({run["version"] for run in runs}))
    days = [run[moment][:10] for run in runs for moment in ("started", "ended") if run[moment]]
    yield f"The data were collected with topiccrawl {versions} {period(days)}."
    settings = {name: value for question in questions for name, value in question.settings.items()}
    if source := settings.get("WARC_REPLAY"):
        archive = (
            "the Internet Archive's Wayback Machine"
            if source == "wayback"
            else f"the archive {short(source)}"
        )
        nearest = (
            f", taking the capture nearest to {settings['REPLAY_DATE']}" if "REPLAY_DATE" in settings else ""
        )
        times = [moment[:10] for (moment,) in study.store.count(PAGES, ["fetched_at"], {"skip": ""})]
        is_mixed = not all("WARC_REPLAY" in run.get("settings", {}) for run in runs)
        yield (
            f"Pages were read from {archive}{nearest}{', and in some runs from the live web' * is_mixed}"
            + (f"; they were captured {period(times)}." if times else ".")
        )
    disobeyed = [run.get("settings", {}).get("ROBOTSTXT_OBEY", "1").lower() in ("0", "false") for run in runs]
    if any(disobeyed):
        yield f"The rules in robots.txt were not applied{' in some runs' * (not all(disobeyed))}."
    elif all("settings" in run for run in runs):  # Format 1 did not record the settings.
        yield "The crawler obeyed robots.txt (RFC 9309)."


def other_crawl(view: StoredStudy, question: Question) -> Iterator[str]:
    pages = counted(view.count_visits("skip").get("", 0), "page")
    start = f" from {seed_words(seeds)}" if (seeds := stored_seeds(view)) else ""
    if question.crawl.startswith(TOPIC):
        yield from _topic(view, question, f"{pages}{start}")
    elif question.spider == "coverage" and (design := stored_design(view)):
        way = f"breadth-first{start}" if design.method == "bfs" else "from random addresses"
        yield f"To measure coverage, we drew samples {way}, with {pages} in all."
    else:
        yield f"The {question.spider} crawl stored {pages}{start}."
    yield from gaps_and_arguments(view, question)


def _topic(view: StoredStudy, question: Question, stored: str) -> Iterator[str]:
    values = question.values
    given = [words.format_map(values) for name, words in _TOPIC_SOURCES.items() if values.get(name)]
    verdicts = view.store.count(VISITS, ["asked", "relevant"], {"crawl": view.crawl, "skip": ""})
    own, borrowed = (verdicts.get((asked, 1), 0) for asked in (1, 0))
    yield (
        f"A focused crawl (Chakrabarti et al. 1999) for the topic “{question.crawl.removeprefix(TOPIC)}”, "
        f"given by {listed(given or ['its start pages'])}, with the strategy {values['strategy']}, stored {stored}, "
        f"of which {own:,} count as relevant."
    )
    if others := sum(count for (asked, _), count in verdicts.items() if not asked):
        yield (
            f"It also judged {counted(others, 'page')} that other crawls had stored, of which {borrowed:,} count as "
            f"relevant, so the topic has {counted(own + borrowed, 'relevant page')} in all."
        )
    if corrected := corrections_of(view):
        yield (
            f"These counts include our own verdicts on {counted(len(corrected), 'page')} "
            f"({sum(corrected.values()):,} relevant), from which the model also learned."
        )


def gaps_and_arguments(view: StoredStudy, question: Question) -> Iterator[str]:
    skips = Counter(view.count_visits("skip"))
    del skips[""]
    if gaps := Counter({skip: skips[skip] for skip in sorted(skips.keys() & {*PASSING_SKIPS, Skip.ROBOTS})}):
        causes = ", ".join(f"{skip}: {count:,}" for skip, count in gaps.most_common())
        yield (
            f"Of the {counted(skips.total(), 'URL')} that gave no page, {gaps.total():,} may have had one that we "
            f"could not read ({causes})."
        )
    if view.is_unfinished():
        yield "This crawl has not finished."
    given = [
        "selectors of our own for some sites' text" if name == "selectors" else f"{name}={short(value, name)}"
        for name, value in sorted(question.given.items())
    ]
    yield (
        f"The crawl was given {listed(given, 50)}, and other arguments had their defaults."
        if given
        else "All arguments had their defaults."
    )


def all_crawls(study: StoredStudy) -> Iterator[str]:
    """The totals of `export pages --all` and `export skipped`, where they are not those of the members' crawl."""
    total, own = (Counter(one.count_visits("skip")) for one in (study.whole, study.shown))
    if (total[""], total.total()) != (own[""], own.total()):
        reruns = ", including the one for the test of robustness" if RERUNS in study.crawls() else ""
        yield (
            f"Over all crawls{reruns}, the study holds {counted(total[''], 'page')} and "
            f"{counted(total.total() - total[''], 'URL')} without one."
        )


def own_sites(view: StoredStudy) -> Iterator[str]:
    """Which sites are the members of a study that has only crawls of pages."""
    which = "a relevant page" if view.crawl.startswith(TOPIC) else "a page"
    decisions = Decisions(view)
    acts = Counter("included" if one.include else "excluded" for one in decisions.verdicts.values())
    acts += Counter(merged=len(decisions.merges))
    done = [f"{verb} {counted(count, 'site')}" for verb, count in sorted(acts.items())]
    by_hand = f", after we had {listed(done)} by hand" if done else ""
    yield f"Its members are the seeds and the sites with {which}: {counted(len(view.members()), 'site')}{by_hand}."
