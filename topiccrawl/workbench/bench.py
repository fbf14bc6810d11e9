"""What the workbench keeps between requests. None of it is needed to go on later: that is all in the study."""

import gc
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING, Self

from topiccrawl.console import say, without_passwords
from topiccrawl.errors import UserError
from topiccrawl.files.paths import user_path
from topiccrawl.storage import StoredStudy, coder_name, is_mongodb, open_stored
from topiccrawl.urls.sites import own_domain
from topiccrawl.workbench.crawling import CrawlProcess
from topiccrawl.workbench.finding import Finder
from topiccrawl.workbench.measuring import Measuring
from topiccrawl.workbench.overview import Overview
from topiccrawl.workbench.page_lists import PageLists
from topiccrawl.workbench.review_lists import ReviewLists

if TYPE_CHECKING:
    from topiccrawl.analysis.maps.redrawing import Redrawer

_NOTICES_KEPT = 1000


@dataclass
class Notice:
    """What a screen says after an act. The address names it by its `key`."""

    message: str
    #: The entry of the log that it tells of.
    entry: int = 0
    failed: bool = False
    key: str = field(default_factory=lambda: secrets.token_hex(4))


class Bench:
    def __init__(self, location: str, settings: list[str], coder: str | None = None) -> None:
        self.location = location
        self.coder = coder_name(coder)
        self.name = without_passwords(location) if is_mongodb(location) else Path(location).name
        self._has_study = False
        # A file that is no study is refused now, and a study that is still to be made is not made yet.
        if is_mongodb(location) or "://" in location or user_path(location).exists():
            open_stored(location, create=self._is_blank()).close()
        self._temporary = TemporaryDirectory(prefix="topiccrawl-", ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name)
        self.crawl = CrawlProcess(location, settings)
        self.measuring = Measuring(location, settings)
        self.contact = os.environ.get("TOPICCRAWL_CONTACT", "")
        self.notices: dict[str, Notice] = {}
        self.page_lists = PageLists()
        self.review_lists = ReviewLists()
        self.finder = Finder()
        self._overview: Overview | None = None
        self._redrawers: dict[str, Redrawer] = {}
        self._reading = Lock()
        #: Acts take turns, so that each sees the rows that the one before has left.
        self.acting = Lock()

    def _is_blank(self) -> bool:
        return is_mongodb(self.location) or not user_path(self.location).stat().st_size

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.measuring.stop()
        if self.crawl.close():
            say("The crawl was stopped, and has lost nothing. Open the workbench again, and choose Resume.")
        self._temporary.cleanup()

    def has_study(self) -> bool:
        """Whether any crawl has begun."""
        if not self._has_study:
            with suppress(UserError), open_stored(self.location) as study:
                self._has_study = bool(study.crawls())
        return self._has_study

    def overview(self, study: StoredStudy) -> Overview:
        with self._reading:
            stamp = f"{study.revision()} {study.shown.crawl} {len(study.crawls())}"
            if not self._overview or self._overview.stamp != stamp:
                self._overview = Overview(study, stamp, self._overview)
            return self._overview

    def redrawer(self, crawl: str) -> "Redrawer":
        """The maker of the maps of one crawl's sites. Its libraries are slow to load."""
        from topiccrawl.analysis.maps.redrawing import Redrawer

        return self._redrawers.setdefault(crawl, Redrawer())

    def warm_up(self) -> None:
        """Read the sites and load the slow libraries while the browser is still opening."""
        with suppress(UserError):
            if self.has_study():
                with open_stored(self.location) as study:
                    self.review_lists.of(study, self.overview(study))
        own_domain("example.org")  # This loads the list of public suffixes, which the first decision needs.
        for module in ("topiccrawl.analysis.maps.redrawing", "topiccrawl.scholar.table"):
            import_module(module)
        # Otherwise the cycle collector would look through all of this in the middle of some decision.
        gc.freeze()

    def keep(self, notice: Notice) -> None:
        self.notices[notice.key] = notice
        for key in list(self.notices)[:-_NOTICES_KEPT]:
            self.notices.pop(key, None)
