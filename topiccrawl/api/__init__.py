"""What users call from Python: `run`, `open_study` and the `Study` that both give. See docs/python-api.md."""

from topiccrawl.api.running import refresh, run
from topiccrawl.api.study import Study, open_study
from topiccrawl.study.records import Page, Site, SiteLink
from topiccrawl.urls.links import Link
from topiccrawl.urls.skips import Skip

__all__ = ["Link", "Page", "Site", "SiteLink", "Skip", "Study", "open_study", "refresh", "run"]
