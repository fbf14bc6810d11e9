"""The spiders, arguments and settings that repeat a study's crawls, for `refresh`, `methods` and `compare`."""

from dataclasses import asdict
from enum import StrEnum
from typing import Any, NamedTuple

from topiccrawl.errors import UserError
from topiccrawl.expansion.arguments import RULE_OF_ARGUMENT
from topiccrawl.expansion.criteria import BACK, BACK_FORWARD
from topiccrawl.expansion.report import growth_of
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.crawls import MEMBERS, RERUNS, TOPIC, CrawlRecord
from topiccrawl.storage.log import LOG, collection_of
from topiccrawl.storage.migration import say_dropped
from topiccrawl.storage.store import BLOBS, DOCUMENTS

_REFRESH_OF = "refresh-of"
#: These say where a run's input and output are, or hold for one monitoring run.
_NOT_OF_THE_QUESTION = ("seeds", "study", "name", "revisit")


class Judge(StrEnum):
    """What chose a study's members."""

    LEARNED = "the learned judge"
    POINTS = "the points of version 0.2"
    STRENGTH = "link strength"
    COLINK = "co-links"


class Question(NamedTuple):
    """One crawl of a study, over all its runs."""

    crawl: str
    #: The spider that takes all of its steps at once.
    spider: str
    #: The arguments that the user gave, and the values that all arguments had, the defaults among them.
    given: dict[str, Any]
    values: dict[str, Any]
    #: The settings that the user gave and that shape what a run sees.
    settings: dict[str, str]
    runs: list[dict[str, Any]]
    #: Only the crawl of the members has one.
    judge: Judge | None


def questions_of(study: StoredStudy) -> list[Question]:
    """The members come first, since a topic learns from their pages. The others keep the order of their last runs."""
    questions = [_question(study.of(name), record) for name, record in _asked(study).items()]
    return sorted(questions, key=lambda question: question.crawl != MEMBERS)


def _asked(study: StoredStudy) -> dict[str, CrawlRecord]:
    """The pages for reruns serve a measurement of the study, and answer no question of their own."""
    return {name: record for name, record in study.crawls().items() if name != RERUNS}


def _question(view: StoredStudy, record: CrawlRecord) -> Question:
    runs = [run for run in view.runs() if run.get("crawl", _crawl_of_format_1(view, run)) == view.crawl]
    values = record.arguments | _points(view)
    settings: dict[str, str] = {}
    for run in runs:
        values |= run["arguments"]
        settings |= run.get("settings", {})
    values = {name: value for name, value in values.items() if name not in _NOT_OF_THE_QUESTION}
    spider, given, judge = record.spider, dict(record.arguments), None
    if view.crawl == MEMBERS:
        steps = view.own("criteria").get("steps", [])
        if runs and runs[-1]["arguments"].get("colink"):
            spider, given = (
                "expand",
                {name: given[name] for name in given if name != "provider"} | {"colink": 1},
            )
        elif given.get("provider") and BACK in steps:
            spider = "expand" if BACK_FORWARD in steps else "backlink"
        if spider == "backlink":  # It takes no forward step, so it would refuse this.
            given.pop("hops", None)
        # The crawl remembers the arguments of a rule that it no longer uses, and they have no effect.
        idle = {name for name, rule in RULE_OF_ARGUMENT.items() if rule != values.get("admit")}
        given, values = ({name: some[name] for name in some if name not in idle} for some in (given, values))
        values["colink"] = "colink" in given
        judge = _judge(view, values)
        if judge != Judge.LEARNED and "hops" in values and values["hops"] is None:
            values["hops"] = 1
        if judge != Judge.POINTS:
            given.pop("min_evidence", None)
            values.pop("min_evidence", None)
    return Question(view.crawl, spider, given, values, settings, runs, judge)


def _judge(view: StoredStudy, values: dict[str, Any]) -> Judge:
    if values["colink"]:
        return Judge.COLINK
    if values.get("admit") != "evidence":
        return Judge.STRENGTH
    return Judge.POINTS if "min_evidence" in values and not growth_of(view).judge else Judge.LEARNED


def _crawl_of_format_1(study: StoredStudy, run: dict[str, Any]) -> str:
    """A run of format 1 names only its spider."""
    if run["spider"] == "focused":
        return next((name for name in study.crawls() if name.startswith(TOPIC)), "")
    return MEMBERS if run["spider"] in ("forward", "backlink", "expand") else run["spider"]


def _points(view: StoredStudy) -> dict[str, float]:
    """The threshold by which version 0.2 chose the members, until a crawl has judged them anew."""
    state = view.own("state")
    points = state.get("points")
    return {"min_evidence": points} if points is not None and state.get("growth") is None else {}


def start_refresh(old: StoredStudy, new: StoredStudy) -> None:
    """Give the empty study `new` the seeds, arguments and decisions of `old`. One that has them is left as it is."""
    identity = old.store.identity()
    if new.documents("meta").get(_REFRESH_OF) == identity:
        return
    if new.documents("meta").get(_REFRESH_OF) or new.runs() or new.count_visits("skip"):
        raise UserError(f"{new.name} exists already, and is no refresh of {old.name}: name a new study")
    say_dropped(old)
    own = {f"{crawl}/{part}" for crawl in old.crawls() for part in ("seeds", "criteria")}
    rows = old.store.scan(DOCUMENTS, {}, DOCUMENTS.columns)
    decided = ("decisions", LOG)
    kept = [row for row in rows if row["collection"] in own or row["collection"].partition("/")[0] in decided]
    blobs = [
        row
        for collection in (LOG, *(f"{crawl}/topic" for crawl in old.crawls()))
        for row in old.store.scan(BLOBS, {"collection": collection}, BLOBS.columns)
    ]
    records = {
        name: asdict(CrawlRecord(record.spider, record.last_run, arguments=record.arguments))
        for name, record in _asked(old).items()
    }
    new.store.put(DOCUMENTS, kept)
    new.store.put(BLOBS, blobs)
    # The answers of a check are a measurement of the old study, and say nothing of the new one.
    answers = {collection_of("checks"): dict.fromkeys(new.decisions("checks").names())}
    new.log.record("refresh", "Left the earlier study's check behind", answers)
    new.documents("crawls").put(records)
    new.documents("meta").put({_REFRESH_OF: identity})  # This comes last, so a killed start is made again.
