"""Scrapy settings: safe and polite with no option set.

The settings that have a `#:` comment are for users, and `make reference` lists them in docs/reference.md.
"""

import os
import sys

from scrapy.settings import default_settings as _scrapy

from topiccrawl import __version__

BOT_NAME = "topiccrawl"
SPIDER_MODULES = ["topiccrawl.spiders"]
COMMANDS_MODULE = "topiccrawl.scrapy_commands"

# Studies
#: The study of a crawl that names none.
STUDY = os.environ.get("TOPICCRAWL_STUDY")
#: A study whose pages are taken over where the server says that they have not changed. `refresh` sets it.
EARLIER_STUDY = None
#: What Scrapy logs. The crawl reports its own progress.
LOG_LEVEL = "WARNING"
# `topiccrawl.run` turns this off, since its user is not at a shell.
SUGGEST_COMMANDS = True

# Politeness
#: Your e-mail address or project page, for the User-Agent. Set it before you crawl other people's sites.
CONTACT = os.environ.get("TOPICCRAWL_CONTACT")
#: How the crawler names itself. `CONTACT` is added to it.
USER_AGENT = f"topiccrawl/{__version__} (research crawler)"
#: Whether robots.txt is obeyed.
ROBOTSTXT_OBEY = True
#: Seconds between requests to a host, from when each is really sent. Both `www.` forms are one host.
DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0
#: Requests at once to a host.
CONCURRENT_REQUESTS_PER_DOMAIN = 1
#: Requests at once in all.
CONCURRENT_REQUESTS = 256
#: More tries after a network failure, 408, 429 or a passing 5xx. A timeout counts as three.
RETRY_TIMES = 4
#: Seconds that a crawl waits for the network to come back before it stops.
OUTAGE_WAIT = 120.0
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

# Safety
#: Whether certificates are verified.
DOWNLOAD_VERIFY_CERTIFICATES = True
#: A file of more root certificates to trust, as PEM, DER or PKCS #7.
CA_CERTIFICATES = None
#: Private blocks of addresses that links may lead to, such as `10.1.0.0/16`.
PRIVATE_NETWORKS: list[str] = []
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
COOKIES_ENABLED = False

# Limits
#: The most bytes of a response, after decompression.
DOWNLOAD_MAXSIZE = 10_000_000
#: Seconds for a whole response. Of the default, 15 may go to connecting.
DOWNLOAD_TIMEOUT = 30
#: The most characters of a URL.
URLLENGTH_LIMIT = 2083
#: The most clicks from an entry page.
DEPTH_LIMIT = 250
#: The most redirects in a row.
REDIRECT_MAX_TIMES = 10
RESPONSE_MAX_ACTIVE_SIZE = 0  # A response is parsed as it arrives, so none pile up.

# The browser
#: The browser's program, or `none`. By default an installed Chrome, Chromium or Edge, or else Playwright's own.
RENDER_BROWSER = os.environ.get("TOPICCRAWL_BROWSER")
#: Seconds that a page's scripts may run. Waiting for a download or for a host's turn does not count.
RENDER_TIMEOUT = 20

# Backlinks
#: More tries of a query after a passing failure.
BACKLINK_RETRY_TIMES = 6
#: Providers of your own: a class's path for each name.
BACKLINK_PROVIDERS: dict[str, str | None] = {}
BACKLINK_PROVIDERS_BASE = {
    "searxng": "topiccrawl.backlinks.providers.searxng.SearxngProvider",
    "brave": "topiccrawl.backlinks.providers.brave.BraveProvider",
    "serper": "topiccrawl.backlinks.providers.serper.SerperProvider",
    "dataforseo": "topiccrawl.backlinks.providers.dataforseo.DataForSeoProvider",
    "commoncrawl": "topiccrawl.backlinks.providers.commoncrawl.CommonCrawlProvider",
    "file": "topiccrawl.backlinks.providers.file.FileProvider",
    "study": "topiccrawl.backlinks.providers.study.StudyProvider",
}

# Providers
#: The address of your SearXNG instance. This and each setting below default to the variable of the same name.
SEARXNG_URL = None
#: The engines that SearXNG asks, separated by commas. By default the instance's own choice.
SEARXNG_ENGINES = None
#: Your key for Brave's search API.
BRAVE_API_KEY = None
#: Your key for Serper.
SERPER_API_KEY = None
#: Your API login at DataForSEO.
DATAFORSEO_LOGIN = None
#: Your API password at DataForSEO.
DATAFORSEO_PASSWORD = None
#: A folder that holds Common Crawl's host graph, or a release to download, such as `cc-main-2026-apr-may-jun`.
COMMONCRAWL_GRAPH = None
#: The folder for a downloaded release. By default `~/.cache/topiccrawl`.
COMMONCRAWL_CACHE = None
#: The table of links that the provider `file` reads.
BACKLINK_FILE = None
#: The study that the provider `study` reads. By default the crawl's own.
BACKLINK_STUDY = None
#: Another address for Brave.
BRAVE_URL = None
#: Another address for Serper.
SERPER_URL = None
#: Another address for DataForSEO.
DATAFORSEO_URL = None
#: Another address for Common Crawl's downloads.
COMMONCRAWL_URL = None

# Web archives
#: Read an archive in the place of the web: `wayback` or another archive's address; or WARC, ARC or WACZ files,
#: folders of them or quoted patterns, separated by commas.
WARC_REPLAY = None
#: `2019`, `2019-06` or `2019-06-30`. The capture nearest to the middle of that period answers.
REPLAY_DATE = None
#: A capture that was made more than this many days before or after that period is not used.
REPLAY_MARGIN_DAYS = 365
#: A folder to record the crawl in. Each run and each worker adds files of its own, so use one folder for a study.
WARC_RECORD = None
#: A new WARC file is begun past this size.
WARC_FILE_BYTES = 1_000_000_000

# Models
#: A trained classifier. Any spider then stores each page's class.
CLASSIFY_MODEL = None
#: Whether a spider other than `scholar` makes profiles of the homepages that it meets.
SCHOLAR_PROFILES = False
#: Your own model for those profiles. It turns `SCHOLAR_PROFILES` on.
SCHOLAR_MODEL = None
#: The path of a `LinkScorer` class of your own, which orders the links of `focused`.
LINK_SCORER = None

# Several workers
#: `redis://:PASSWORD@HOST:6379/0`, `rediss://...` or `unix://...`. Workers that have it share one crawl.
REDIS_URL = os.environ.get("REDIS_URL")
#: More arguments for the Redis client, as in scrapy-redis.
REDIS_PARAMS = None
#: Seconds without a heartbeat after which a worker counts as dead.
WORKER_TIMEOUT = 15
REDIS_CREW = "topiccrawl.cluster.crew.RedisCrew"

# The crawl reports for itself.
LOGSTATS_INTERVAL = 0
EVENT_LOOP_LAG_THRESHOLD = 0
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {
    "csv": "topiccrawl.crawl.feeds.TextCsvExporter",
    "xml": "topiccrawl.crawl.feeds.TextXmlExporter",
}

TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = None if sys.platform == "win32" else "uvloop.Loop"

# The product's components are in the _BASE settings, so that a user's own are added to them, not put in their place.
ADDONS = {"topiccrawl.net.robots.ContactAddon": 0, "topiccrawl.warc.replay.ReplayAddon": 0}
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("data", "file", "ftp", "ftps", "s3")),
    **dict.fromkeys(("http", "https"), "topiccrawl.net.handler.HttpHandler"),
}
EXTENSIONS_BASE = {
    **_scrapy.EXTENSIONS_BASE,
    "topiccrawl.net.guard.AddressGuard": 0,
    "topiccrawl.net.pacer.Pacer": 0,
    "topiccrawl.net.client.Client": 0,
}
DOWNLOADER_MIDDLEWARES_BASE = {
    **_scrapy.DOWNLOADER_MIDDLEWARES_BASE,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "topiccrawl.backlinks.middleware.BacklinkMiddleware": 40,
    "topiccrawl.net.robots.RobotsMiddleware": 100,
    "topiccrawl.net.plain.PlainSpiderMiddleware": 560,
    "topiccrawl.warc.recording.RecordMiddleware": 945,
    "topiccrawl.warc.replay.ReplayMiddleware": 950,
    "topiccrawl.backlinks.middleware.KeyMiddleware": 990,
    # The handler does these three jobs.
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
    "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
}
ITEM_PIPELINES_BASE = {
    "topiccrawl.pipelines.link_strength.LinkStrengthPipeline": 100,
    "topiccrawl.pipelines.link_coupling.LinkCouplingPipeline": 150,
    "topiccrawl.pipelines.domain_structure.DomainStructurePipeline": 200,
    "topiccrawl.pipelines.blocklist.BlocklistPipeline": 300,
    "topiccrawl.pipelines.evidence.EvidencePipeline": 590,
    "topiccrawl.pipelines.link_evaluation.LinkEvaluationPipeline": 600,
    "topiccrawl.pipelines.classify.ClassifyPipeline": 700,
    "topiccrawl.pipelines.scholar.ScholarPipeline": 800,
    "topiccrawl.pipelines.store.StorePipeline": 1000,
}
