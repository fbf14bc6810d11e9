"""From format 1, in which all crawls shared one set of verdicts, to format 2."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import Any

from topiccrawl.storage.crawls import MEMBERS, TOPIC, CrawlRecord
from topiccrawl.storage.documents import Documents
from topiccrawl.storage.draft import Draft
from topiccrawl.storage.records import Site, SiteLink
from topiccrawl.storage.rows import from_json, row_page, to_json, visit_row
from topiccrawl.storage.store import BLOBS, LINKS, PAGES, VERDICTS, VISITS, Row, Store, Table
from topiccrawl.storage.stored_study import StoredStudy, index_of

OLD_SITES = Table(
    "sites",
    ("site",),
    tuple("status step layer reason pages crawl_state url title subhosts aliases evidence".split()),
)
OLD_LINKS = Table("links", ("source", "target"), ("weight",))
_OLD_COLLECTIONS = ("seeds", "curation", "recipes", "focused", "open-waves", "workers")
_CRAWL_OF_SPIDER = {"forward": MEMBERS, "backlink": MEMBERS, "expand": MEMBERS, "focused": f"{TOPIC}topic"}
_NOT_REMEMBERED = {"seeds", "study", "revisit", "colink"}
_ROWS_AT_ONCE = 1000


def upgrade(draft: Draft) -> list[str]:
    old = draft.base
    # The new rows start empty, also where a migration by version 0.2 has broken off.
    for table in (VISITS, VERDICTS, LINKS, BLOBS, OLD_SITES, OLD_LINKS):
        draft.delete(table, {})
    for collection in (*_OLD_COLLECTIONS, "decisions/sites"):
        Documents(draft, collection).clear()
    _write_crawls(old, draft)
    draft.defer(VISITS, partial(_write_visits, old, draft))
    return []


def _write_crawls(old: Store, new: Store) -> None:
    """Give each crawl its arguments and the seeds, and one of them the sites and links."""
    study, meta = StoredStudy(new, ""), Documents(old, "meta")
    records = _crawl_records(old)
    study.documents("crawls").put({name: asdict(record) for name, record in records.items()})
    for name in records:
        study.of(name).own("seeds").put(dict(Documents(old, "seeds").items()))

    if recipes := dict(Documents(old, "recipes").items()):
        recipe = recipes.get("forward") or next(iter(recipes.values()))
        asked: dict[str, Any] = next(
            (one["arguments"] for step, one in recipes.items() if step.endswith("back")), {}
        )
        kept = {name: recipe[name] for name in ("universities", "keywords")}
        kept |= {name: asked.get(name) for name in ("provider", "full_counts")}
        study.of(MEMBERS).own("criteria").put(kept | {"steps": list(recipes)})
        study.of(MEMBERS).own("state").put({"steps": meta.get("steps", {})})
    if topic := Documents(old, "focused").get("topic"):
        view = study.of(_CRAWL_OF_SPIDER["focused"])
        view.blobs("topic").put("topic", to_json(topic).encode())
        view.own("state").put({"crawl": Documents(old, "focused").get("crawl", {})})

    decisions = dict(Documents(old, "curation").items())
    for decision in decisions.values():
        decision["was"] = asdict(_site(decision["was"]))
    study.decisions("sites").put(decisions)
    sites = list(_old_sites(old))
    for site in sites:
        site.decided = site.site in decisions
    links = (SiteLink(**row) for row in old.scan(OLD_LINKS, {}, OLD_LINKS.columns))
    shown = study.of(
        max(reversed(records), key=lambda n: (n == MEMBERS, n.startswith(TOPIC)), default=MEMBERS)
    )
    shown.change_web(sites, (), links, ())
    shown.own("state").put({"counting": meta.get("counting", "content")})


def _crawl_records(old: Store) -> dict[str, CrawlRecord]:
    """In the order of their last runs."""
    records: dict[str, CrawlRecord] = {}
    unfinished = {_CRAWL_OF_SPIDER.get(name, name) for name, _ in Documents(old, "open-waves").items()}
    for number, (_, run) in enumerate(Documents(old, "runs").items()):
        name = _CRAWL_OF_SPIDER.get(run["spider"], run["spider"])
        record = records[name] = records.pop(name, CrawlRecord())
        record.spider, record.last_run, record.finished = run["spider"], number, name not in unfinished
        passed_over = _NOT_REMEMBERED | (
            {"max_pages"} if run["arguments"].get("revisit") is not None else set()
        )
        record.arguments |= {key: value for key, value in run["arguments"].items() if key not in passed_over}
    for name, record in records.items():
        if name == MEMBERS:  # Format 1 had only the published rules, and each step kept its own thresholds.
            recipes = {step: one["arguments"] for step, one in Documents(old, "recipes").items()}
            for key, value in (item for step in sorted(recipes) for item in recipes[step].items()):
                if key not in _NOT_REMEMBERED | {"provider", "full_counts"} and key not in record.arguments:
                    record.arguments[key] = value
            record.arguments |= _last_thresholds(recipes) | {"admit": "strength"}
        record.arguments = {key: value for key, value in record.arguments.items() if value is not None}
    return records


def _last_thresholds(recipes: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """An `expand` without a provider recorded the defaults, though the back steps kept their own values."""
    own = {
        "back": ("min_back_pages", "max_measured", "min_country_links", "min_org_links", "evaluators"),
        "back-forward": ("min_back_forward_links", "min_coupling"),
        "forward-back": ("min_forward_back_pages",),
    }
    return {key: recipes[step][key] for step in own.keys() & recipes.keys() for key in own[step]}


def _old_sites(old: Store) -> Iterator[Site]:
    for row in old.scan(OLD_SITES, {}, OLD_SITES.columns):
        yield _site(row | {"aliases": from_json(row["aliases"]), "evidence": from_json(row["evidence"])})


def _site(fields: Row) -> Site:
    site = Site(**fields)
    site.subhosts = bool(site.subhosts)
    if judged := site.evidence.pop("judged", None):
        site.evidence["verdicts"] = [
            [name, step, layer, _checks(failed, measures), subhosts]
            for name, step, layer, failed, measures, subhosts in judged
        ]
    return site


def _checks(failed: dict[str, str], measures: dict[str, list[Any]]) -> list[list[Any]]:
    """Format 1 kept a step's failed rules apart from what they had measured."""
    measured = {rule: [argument, found, needed] for argument, (rule, found, needed) in measures.items()}
    rules = dict.fromkeys([*measured, *failed])
    return [[rule, rule not in failed, failed.get(rule, ""), *measured.get(rule, ())] for rule in rules]


def _write_visits(old: Store, new: Store) -> None:
    """A page is a visit of the crawl that fetched it, of the members that counted it, and of the topic."""
    has_members = any(Documents(old, "recipes").items())
    index = index_of(site for site in _old_sites(old) if has_members and site.is_member)
    topic = _CRAWL_OF_SPIDER["focused"]
    pages = map(row_page, old.scan(PAGES, {}, [one for one in PAGES.columns if one not in ("text", "links")]))
    while some := list(islice(pages, _ROWS_AT_ONCE)):
        rows = []
        for page in some:
            page.crawl = _CRAWL_OF_SPIDER.get(page.crawl, page.crawl or MEMBERS)
            if page.crawl == topic or page.relevance is not None:
                rows.append(visit_row(topic, page))
            page.relevance = page.relevant = None
            others = {page.crawl, *([MEMBERS] if index.owner(page.url, page.site) else [])} - {topic}
            rows += (visit_row(crawl, page) | {"asked": 1} for crawl in others)
        new.put(VISITS, rows)
