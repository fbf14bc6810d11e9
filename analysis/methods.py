"""A paragraph for a paper's methods section, from a study's own record."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from topiccrawl.checking.results import current_check
from topiccrawl.errors import UserError
from topiccrawl.expansion import criteria
from topiccrawl.expansion.arguments import MEMBER_PAGES, SEED_PAGES, encoder_name
from topiccrawl.expansion.report import growth_of, step_counts
from topiccrawl.files.text import FilePath
from topiccrawl.reports.repeating import Judge, Question, questions_of
from topiccrawl.rules.evidence import NOT_READ
from topiccrawl.shell import quoted
from topiccrawl.sites.corpus import Corpus
from topiccrawl.sites.decisions import Decisions
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.sites.seed import Seed
from topiccrawl.study import Skip, Study, open_study
from topiccrawl.study.crawls import MEMBERS, TOPIC
from topiccrawl.study.migration import say_dropped
from topiccrawl.study.store import PAGES, VISITS
from topiccrawl.text.wording import counted, listed
from topiccrawl.urls.skips import PASSING_SKIPS

_SEEDS_NAMED = 12
_REPEATED = "repeated.sqlite"
_POINTS_ARE_GONE = (
    "The points that chose these members have given way to a learned judge, so these commands may choose others. "
    "To get the same, run them with version 0.2, and with the paragraph's points as min_evidence."
)
#: Each source by the words with which the paragraph cites it.
_SOURCES = {
    "Kleinberg 1999": "Kleinberg, J. M. (1999). Authoritative sources in a hyperlinked environment. "
    "Journal of the ACM, 46(5), 604–632.",
    "Thelwall 2002": "Thelwall, M. (2002). Conceptualizing documentation on the Web: An evaluation of different "
    "heuristic-based models for counting links between university Web sites. Journal of the American Society for "
    "Information Science and Technology, 53(12), 995–1005.",
    "Chakrabarti et al. 1999": "Chakrabarti, S., van den Berg, M., & Dom, B. (1999). Focused crawling: A new "
    "approach to topic-specific Web resource discovery. Computer Networks, 31(11–16), 1623–1640.",
    "Wilson 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212.",
    "RFC 9309": "Koster, M., Illyes, G., Zeller, H., & Sassman, L. (2022). Robots Exclusion Protocol. RFC 9309.",
}
#: What each step takes as candidates, and the published test of one. The arguments fill the gaps.
_STEPS = {
    criteria.FORWARD: ("that the seeds link to", "a link strength of {min_links}"),
    criteria.COLINK: ("that members link to", "links from {min_colinks} members"),
    criteria.BACK: ("that link to the seeds", "{min_back_pages} linking pages"),
    criteria.BACK_FORWARD: (
        "that the back set links to",
        "a link strength of {min_back_forward_links} and links from {min_coupling} sites of that set",
    ),
    criteria.FORWARD_BACK: ("that link to the forward set", "{min_forward_back_pages} linking pages"),
}
_COUNTS = {
    "content": "the pages of one that link to the other, with a template link counted once",
    "pages": "the pages of one that link to the other",
    "directories": "the directories of one that link to the other",
    "hosts": "the hosts of one that link to the other",
    "sites": "only whether one links to the other",
}
#: What happened to a site that was not read whole. Each wording must suit one site as well as several.
_STATES = {
    "capped": "reached the page budget or ended early",
    "partial": "could be read only in part",
    "blocked": "refused the crawler",
    "script-only": "needed scripts that could not be run",
    "bad-certificate": "had a bad certificate",
    "parked": "showed a parked domain",
    "pending": "had yet to be read",
    "moved": "led elsewhere",
    "dead": "gave no page",
    "not-archived": "had no page in the archive",
    "archive-down": "could not be read because the archive failed",
}


@dataclass(frozen=True, repr=False)
class Methods:
    paragraph: str
    sources: list[str]
    #: The commands that repeat the study.
    commands: list[str]
    #: Why the commands may give another result on the same web, if they may.
    caveat: str = ""

    def __repr__(self) -> str:
        lists = {"Sources": self.sources, "To repeat the study": self.commands}
        parts = ("\n  ".join([f"{title}:", *lines]) for title, lines in lists.items() if lines)
        return "\n\n".join(filter(None, [self.paragraph, *parts, self.caveat]))


def describe_methods(study: FilePath) -> Methods:
    """The methods of the study at a path or `mongodb://` URI. It is only read."""
    with open_study(str(study)) as opened:
        if not (questions := [question for question in questions_of(opened) if question.runs]):
            raise UserError(f"{opened.name} has not been crawled yet, so it has no methods to tell")
        say_dropped(opened)
        sentences = list(_collection(opened, questions))
        for question in questions:
            view = opened.of(question.crawl)
            sentences += (_members if question.crawl == MEMBERS else _other_crawl)(view, question)
        sentences += _judgement(opened)
        paragraph = " ".join(sentences)
        sources = sorted(source for cited, source in _SOURCES.items() if cited in paragraph)
        caveat = _POINTS_ARE_GONE if any(one.judge == Judge.POINTS for one in questions) else ""
        return Methods(paragraph, sources, list(_commands(opened, questions)), caveat)


def _collection(study: Study, questions: list[Question]) -> Iterator[str]:
    runs = [run for question in questions for run in question.runs]
    versions = listed(sorted({run["version"] for run in runs}))
    days = [run[moment][:10] for run in runs for moment in ("started", "ended") if run[moment]]
    yield f"The data were collected with topiccrawl {versions} {_period(days)}."
    settings = {name: value for question in questions for name, value in question.settings.items()}
    if source := settings.get("WARC_REPLAY"):
        archive = (
            "the Internet Archive's Wayback Machine"
            if source == "wayback"
            else f"the archive {_short(source)}"
        )
        nearest = (
            f", taking the capture nearest to {settings['REPLAY_DATE']}" if "REPLAY_DATE" in settings else ""
        )
        times = [moment[:10] for (moment,) in study.store.count(PAGES, ["fetched_at"], {"skip": ""})]
        is_mixed = not all("WARC_REPLAY" in run.get("settings", {}) for run in runs)
        yield (
            f"Pages were read from {archive}{nearest}{', and in some runs from the live web' * is_mixed}"
            + (f"; they were captured {_period(times)}." if times else ".")
        )
    if settings.get("ROBOTSTXT_OBEY", "1").lower() in ("0", "false"):
        yield "The rules in robots.txt were not applied."
    elif all("settings" in run for run in runs):  # Format 1 did not record the settings.
        yield "The crawler obeyed robots.txt (RFC 9309)."


def _members(view: Study, question: Question) -> Iterator[str]:
    values, members = question.values, view.members()
    counts = step_counts(view)
    if values.get("hops") == 0 and not counts:
        yield f"The crawl was limited to {_seeds(view)}, and no candidate was judged."
    else:
        yield f"Starting from {_seeds(view)}, the community was grown by links between sites (after Kleinberg 1999)."
        yield from _judge(question)
        yield from _steps(view, question, counts)
        yield from _growth(view, question, sum(removed[NOT_READ] for _, removed in counts.values()))
    yield from _budgets(view, question)
    counting = _COUNTS[values.get("count", "content")]
    yield f"The strength of a link between two sites counts {counting} (Thelwall 2002)."
    names = {site.site for site in members}
    links = sum(link.source in names and link.target in names for link in view.links())
    yield (
        f"The result has {counted(len(members), 'site')} with {counted(Corpus(view).size, 'page')} "
        f"and {counted(links, 'directed link')} between them."
    )
    states = Counter(
        "not-archived"  # Earlier versions stored these as dead.
        if site.crawl_state == "dead" and Skip.NOT_ARCHIVED in site.evidence.get("skips", ())
        else site.crawl_state
        for site in members
    )
    if unread := [f"{states[state]:,} {words}" for state, words in _STATES.items() if states[state]]:
        total = counted(sum(states[state] for state in _STATES), "site")
        yield f"Outgoing links may be missing for {total}, of which {listed(unread, 20)}."
    yield from _gaps_and_arguments(view, question)


def _judge(question: Question) -> Iterator[str]:
    values = question.values
    topic = f" and the topic words “{values['topic']}”" if values.get("topic") else ""
    if question.judge == Judge.POINTS:
        yield (
            f"A candidate was admitted at {values['min_evidence']:g} points of evidence, from which members link to "
            "it, where and in which words, what it links to, what kind of site it is, and how near up to three of "
            f"its pages are to the seeds' text{topic}."
        )
    elif question.judge == Judge.LEARNED:
        encoder = values.get("encoder")
        meaning = f", their vectors by the model {_short(encoder_name(encoder))}" if encoder else ""
        yield (
            "Up to three pages of a candidate were read, and it was admitted if its probability of belonging was at "
            f"least {values['min_probability']:g}. That probability was estimated from the words of those pages "
            f"(TF-IDF){meaning}, its links in and out{topic}, with the seeds (but for mere lists of links) and "
            "any sites included by hand as examples, any excluded ones as counter-examples, and the other "
            "candidates as the background. "
            "All sites were judged again after each stage of the crawl."
        )


def _steps(view: Study, question: Question, counts: Mapping[str, tuple[int, Counter[str]]]) -> Iterator[str]:
    values, provider = question.values, view.own("criteria").get("provider")
    for step in dict.fromkeys([*filter(counts.__contains__, criteria.IN_ORDER), *counts]):
        admitted, removed = counts[step]
        candidates, test = _STEPS.get(step, ("", ""))
        if step == criteria.FORWARD and values.get("hops", 1) != 1:
            candidates = "that the seeds or later members link to"
        source = f" (by the provider {provider})" if step in criteria.BACK_STEPS else ""
        is_published = question.judge in (Judge.STRENGTH, Judge.COLINK)
        needed = f", needing at least {test.format_map(values)}" if test and is_published else ""
        causes = [f"{count:,} by {rule}" for rule, count in removed.most_common() if rule != NOT_READ]
        outcomes = [f"rejected {listed(causes, 20)}"] if causes else []
        outcomes += [f"left {removed[NOT_READ]:,} unread"] if removed[NOT_READ] else []
        yield (
            f"The {step} step found {counted(admitted + removed.total(), 'site')} {candidates}{source} "
            f"and admitted {admitted:,}{needed}{'; it ' if outcomes else ''}{', and '.join(outcomes)}."
        )


def _growth(view: Study, question: Question, unread: int) -> Iterator[str]:
    growth, values = growth_of(view), question.values
    limits = [f"{counted(growth.read, 'candidate')} to be read (max_looks)"] if growth.is_cut_short else []
    if growth.without_room:
        limits.append(f"{counted(values['max_sites'], 'admitted site')} (max_sites)")
    if hops := values.get("hops"):
        yield f"Links were followed forward for at most {counted(hops, 'step')} from the seeds."
    if limits:
        yield f"Growth was cut short by the limit of {' and by that of '.join(limits)}."
    elif values.get("hops", 0) is None and not (growth.waiting or view.is_unfinished()):
        yield "Growth went on until no further site joined."
    if unread:
        fates = {
            "could not be read": unread - growth.waiting,
            "lay beyond max_looks" if growth.is_cut_short else "had yet to be read": growth.waiting,
        }
        told = listed(f"{count:,} {fate}" for fate, count in fates.items() if count)
        yield f"No site was admitted by its links alone; of the candidates, {told}."
    if growth.unsettled:
        yield f"We left out {counted(len(growth.unsettled), 'site')} that kept joining and leaving in turn."


def _budgets(view: Study, question: Question) -> Iterator[str]:
    if view.own("state").get("stage") is None:  # Version 0.2 had no stages, and read each site by depth.
        return
    pages = question.values.get("pages_per_site")
    budget = counted(pages, "page") if pages else f"{MEMBER_PAGES:,} pages, or {SEED_PAGES:,} for a seed,"
    early = ", and a site was ended early once its folders had ceased to bring new links or text"
    yield (
        f"A member's budget of {budget} was shared among its folders by what their pages had brought"
        f"{early if question.judge == Judge.LEARNED else ''}."
    )


def _other_crawl(view: Study, question: Question) -> Iterator[str]:
    pages = counted(view.count_visits("skip").get("", 0), "page")
    start = f" from {_seeds(view)}" if stored_seeds(view) else ""
    if question.crawl.startswith(TOPIC):
        verdicts = view.store.count(VISITS, ["relevant"], {"crawl": view.crawl, "skip": "", "asked": 1})
        yield (
            f"A focused crawl (Chakrabarti et al. 1999) for the topic “{question.crawl.removeprefix(TOPIC)}”, "
            f"with the strategy {question.values['strategy']}, stored {pages}{start}, "
            f"of which it judged {verdicts.get((1,), 0):,} relevant."
        )
    else:
        yield f"The {question.spider} crawl stored {pages}{start}."
    yield from _gaps_and_arguments(view, question)


def _gaps_and_arguments(view: Study, question: Question) -> Iterator[str]:
    skips = view.count_visits("skip")
    gaps = Counter(
        {skip: count for skip, count in skips.items() if skip in PASSING_SKIPS or skip == Skip.ROBOTS}
    )
    if gaps:
        causes = ", ".join(f"{skip}: {count:,}" for skip, count in gaps.most_common())
        yield f"In all, {counted(gaps.total(), 'URL')} could not be read ({causes})."
    if view.is_unfinished():
        yield "This crawl has not finished."
    given = [f"{name}={_short(value)}" for name, value in sorted(question.given.items())]
    yield (
        f"The crawl was given {listed(given, 50)}, and other arguments had their defaults."
        if given
        else "All arguments had their defaults."
    )


def _judgement(study: Study) -> Iterator[str]:
    decisions = Decisions(study)
    verbs = Counter("included" if one.include else "excluded" for one in decisions.verdicts.values())
    verbs += Counter(merged=len(decisions.merges))
    done = [f"{verb} {counted(count, 'site')}" for verb, count in sorted(verbs.items())]
    if pages := sum(1 for _ in study.decisions("pages").items()):
        done.append(f"corrected the verdict on {counted(pages, 'page')}")
    yield f"By hand, we {listed(done)}." if done else "No verdict was changed by hand."
    if (check := current_check(study)) and check.answered:
        yield check.describe()


def _commands(study: Study, questions: list[Question]) -> Iterator[str]:
    for question in questions:
        view = study.of(question.crawl)
        arguments = {
            "seeds": ",".join(map(Seed.as_typed, stored_seeds(view))),
            "study": _REPEATED,
        } | question.given
        if question.judge == Judge.POINTS:
            # Today's crawl refuses their threshold, and takes more steps by default than they did.
            arguments |= {"min_evidence": "", "hops": question.values.get("hops", "")}
        if question.crawl.startswith(TOPIC):
            arguments["name"] = question.crawl.removeprefix(TOPIC)
        words = [
            word
            for name, value in arguments.items()
            if value != ""
            for word in ("-a", f"{name}={_short(value)}")
        ]
        words += (
            word for name, value in question.settings.items() for word in ("-s", f"{name}={_short(value)}")
        )
        yield (command := quoted("topiccrawl", "crawl", question.spider, *words))
        if question is questions[0] and (decided := list(_decision_commands(study))):
            yield from (*decided, command)


def _decision_commands(study: Study) -> Iterator[str]:
    decisions = Decisions(study)
    lists = [("merge", [target, *parts]) for target, parts in sorted(decisions.parts.items())]
    lists += (
        (verb, [site for site, one in decisions.verdicts.items() if one.include == include])
        for verb, include in (("include", True), ("exclude", False))
    )
    for verb, sites in lists:
        if sites:
            yield quoted(
                "topiccrawl", verb, _REPEATED, *(f"{site}/*" if "/" in site else site for site in sites)
            )


def _seeds(view: Study) -> str:
    names = sorted({seed.site for seed in stored_seeds(view)})
    return counted(len(names), "seed site") + (f" ({', '.join(names)})" if len(names) <= _SEEDS_NAMED else "")


def _short(value: object) -> str:
    """A file goes by its name alone, since its folder is of no use to a reader and may name its owner."""
    text = str(value)
    return Path(text).name if Path(text).is_absolute() else text


def _period(days: list[str]) -> str:
    first, last = (f"{day.day} {day:%B %Y}" for day in map(date.fromisoformat, (min(days), max(days))))
    return f"on {first}" if first == last else f"between {first} and {last}"
