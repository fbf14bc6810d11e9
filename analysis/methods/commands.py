"""The commands that repeat a study: its crawls, and the user's decisions in their place between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from topiccrawl.expansion.robustness import MOST_SEEDS
from topiccrawl.expansion.robustness.result import Robustness, stored_robustness
from topiccrawl.focus.corrections import corrections_of
from topiccrawl.reports.repeating import Judge, Question
from topiccrawl.scholar.corrections import CORRECTIONS
from topiccrawl.shell import quoted
from topiccrawl.sites.seed import Seed
from topiccrawl.sites.tags import stored_tags, tags_of
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.crawls import RERUNS, TOPIC
from topiccrawl.text.wording import listed

from ..maps.kept_figure import kept_style
from ..maps.network_map import NetworkMap
from .past import Past
from .results import own_names
from .wording import names_file, short

_REPEATED = "repeated.sqlite"
#: This keeps a command within the 8,191 characters that a line of cmd.exe can hold.
_SITES_IN_A_COMMAND = 100


def commands(study: StoredStudy, questions: list[Question], made: NetworkMap | None) -> Iterator[str]:
    for question in questions:
        view = study.of(question.crawl)
        past = Past(view, question)
        yield (crawl := _crawl(question, past.seeds()))
        if question is questions[0]:
            yield from _site_decisions(past, crawl)
        if question.crawl.startswith(TOPIC):
            yield from _page_verdicts(view)
    yield from _tags(study)
    if made:
        yield from _map(study, made)
    if robustness := stored_robustness(study):
        yield _robustness(study, robustness, questions[0].settings)


def caveats(study: StoredStudy, questions: list[Question]) -> Iterator[str]:
    """Why the commands may give another result on the same web."""
    if any(one.judge == Judge.POINTS for one in questions):
        yield (
            "The points that chose these members have given way to a learned judge, so these commands may choose "
            "others. To get the same, run them with version 0.2, and with the paragraph's points as min_evidence."
        )
    values = (pair for one in questions for pair in (one.given | one.settings).items())
    if files := sorted({short(value) for name, value in values if names_file(name, value)}):
        yield f"The commands need {listed(files, 20)} in the working folder."
    if any("provider" in one.given for one in questions):
        yield "The provider needs its own settings, such as a key or a file, which a study does not record."
    if any(study.of(one.crawl).is_unfinished() for one in questions):
        yield "They take each crawl to its end, which this study has not done."
    if any(one.judge and "max_pages" in one.given for one in questions):
        yield "Where max_pages ends a crawl, its last pages depend on which hosts answer first."
    if any(one.crawl.startswith(TOPIC) and len(one.runs) > 1 for one in questions):
        yield "A topic that was crawled in several runs may take other pages in one, since it learns as it goes."
    if any(study.decisions(CORRECTIONS).names()):
        yield "They do not repeat the corrections of scholars' profiles, which `history` lists."


def _crawl(question: Question, seeds: list[Seed]) -> str:
    arguments = {"seeds": ",".join(map(Seed.as_typed, seeds)), "study": _REPEATED} | question.given
    if question.judge == Judge.POINTS:
        # The learned judge refuses min_evidence, and takes more steps by default than version 0.2 did.
        arguments |= {"min_evidence": "", "hops": question.values.get("hops", "")}
    if question.crawl.startswith(TOPIC):
        arguments["name"] = question.crawl.removeprefix(TOPIC)
    words = [*_named("-a", arguments), *_named("-s", question.settings)]
    return quoted("topiccrawl", "crawl", question.spider, *words)


def _site_decisions(past: Past, crawl: str) -> Iterator[str]:
    """The decisions that the last run knew, each kind followed by a crawl, and then the later ones without a crawl.

    Verdicts come before merges, since a merge may name a site that a verdict brought in.
    """
    verdicts, merges = past.verdicts(), past.merges()
    for decided in (list(_verdicts(verdicts)), list(_merges(merges))):
        yield from [*decided, crawl] if decided else ()
    verdicts_now, merges_now = past.verdicts(is_now=True), past.merges(is_now=True)
    yield from _on_sites("merge", [part for part in merges if merges_now.get(part) != merges[part]], "--undo")
    yield from _on_sites("include", [site for site in verdicts if site not in verdicts_now], "--undo")
    yield from _verdicts({site: one for site, one in verdicts_now.items() if verdicts.get(site) != one})
    yield from _merges({part: into for part, into in merges_now.items() if merges.get(part) != into})


def _verdicts(verdicts: Mapping[str, bool]) -> Iterator[str]:
    for verb, include in (("include", True), ("exclude", False)):
        yield from _on_sites(verb, [site for site in verdicts if verdicts[site] == include])


def _merges(merges: Mapping[str, str]) -> Iterator[str]:
    for into in sorted(set(merges.values())):
        yield _command("merge", map(_as_typed, [into, *(part for part in merges if merges[part] == into)]))


def _page_verdicts(view: StoredStudy) -> Iterator[str]:
    corrected = corrections_of(view)
    pages = view.get_pages(list(corrected))
    for verb, relevant in (("include", True), ("exclude", False)):
        urls = sorted(page.url for key, page in pages.items() if corrected[key] == relevant)
        for some in _in_portions(urls):
            yield _command(verb, some, "--page", f"--topic={view.crawl.removeprefix(TOPIC)}")


def _tags(study: StoredStudy) -> Iterator[str]:
    """The commands for the tags of the sites that the study still knows, since `tag` refuses any other."""
    tags, sites = stored_tags(study), defaultdict(list)
    known = {name: values for name, values in tags.items() if next(study.links(target=name), None)}
    for site in [*study.get_sites(list(tags)).values(), *study.sites(renames=1)] if tags else ():
        known[site.site] = tags_of(site, tags)
    for name, values in sorted(known.items()):
        for field, value in values.items():
            sites[f"{field}={value}"].append(_as_typed(name))
    for tag, names in sorted(sites.items()):
        yield from (_command("tag", [*some, tag]) for some in _in_portions(names))


def _map(study: StoredStudy, made: NetworkMap) -> Iterator[str]:
    members, style = made.members(), kept_style(study.shown)
    for name, number in sorted(own_names(made).items()):
        yield _command("name", [_as_typed(members[number][0]), name])
    color = (
        style.color if not style.search and style.color in made.nodes and style.color != "community" else ""
    )
    options = {"color": color, "search": style.search, "title": style.title}
    yield _command("map", [], *(f"--{name}={value}" for name, value in options.items() if value))


def _robustness(study: StoredStudy, result: Robustness, settings: Mapping[str, str]) -> str:
    options = []
    if (left_out := sum(bool(one.variant.seed) for one in result.reruns)) and (
        left_out < result.seeds or left_out > MOST_SEEDS
    ):
        options += [f"--sample={left_out}", f"--random-seed={result.random_seed}"]
    if RERUNS in study.crawls():
        options += ["--fetch", *_named("-s", settings)]
    return _command("robustness", [], *options)


def _named(option: str, values: Mapping[str, object]) -> list[str]:
    given = (f"{name}={short(value, name)}" for name, value in values.items() if value != "")
    return [word for one in given for word in (option, one)]


def _on_sites(verb: str, sites: list[str], *options: str) -> Iterator[str]:
    return (_command(verb, map(_as_typed, some), *options) for some in _in_portions(sites))


def _command(verb: str, arguments: Iterable[str], *options: str) -> str:
    words = list(arguments)
    end_of_options = ["--"] * any(word.startswith("-") for word in words)
    return quoted("topiccrawl", verb, _REPEATED, *options, *end_of_options, *words)


def _as_typed(site: str) -> str:
    return f"{site}/*" if "/" in site else site


def _in_portions(names: list[str]) -> Iterator[list[str]]:
    return (names[start : start + _SITES_IN_A_COMMAND] for start in range(0, len(names), _SITES_IN_A_COMMAND))
