"""Putting the paragraph together, with its sources and commands."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import escape

from topiccrawl.checking.agreement import decision_agreement, tag_agreements
from topiccrawl.checking.results import current_check
from topiccrawl.errors import UserError
from topiccrawl.expansion.flow import flow_of
from topiccrawl.expansion.robustness.result import stored_robustness
from topiccrawl.files.text import FilePath
from topiccrawl.reports.repeating import Question, questions_of
from topiccrawl.storage import StoredStudy, open_stored
from topiccrawl.storage.crawls import MEMBERS, RERUNS
from topiccrawl.storage.migration import say_dropped

from ..graphs.studies import study_network
from ..maps.making import make_map
from ..maps.network_map import NetworkMap
from .collection import all_crawls, collection, gaps_and_arguments, other_crawl, own_sites
from .commands import caveats, commands
from .past import Past
from .results import annotations, communities, result
from .selection import decisions, selection
from .wording import sources_of


@dataclass(frozen=True, repr=False)
class Methods:
    #: The paragraph, in one part for each subject.
    parts: list[str]
    #: The commands that repeat the study.
    commands: list[str]
    #: Why the commands may give another result on the same web, if they may.
    caveat: str = ""

    @property
    def paragraph(self) -> str:
        return " ".join(self.parts)

    @property
    def sources(self) -> list[str]:
        return sources_of(self.paragraph)

    def __repr__(self) -> str:
        lists = {"Sources": self.sources, "To repeat the study": self.commands}
        parts = ("\n  ".join([f"{title}:", *lines]) for title, lines in lists.items() if lines)
        return "\n\n".join(filter(None, [self.paragraph, *parts, self.caveat]))

    def _repr_html_(self) -> str:
        prose = "".join(f"<p>{escape(part)}</p>" for part in self.parts)
        return f"{prose}<pre>{escape(repr(self).removeprefix(self.paragraph).strip())}</pre>"


def describe_methods(study: FilePath) -> Methods:
    """The methods of the study at a path or `mongodb://` URI. It is only read."""
    with open_stored(study) as opened:
        made = None
        with suppress(UserError):  # Sites without links have no map.
            made = make_map(study_network(opened))
        return methods_of(opened, made)


def methods_of(study: StoredStudy, made: NetworkMap | None) -> Methods:
    """The methods of an open study. `made` is its map, if it has one."""
    # The crawl that fetched pages for `robustness` changes no other result, so it is not told.
    questions = [one for one in questions_of(study) if one.runs and one.crawl != RERUNS]
    if not questions:
        raise UserError(f"{study.name} has not been crawled yet, so it has no methods to tell")
    say_dropped(study)
    parts = [" ".join(sentences) for sentences in _parts(study, questions, made)]
    lines = list(commands(study, questions, made))
    return Methods(list(filter(None, parts)), lines, " ".join(caveats(study, questions)))


def _parts(study: StoredStudy, questions: list[Question], made: NetworkMap | None) -> Iterator[list[str]]:
    yield [*collection(study, questions)]
    for question in questions:
        view = study.of(question.crawl)
        is_shown = question.crawl == study.shown.crawl
        if question.crawl == MEMBERS:
            flow, past = flow_of(view), Past(view, question)
            yield [*selection(view, question, flow, past)]
            agreement = [found.describe()] if (found := decision_agreement(study)) else []
            yield [*decisions(view, flow, past), *agreement]
            yield [*result(view, question), *gaps_and_arguments(view, question)]
        else:
            yield [*other_crawl(view, question), *(own_sites(view) if is_shown else ())]
        if made and is_shown:
            yield [*communities(made)]
    yield [*all_crawls(study)]
    yield [*annotations(study), *(one.describe() for one in tag_agreements(study).values())]
    if robustness := stored_robustness(study):
        yield [robustness.describe()]
    # A new sample is told even without answers, so that drawing it cannot hide an earlier check.
    if (check := current_check(study)) and (check.answered or check.coding.earlier):
        yield [check.describe()]
