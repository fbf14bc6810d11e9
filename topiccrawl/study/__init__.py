"""What users call from Python: `run`, `open_study` and the `Study` that both give. See docs/python-api.md."""

from topiccrawl.storage.records import Page, Site, SiteLink
from topiccrawl.study.running import refresh, run
from topiccrawl.study.study import Study, open_study
from topiccrawl.urls.links import Link
from topiccrawl.urls.skips import Skip

__all__ = ["Link", "Page", "Site", "SiteLink", "Skip", "Study", "open_study", "refresh", "run"]
