"""A study as users see it from Python.

Each method imports what it needs when it is called. Users' pipelines import this package for `Page`, and a crawl should
not wait for pandas, networkx and the rest because of that.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from topiccrawl import storage
from topiccrawl.collector import collecting_rarely
from topiccrawl.console import printable, say, without_passwords
from topiccrawl.errors import UserError
from topiccrawl.files.paths import existing_path, user_path
from topiccrawl.jobs import perform
from topiccrawl.storage.crawls import RERUNS, TOPIC
from topiccrawl.storage.log import Done
from topiccrawl.storage.records import Page, Site, SiteLink
from topiccrawl.study.values import (
    Location,
    Sheet,
    Sites,
    TableName,
    as_source,
    assignments,
    cell_text,
    entries,
    is_several,
    named_values,
    one_value,
    whole_number,
)

if TYPE_CHECKING:
    from pandas import DataFrame

    from topiccrawl.analysis.maps.network_map import NetworkMap
    from topiccrawl.analysis.methods.paragraph import Methods
    from topiccrawl.checking.results import CheckResult
    from topiccrawl.expansion.robustness.result import Robustness
    from topiccrawl.reports.exports import Export

_CRAWL_AGAIN = 'topiccrawl.run("expand", study=study)'
_NEXT_STEPS = 'Try study.members(), study.table("pages"), study.search(query) or study.map().'


def open_study(location: Location, create: bool = False, coder: str | None = None) -> "Study":
    """Open the study in an SQLite file or at a `mongodb://` URI; with `create`, start one if there is none.

    Decisions are logged under the name `coder`, by default that in the variable TOPICCRAWL_CODER.
    """
    location = os.fspath(location)
    with storage.open_stored(location, create, coder) as stored:
        # A notebook may change its folder later.
        return Study(
            location if storage.is_mongodb(location) else str(user_path(location).absolute()), stored.coder
        )


class Study:
    """A study's tables, searches, maps and decisions. `topiccrawl.run` and `topiccrawl.open_study` give one.

    Each call opens the study anew, so it sees a running crawl and leaves nothing to close. Within `with`, the study
    stays open, which is quicker for many calls. Wherever a function takes a study's path, it takes this too.
    """

    def __init__(self, location: str, coder: str = "", topic: str = "") -> None:
        self._location = location
        self._topic = topic
        self._held: storage.StoredStudy | None = None
        #: The name under which decisions are logged.
        self.coder = coder

    def __enter__(self) -> Self:
        self._held = self._held or storage.open_stored(self._location)
        return self

    def __exit__(self, *_: object) -> None:
        if self._held:
            self._held.close()
        self._held = None

    def __fspath__(self) -> str:
        if self._topic:
            raise UserError(f"this call takes the whole study, and not its topic {self._topic}")
        return self._location

    def __repr__(self) -> str:
        from topiccrawl.reports.status import status_lines, topic_line

        try:
            with self._opened() as stored:
                lines = (
                    [topic_line(stored, self._topic)] if self._topic else status_lines(stored, runs_shown=0)
                )
        except UserError as error:
            return f"Study: {without_passwords(self._location)} cannot be read: {error}"
        return printable("\n".join([*lines, _NEXT_STEPS]))

    @contextmanager
    def _opened(self) -> Iterator[storage.StoredStudy]:
        with ExitStack() as opened:
            stored = (self._held or opened.enter_context(storage.open_stored(self._location))).whole
            stored.coder = storage.coder_name(self.coder)
            yield stored.topic(self._topic) if self._topic else stored

    def _whole(self) -> AbstractContextManager[storage.StoredStudy]:
        """For the calls that are about the members, and would mislead if a topic answered them."""
        os.fspath(self)
        return self._opened()

    def topic(self, name: str | None = None) -> "Study":
        """One topic of the study, by default the latest, with the same methods."""
        with self._opened() as stored:
            return Study(self._location, self.coder, stored.topic(name).crawl.removeprefix(TOPIC))

    # Reading

    def table(
        self,
        name: TableName,
        *,
        text: bool = False,
        full_text: bool = False,
        no_copies: bool = False,
        all: bool = False,
        relevant: bool | None = None,
        classes: str | Iterable[str] = (),
        language: str | Iterable[str] = (),
        published_from: str | date | None = None,
        published_to: str | date | None = None,
        since: str | date | None = None,
        search: str | None = None,
        external: bool = False,
        by: str | None = None,
    ) -> "DataFrame":
        """A table of `topiccrawl export`, whose options the other arguments are.

        `sites` has the rejected sites too. `pages` has the members' pages, or with `relevant` a topic's on any site.
        """
        from topiccrawl.study.tables import TableRequest

        request = TableRequest(
            name=name,
            text=text,
            full_text=full_text,
            no_copies=no_copies,
            all=all,
            relevant=relevant,
            classes=entries(classes),
            language=entries(language),
            published_from=cell_text(published_from),
            published_to=cell_text(published_to),
            since=cell_text(since),
            search=None if search is None else one_value("search", search),
            external=external,
            by=one_value("by", by),
        )
        with self._opened() as stored:
            return _frame(request.table(stored))

    def members(self) -> "DataFrame":
        """The rows of `table("sites")` that are in: the seeds, and the sites that have joined them."""
        return self.table("sites").query("status != 'rejected'")

    def write_markdown(
        self,
        folder: Location,
        *,
        no_copies: bool = False,
        all: bool = False,
        relevant: bool | None = None,
        search: str | None = None,
    ) -> None:
        """Write each page as a Markdown file. The filters are those of `table`."""
        from topiccrawl.study.tables import TableRequest

        request = TableRequest(name="pages", no_copies=no_copies, all=all, relevant=relevant, search=search)
        with self._opened() as stored:
            request.write_markdown(stored, user_path(folder))

    def search(
        self, query: str, by: str | None = None, *, every_match: bool = False, limit: int | None = None
    ) -> "DataFrame":
        """The pages that match, the best first, each with its first match in context.

        A query has words, "phrases", prefixes*, AND, OR, NOT and brackets. With `by`, the rows count the hits by
        `site`, `community` or a tag's field, and `hits` is NaN where no site was read.
        """
        from topiccrawl.study.tables import search_table

        with self._opened() as stored:
            result, (columns, rows) = search_table(
                stored, one_value("query", query), one_value("by", by), every_match
            )
        say(result.describe())
        return _frame((columns, islice(rows, limit)))

    def why(self, subject: str, other: str | None = None) -> None:
        """Print why a site is in or out, or what became of a URL. For two sites, print the sentences that link them."""
        from topiccrawl.reports.explain import explain, explain_links

        subject, other = one_value("subject", subject), one_value("other", other)
        with self._opened() as stored:
            lines = explain_links(stored, subject, other) if other else explain(stored, subject)
        print(printable("\n".join(lines)))

    def map(
        self,
        *,
        color: str = "community",
        title: str = "",
        resolution: float = 1.0,
        search: str | None = None,
        select: Mapping[str, object] | None = None,
        layer: int | None = None,
        network: Literal["direct", "co-inlink", "co-outlink", "moves"] = "direct",
    ) -> "NetworkMap":
        """The map, which shows itself as a cell's last line. `topiccrawl.analysis.write_map` saves it.

        `color` names a field, such as a tag's, and `search` colours the sites by their hits for a query. `select` keeps
        the sites with certain values, as in `{"core": "yes"}`. `topiccrawl.analysis.map_source` has more options.
        """
        from topiccrawl.analysis import MapOptions, map_source

        return map_source(
            self._location,
            MapOptions(color=color, title=title, resolution=resolution),
            network=network,
            layer=None if layer is None else whole_number("layer", layer),
            topic=self._topic or None,
            select={
                field: list(map(cell_text, values if is_several(values) else [values]))
                for field, values in named_values("select", select).items()
            },
            search=search,
        )

    def pages(self, site: str | None = None, text: bool = False, links: bool = False) -> Iterator[Page]:
        """Every stored page, one at a time, so that a corpus of any size fits in memory."""
        from topiccrawl.sites.naming import choice_of

        with self._opened() as stored:
            yield from stored.pages(site and choice_of(site).seed.site, text, links)

    def sites(self, **where: str) -> Iterator[Site]:
        """The seeds and candidates, with their evidence. `where` selects by `site`, `status` or `step`."""
        if where.get("status", "seed") not in ("seed", "included", "rejected"):
            raise UserError(f"a site's status is seed, included or rejected, and not {where['status']!r}")
        with self._opened() as stored:
            return iter(list(stored.sites(**where)))

    def links(self, **where: str) -> Iterator[SiteLink]:
        """The links from members to other sites. `where` selects by `source` or `target`."""
        with self._opened() as stored:
            yield from stored.links(**where)

    def put_pages(self, pages: Sequence[Page]) -> None:
        """Store pages that you have from elsewhere."""
        with self._opened() as stored:
            stored.put_pages(pages)

    # Deciding. Each call is one entry of the history.

    def include(self, *sites: Sites, note: str = "", undo: bool = False, page: bool = False) -> None:
        """Keep sites, whatever the rules say. `undo` leaves them to the rules again.

        Give names, a list, a file or a DataFrame. With `page`, these are URLs that are relevant to the topic.
        """
        self._decide(sites, True, note, undo, page)

    def exclude(self, *sites: Sites, note: str = "", undo: bool = False, page: bool = False) -> None:
        """Reject sites, or with `page` a topic's pages. It takes what `include` takes, and deletes nothing."""
        self._decide(sites, False, note, undo, page)

    def _decide(self, sites: Sequence[Sites], keep: bool, note: str, undo: bool, page: bool) -> None:
        from topiccrawl.study.deciding import decide_pages, decide_sites

        with self._opened() as stored, _sources(sites) as sources:
            decide, view = (decide_pages, stored.topic(self._topic)) if page else (decide_sites, stored.whole)
            _told(stored, decide(view, sources, keep, one_value("note", note), undo))

    def tag(self, *sites: "Sites | Mapping[str, object]", note: str = "", **tags: object) -> None:
        """Tag sites in fields of your own: `study.tag(sites, sector="charity")`. None takes a tag off.

        A dictionary after the sites gives fields whose names Python cannot spell. For a value of its own for each site,
        give only a sheet or DataFrame, with a column `site` and one for each field.
        """
        from topiccrawl.study.deciding import tag_sites

        if sites and isinstance(last := sites[-1], Mapping):
            sites, tags = sites[:-1], {**last, **tags}
        values = {field: one_value(f"the tag {field}", value) for field, value in tags.items()}
        with self._opened() as stored, _sources(sites) as sources:
            if not (values or all(map(existing_path, sources))):
                raise UserError(
                    'give sites and their tags, as in tag("lab.org", sector="charity"), or a sheet'
                )
            for done in tag_sites(stored.whole, sources, values, one_value("note", note)):
                _told(stored, done)

    def name(self, site: str, name: str) -> None:
        """Name the community that holds `site`, for every later map and report. An empty name takes yours off."""
        from topiccrawl.study.deciding import name_community_of

        with self._whole() as stored:
            _told(stored, name_community_of(stored, one_value("site", site), one_value("name", name)))

    def merge(self, *sites: Sites, note: str = "", undo: bool = False) -> None:
        """Make sites one, under the name of the first. A sheet or DataFrame has the columns `site` and `into`."""
        from topiccrawl.study.deciding import merge_sites

        with self._opened() as stored, _sources(sites) as sources:
            names = "\n".join(sources).splitlines()
            _told(stored, merge_sites(stored.whole, names, one_value("note", note), undo))

    def seeds(
        self, *, add: "Sites | None" = None, remove: "Sites | None" = None, note: str = ""
    ) -> list[str]:
        """The seeds, after any that you add or remove. The next crawl gives the study of the new list."""
        from topiccrawl.sites.registry import stored_seeds
        from topiccrawl.study.deciding import change_seeds

        with self._opened() as stored, ExitStack() as files:
            new, old = ([] if one is None else [files.enter_context(as_source(one))] for one in (add, remove))
            change_seeds(stored.shown, new, old, one_value("note", note))
            return [seed.as_typed() for seed in stored_seeds(stored.shown)]

    def history(self) -> "DataFrame":
        """Every decision, the oldest first: who did what, when and why."""
        from topiccrawl.reports.history import history, history_table

        with self._opened() as stored:
            return _frame(history_table(history(stored)))

    def undo(self, entry: int | None = None, note: str = "") -> None:
        """Take an entry of the history back, by default your latest. Undoing an undo makes the decision again."""
        from topiccrawl.reports.history import undo

        number = None if entry is None else whole_number("entry", entry)
        with self._opened() as stored:
            _told(stored, undo(stored.whole, number, one_value("note", note)))

    # Checking and reporting

    def robustness(
        self, *, fetch: bool = False, settings: Mapping[str, object] | None = None
    ) -> "Robustness":
        """Judge the sites again without each seed and at other thresholds. `table("sites")` then has `support`.

        `fetch` first gets the pages that these reruns lack, with the `settings` of a crawl.
        """
        from topiccrawl.analysis.measures.robustness import measure_robustness

        if fetch:
            perform_with(settings, "crawl", RERUNS, f"-astudy={os.fspath(self)}")
        with self._whole() as stored, collecting_rarely():
            return measure_robustness(stored, progress=say)

    def draw(self, size: int | None = None) -> "DataFrame":
        """Draw and freeze a blind sample of `size` sites, and give its sheet. Without a size, give the sheet again."""
        from topiccrawl.checking.sample import draw, existing_coding
        from topiccrawl.checking.sheets import blind_sheet

        with self._whole() as stored:
            if size is not None:
                _told(stored, draw(stored, whole_number("size", size)))
            return _frame(blind_sheet(stored, existing_coding(stored).sample))

    def answer(self, sheet: Sheet, *, coder: str | None = None, rule: bool = False, note: str = "") -> None:
        """Store the coder's yes, no or ? from the sheet's column `belongs`. With `rule`, they settle conflicts."""
        from topiccrawl.checking.sheets import hand_in

        with self._whole() as stored, as_source(sheet) as source:
            stored.coder = storage.coder_name(self.coder if coder is None else coder)
            _told(stored, hand_in(stored, source, one_value("note", note), is_rulings=rule))

    def check(self) -> "CheckResult":
        """The sample's `precision` and `recall`, each with `value`, `low` and `high`, and the coders' `agreement`."""
        from topiccrawl.checking.results import current_check

        with self._whole() as stored:
            if result := current_check(stored):
                return result
        raise UserError("no sample has been drawn yet. Draw one: study.draw(100)")

    def methods(self) -> "Methods":
        """A paper's methods paragraph, with its sources and the commands that repeat the study."""
        from topiccrawl.analysis import describe_methods

        return describe_methods(self)

    def report(self, out: Location = "report.html") -> Path:
        """Write one HTML file for a co-author or reviewer."""
        from topiccrawl.analysis.report import write_report

        return write_report(self, out)

    def copy(self, to: Location, *, text: bool = True) -> "Study":
        """Copy the study to a new file or database. Without `text`, the copy can be published."""
        from topiccrawl.study.copying import copy_and_tell

        with self._whole() as stored:
            copy_and_tell(stored, os.fspath(to), text)
        return open_study(to, coder=self.coder)


def perform_with(settings: Mapping[str, object] | None, *command: str) -> None:
    perform([*command, *assignments("-s", {"SUGGEST_COMMANDS": False, **named_values("settings", settings)})])


@contextmanager
def _sources(given: Sequence[object]) -> Iterator[list[str]]:
    with ExitStack() as files:
        yield [files.enter_context(as_source(sites)) for sites in given or [()]]


def _told(stored: storage.StoredStudy, done: Done) -> None:
    from topiccrawl.study.deciding import follow_up

    follow_up(stored, done, _CRAWL_AGAIN)


def _frame(table: "Export") -> "DataFrame":
    from pandas import DataFrame

    columns, rows = table
    return DataFrame(list(rows), columns=list(columns))
