"""Start: the form that shows all that is in force for a crawl, changes it, and starts the crawl."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, redirect, render_template, request

from topiccrawl.console import without_passwords
from topiccrawl.crawl.arguments import CrawlArguments, Remembered
from topiccrawl.errors import UserError, missing_extra
from topiccrawl.expansion.arguments import RULE_OF_ARGUMENT, ExpandArguments
from topiccrawl.focus.arguments import FocusedArguments, topic_crawl
from topiccrawl.shell import quoted
from topiccrawl.sites.hyphe_decisions import import_decisions
from topiccrawl.sites.registry import change_seeds, seeds_mark, stored_seeds
from topiccrawl.sites.seed import Seed, parse_seed
from topiccrawl.sites.seed_lists import SeedList, read_seeds
from topiccrawl.storage import StoredStudy, open_stored
from topiccrawl.storage.crawls import MEMBERS, TOPIC, CrawlRecord
from topiccrawl.text.wording import listed
from topiccrawl.workbench import visit
from topiccrawl.workbench.bench import Notice
from topiccrawl.workbench.crawl_states import crawl_label, own_crawls
from topiccrawl.workbench.visit import bench, study
from topiccrawl.workbench.wording import FIELDS, ScreenError, message_of, sentence

routes = Blueprint("start", __name__)
_FIELDS_OF_TOPICS = ("topic", "max_pages", "pages_per_site")
#: In the place of a crawl's name, for a topic that has none yet.
_NEW_TOPIC = "new"


def _crawls() -> dict[str, CrawlRecord]:
    return own_crawls(study()) if bench().has_study() else {}


def _chosen_crawl() -> str:
    crawls, asked = _crawls(), request.values.get("crawl", "")
    if asked in (*crawls, MEMBERS, _NEW_TOPIC):
        return asked
    return _NEW_TOPIC if request.form.get("goal") == "pages" else next(reversed(crawls), MEMBERS)


def _in_force(crawl: str) -> dict[str, str]:
    """The arguments that the crawl remembers."""
    given = {"admit": "evidence"} if crawl == MEMBERS else {}
    given |= _crawls().get(crawl, CrawlRecord()).arguments
    return {name: str(value) for name, value in given.items() if value is not None and name != "name"}


def _seeds_in_force(crawl: str) -> list[Seed]:
    """The crawl's seeds. A new crawl starts with those of the members."""
    return stored_seeds(study().of(crawl) if crawl in _crawls() else study()) if bench().has_study() else []


def _seeds_mark() -> str:
    return seeds_mark(study().of(_chosen_crawl())) if _chosen_crawl() in _crawls() else ""


# The form


@routes.get("/start")
def form() -> str:
    crawl = _chosen_crawl()
    seeds = SeedList(_seeds_in_force(crawl))
    return _show_form({**_in_force(crawl), "contact": contact()}, _Seeds(seeds, _as_text(seeds)))


def _show_form(values: Mapping[str, str], seeds: "_Seeds", problem: str = "") -> str:
    crawl, names = _chosen_crawl(), dict.fromkeys([MEMBERS, *_crawls()])
    fields = FIELDS if crawl == MEMBERS else _FIELDS_OF_TOPICS
    return visit.show(
        "start.html",
        crawl=crawl,
        crawls={name: crawl_label(name) for name in names} | {_NEW_TOPIC: "A new topic"},
        is_new=crawl not in _crawls(),
        form=values,
        labels=FIELDS,
        others={
            name: without_passwords(value) for name, value in _in_force(crawl).items() if name not in fields
        },
        seeds=seeds,
        seeds_mark=_seeds_mark(),
        problem=problem,
        no_encoder=_why_no_encoder(),
        defaults=ExpandArguments.parse({}),
        topic_defaults=FocusedArguments.model_fields,
    )


def _why_no_encoder() -> str:
    is_installed = all(map(find_spec, ("torch", "transformers")))
    return "" if is_installed else str(missing_extra("neural", "Comparing by meaning"))


def contact() -> str:
    default = bench().contact
    return study().documents("workbench").get("contact", default) if bench().has_study() else default


# Its seeds


@dataclass
class _Seeds:
    """The crawl takes the seeds in the text box. A file only fills that, and is kept for its columns and decisions."""

    found: SeedList = field(default_factory=SeedList)
    text: str = ""
    file: Path | None = None
    #: The box has just been filled from the file.
    is_fresh: bool = False
    problem: str = ""

    @property
    def kept(self) -> str:
        return self.file.parent.name if self.file else ""


def _as_text(found: SeedList) -> str:
    return "".join(f"{seed.as_typed()}\n" for seed in found.seeds)


def _given_seeds() -> _Seeds:
    uploaded = visit.upload()
    seeds = _Seeds(
        text=request.form.get("seeds", ""), file=uploaded or visit.kept_upload(request.form.get("kept", ""))
    )
    column = "" if uploaded else request.form.get("column", "")
    try:
        in_file = (
            read_seeds(f"{seeds.file}#{column}" if column else str(seeds.file)) if seeds.file else SeedList()
        )
        if uploaded or (seeds.file and request.form.get("refill")):
            return _Seeds(in_file, _as_text(in_file), seeds.file, is_fresh=True)
        seeds.found = _typed_seeds(seeds.text, [*_seeds_in_force(_chosen_crawl()), *in_file.seeds])
        seeds.found.columns = in_file.columns
    except UserError as error:
        seeds.problem = message_of(error).replace(str(seeds.file), seeds.file.name if seeds.file else "")
        seeds.file = None
    return seeds


def _typed_seeds(text: str, known: list[Seed]) -> SeedList:
    """The text goes through a file, since as an argument it could name another file."""
    whole_domains = _in_force(_chosen_crawl()).get("unit") == "domain"
    with TemporaryDirectory(dir=bench().folder) as folder:
        Path(folder, "Seeds").write_text(text, "utf-8", errors="replace")
        found = read_seeds(str(Path(folder, "Seeds")), whole_domains) if text.strip() else SeedList()
    # A line that was left as it was shown stands for the very same seed.
    shown = {parse_seed(seed.as_typed(), whole_domains): seed for seed in known}
    found.seeds = [shown.get(seed, seed) for seed in found.seeds]
    return found


@routes.post("/seeds")
def preview() -> str:
    return render_template("seeds.html", seeds=_given_seeds())


# Starting


@routes.post("/start")
def start() -> Any:
    seeds = _given_seeds()
    try:
        if not seeds.found.seeds:
            raise ScreenError(
                seeds.problem or "Give at least one seed: a site's name, such as example.org, or an address"
            )
        if request.form.get("seeds_mark", mark := _seeds_mark()) != mark and not visit.is_running():
            now = listed(dict.fromkeys(seed.site for seed in _seeds_in_force(_chosen_crawl())), 10)
            raise ScreenError(
                f"Since this form was opened, the seeds have been changed to {now}. "
                "Start again to replace them with those below, or reopen the form to see them"
            )
        crawl = _start(_chosen_crawl(), _changed_arguments(), request.form.get("contact", "").strip(), seeds)
    except UserError as error:
        return _show_form(request.form, seeds, message_of(error))
    notice = (
        Notice(sentence(f"Left out: {listed(seeds.found.problems, 2)}")) if seeds.found.problems else None
    )
    return visit.answer(notice, visit.address("/", {"crawl": crawl}))


@routes.post("/resume")
def resume() -> Any:
    if (crawl := _chosen_crawl()) not in _crawls():
        raise ScreenError("There is no crawl to resume")
    if bench().crawl.running_crawl(study()) != crawl:
        _start(crawl, {}, contact())
    return redirect(visit.address("/", {"crawl": crawl}), 303)


def _changed_arguments() -> dict[str, str]:
    """A field that was emptied is passed too, which takes the remembered value back."""
    crawl = _chosen_crawl()
    in_force, names = _in_force(crawl), FIELDS if crawl == MEMBERS else _FIELDS_OF_TOPICS
    given = {name: " ".join(request.form[name].split()) for name in names if name in request.form}
    if crawl != MEMBERS and not given.get("topic") and (crawl == _NEW_TOPIC or in_force.get("topic")):
        raise ScreenError("Say in a few words what the pages should be about")
    # The form hides the fields of the other rule, and one of them would select that rule.
    if rule := given.get("admit") or in_force.get("admit"):
        given = {name: value for name, value in given.items() if RULE_OF_ARGUMENT.get(name, rule) == rule}
    if given.get("encoder") and (cause := _why_no_encoder()):
        raise ScreenError(cause)
    given |= dict.fromkeys(in_force.keys() & set(request.form.getlist("lift")), "")
    return {name: value for name, value in given.items() if value != in_force.get(name, "")}


def _start(crawl: str, arguments: dict[str, str], address: str, seeds: _Seeds | None = None) -> str:
    """The seeds and arguments are stored before the process starts, so a crawl that is stopped at once has them."""
    if visit.is_running():
        raise ScreenError("A crawl of this study is running. Stop it first")
    if any("\0" in text for text in (*arguments.values(), address)):
        raise ScreenError("A field holds a null character")
    refuse_live_crawl()
    crawls = _crawls()
    crawl = topic_crawl(crawls, arguments) if crawl == _NEW_TOPIC else crawl
    model: type[CrawlArguments] = ExpandArguments if crawl == MEMBERS else FocusedArguments
    record = crawls.get(crawl) or CrawlRecord("forward" if crawl == MEMBERS else "focused")
    if crawl != MEMBERS:
        arguments = arguments | {"name": crawl.removeprefix(TOPIC)}
    remembered = Remembered(model, record.arguments, model.as_given(arguments))
    remembered.parse()
    record.arguments, record.last_run = remembered.to_keep(), time.time()
    record.finished, record.failure, record.is_outage = False, "", False

    with open_stored(bench().location, create=True, coder=bench().coder) as opened:
        view = opened.of(crawl)
        if seeds:
            _store_seeds(view, seeds)
        opened.documents("crawls").put({crawl: asdict(record)})
        opened.documents("workbench").put({"contact": address})
        # The spider that a backlink study remembers takes no forward step, and would refuse this.
        given = {
            name: value for name, value in arguments.items() if (name, record.spider) != ("hops", "backlink")
        }
        bench().crawl.start(view, record.spider, given, address)
    return crawl


def _store_seeds(view: StoredStudy, seeds: _Seeds) -> None:
    wanted = set(seeds.found.seeds)
    change_seeds(view, seeds.found.seeds, [seed for seed in stored_seeds(view) if seed not in wanted])
    if seeds.file:
        import_decisions(view, str(seeds.file))


def refuse_live_crawl() -> None:
    runs = study().runs() if bench().has_study() else []
    archive = runs[-1].get("settings", {}).get("WARC_REPLAY") if runs else ""
    if archive and not bench().crawl.has_setting("WARC_REPLAY"):
        raise ScreenError(
            "This study was read from an archive, and a crawl from here would mix today's web into it. "
            f"Open the workbench with -s WARC_REPLAY={quoted(archive)}"
        )
