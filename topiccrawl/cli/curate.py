"""`topiccrawl include` and `exclude`: the user's word on a site or a page, above every rule."""

from typing import TYPE_CHECKING, Annotated

import typer

from topiccrawl.cli.options import CoderOption, StudyArgument, TopicOption
from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.shell import quoted

if TYPE_CHECKING:
    from topiccrawl.study import Study
    from topiccrawl.study.log import Done

Sites = Annotated[
    list[str],
    typer.Argument(metavar="SITE...", help="Site names or URLs, or a text, CSV or xlsx file of them."),
]
Note = Annotated[str, typer.Option(help="Your reason, which `why` shows.")]
Undo = Annotated[bool, typer.Option("--undo", help="Leave these sites to the rules again.")]
IsPage = Annotated[
    bool,
    typer.Option("--page", help="Correct a topic's verdict on these pages, which its crawl learns from."),
]


def include(
    study: StudyArgument,
    sites: Sites,
    note: Note = "",
    undo: Undo = False,
    page: IsPage = False,
    topic: TopicOption = None,
    coder: CoderOption = None,
) -> None:
    """Keep sites, whatever the rules say. The next expand grows from them too."""
    _curate(study, sites, True, note, undo, page, topic, coder)


def exclude(
    study: StudyArgument,
    sites: Sites,
    note: Note = "",
    undo: Undo = False,
    page: IsPage = False,
    topic: TopicOption = None,
    coder: CoderOption = None,
) -> None:
    """Reject sites, whatever the rules say. Nothing is deleted."""
    _curate(study, sites, False, note, undo, page, topic, coder)


def _curate(
    location: str,
    sources: list[str],
    keep: bool,
    note: str,
    undo: bool,
    page: bool,
    topic: str | None,
    coder: str | None,
) -> None:
    from topiccrawl.sites.curation import decide, withdraw
    from topiccrawl.sites.sheet import read_choices
    from topiccrawl.study import open_study

    if topic and not page:
        raise UserError("--topic goes with --page: a decision about a site holds for the whole study")
    with open_study(location, coder=coder) as study:
        if page:
            _correct_pages(study.topic(topic), sources, keep, note, undo)
            return
        choices = [choice for source in sources for choice in read_choices(source, keep, note)]
        say_done(study, withdraw(study, choices) if undo else decide(study, choices, keep))


def _correct_pages(view: "Study", sources: list[str], keep: bool, note: str, undo: bool) -> None:
    from topiccrawl.focus.corrections import correct_pages, read_page_choices

    notes = {
        one.seed.url: one.note for source in sources for one in read_page_choices(view, source, keep, note)
    }
    say_done(view, correct_pages(view, notes, None if undo else keep))


def say_done(study: "Study", done: "Done") -> None:
    """Tell what a decision has done, and how the crawls that it bears on follow."""
    from topiccrawl.focus.corrections import PAGE_VERDICTS
    from topiccrawl.sites.decisions import site_collections
    from topiccrawl.study.log import collection_of

    for line in done.lines:
        say(line)
    changes = study.log.changes(study.log.entry(done.number)) if done.number else []
    pages = (one.new or one.old for one in changes if one.collection == collection_of(PAGE_VERDICTS))
    for crawl in {correction["crawl"] for correction in pages}:
        _learn(study.of(crawl))
    if {one.collection for one in changes}.isdisjoint(site_collections(study.whole)):
        return
    from topiccrawl.study.workers import running

    if running(study):
        say("A crawl is running. It asks an excluded site for nothing more, and judges the others anew.")
    elif study.whole.own("state").get("steps"):
        say(
            f"To judge the other sites anew, run the crawl again: topiccrawl expand --study {quoted(study.name)}"
        )


def _learn(view: "Study") -> None:
    from topiccrawl.focus.recall import judge_again
    from topiccrawl.study.workers import running
    from topiccrawl.text.wording import counted

    if any(worker.crawl == view.crawl for worker in running(view)):
        say("Its crawl is running, and learns from this within seconds.")
        return
    try:
        say(f"Learned from this, and changed the verdict on {counted(judge_again(view), 'other page')}.")
    except UserError as error:
        say(f"The other pages are judged again at the crawl's next run, and cannot be now: {error}")
