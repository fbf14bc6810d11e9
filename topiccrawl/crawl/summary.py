"""What a run says while it goes on and when it ends."""

import time
from collections import Counter
from datetime import UTC, datetime
from itertools import islice
from statistics import median_low

from topiccrawl.console import bar, has_status_line, say, show_status
from topiccrawl.crawl.base import Crawl
from topiccrawl.crawl.hosts import HostQueues
from topiccrawl.crawl.outage import NO_ANSWER
from topiccrawl.crawl.rendering import INSTALL_COMMAND
from topiccrawl.errors import OutageError, UserError
from topiccrawl.shell import quoted
from topiccrawl.storage import StoredStudy
from topiccrawl.text.wording import counted, duration, tally
from topiccrawl.urls.skips import PASSING_SKIPS

_STATUS_SECONDS = 0.25
_LOG_SECONDS = 15
_PROGRESS_SECONDS = 1
_SEEDS_NAMED = 3
_PAGES_DATED = 200


class Summary:
    def __init__(self, crawl: Crawl, hosts: HostQueues, suggests_commands: bool) -> None:
        self._suggests_commands = suggests_commands
        self._crawl = crawl
        self._hosts = hosts
        self._counts: Counter[str] = hosts.visitor.counts
        self._has_status_line = has_status_line()
        self._started = self._shown = time.monotonic()
        #: The crawl's own words. They are kept here, since another thread cannot safely ask the crawl for them.
        self.progress, self._asked = "", 0.0
        self._pages_left = 0.0

    def show_progress(self) -> None:
        """Redraw the status line where there is one, and print the progress now and then elsewhere."""
        now, pages = time.monotonic(), self._counts[""]
        if now - self._asked > _PROGRESS_SECONDS:
            self.progress, self._asked = self._crawl.progress(), now
            if self._has_status_line:  # Only the bar needs this, and it goes through every site.
                self._pages_left = self._crawl.pages_left()
        if now - self._shown > (_STATUS_SECONDS if self._has_status_line else _LOG_SECONDS):
            self._shown = now
            if self._has_status_line:
                share = pages / (pages + self._pages_left + self._hosts.held + 1)
                show_status(f"{bar(share)} {self._progress_line()}")
            else:
                say(self._progress_line())

    def _progress_line(self) -> str:
        pages, seconds, hosts = self._counts[""], time.monotonic() - self._started, self._hosts
        queued = self._crawl.backlog.queued() + hosts.held
        parts = [
            f"{duration(seconds)}: {counted(pages, 'page')} ({pages / seconds:.1f}/s)",
            self.progress,
            f"{self._counts.total() - pages:,} skipped",
            # A crawl that chooses each URL at the last moment has no queue here.
            f"{queued:,} queued" if queued > hosts.busy_hosts else "",
            f"{counted(hosts.busy_hosts, 'host')} busy",
        ]
        return ", ".join(filter(None, parts))

    def closing_lines(self, ending: str | None, reason: str) -> list[str]:
        """`ending` says why a finished crawl ended; `reason` is Scrapy's, for one that was stopped."""
        crawl = self._crawl
        skips = crawl.study.count_visits("skip")
        seconds = time.monotonic() - self._started
        how = f"Finished in {duration(seconds)}: {ending}" if ending else f"Stopped early ({reason})"
        lines = [
            f"{how}.",
            f"Pages: {skips.pop('', 0):,} stored in {crawl.study.name}, {self._counts['']:,} by this run.",
        ]
        if skips:
            lines.append(f"Skipped URLs: {tally(skips)}.")
        if bad_links := self._hosts.visitor.bad_links:
            lines.append(f"Skipped links: {counted(bad_links, 'malformed URL')}.")
        if not ending:
            return [*lines, *["Run the same command again to go on from here."] * self._suggests_commands]
        if passing := sum(skips.get(skip, 0) for skip in PASSING_SKIPS):
            lines.append(f"The same command would try {counted(passing, 'failed URL')} again.")
        study = quoted(crawl.study.name)
        steps = [f"  {step.replace('STUDY', study)}" for step in crawl.next_steps()]
        is_idle = not self._counts[""] and getattr(crawl.arguments, "revisit", None) is None
        if is_idle and (age := _age(crawl.study)):
            lines.append(f"Its pages are {age}, and a rerun does not ask for them again: refresh does.")
            steps.append(f"  topiccrawl refresh {study} --study NEW.sqlite")
        lines += [*crawl.summary(), *self._script_only_lines()]
        return [*lines, "Next:", *steps] if self._suggests_commands else lines

    def _script_only_lines(self) -> list[str]:
        crawl = self._crawl
        sites = [site for site in crawl.study.members() if site.crawl_state == "script-only" or site.undrawn]
        if not sites:
            return []
        line = f"Script-only: {counted(len(sites), 'site')} whose pages scripts draw."
        if not any(site.undrawn for site in sites):
            return [f"{line} The browser could not run them; `why` on a page says what failed."]
        remedy = (
            "allow a browser with -a render=auto"
            if crawl.arguments.render == "never"
            else f"get a browser with `{INSTALL_COMMAND}`"
        )
        return [f"{line} To read such sites, {remedy}, and run the same command again."]


def _age(study: StoredStudy) -> str:
    """Such as `34 days old (2027-01-31)`, by the middle one of some pages. It is empty if there are none."""
    if not (times := [page.fetched_at for page in islice(study.pages(), _PAGES_DATED) if page.fetched_at]):
        return ""
    fetched = datetime.fromisoformat(median_low(times))
    days = (datetime.now(UTC) - fetched).days
    return f"{counted(days, 'day') if days > 0 else 'less than a day'} old ({fetched:%Y-%m-%d})"


def check_seeds_answered(crawl: Crawl) -> None:
    """Raise `UserError` if none of the seeds has ever given a page, and `OutageError` if none even answered."""
    names = {seed.site for seed in crawl.seeds}
    sites = [site for site in crawl.study.sites(status="seed") if names & set(site.names)]
    if sites and not any(site.pages for site in sites):
        skips = {site.site: site.evidence.get("skips", {}) for site in sites}
        causes = [f"{name} ({tally(found) or 'not asked'})" for name, found in skips.items()]
        more = f" and {len(causes) - _SEEDS_NAMED} more" if len(causes) > _SEEDS_NAMED else ""
        is_outage = all(found and found.keys() <= NO_ANSWER for found in skips.values())
        kind = OutageError if is_outage else UserError
        raise kind(f"no seed gave a page: {', '.join(causes[:_SEEDS_NAMED])}{more}")
