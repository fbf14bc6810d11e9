"""The rule and the evidence behind the fate of a site or a URL, in words."""

from collections.abc import Iterable, Iterator
from itertools import islice

from topiccrawl.errors import UserError
from topiccrawl.focus.corrections import correction_of
from topiccrawl.reports.links_between import LinkPassage, links_between
from topiccrawl.rules.candidate import verdicts_of
from topiccrawl.rules.evidence import EVIDENCE, NOT_READ
from topiccrawl.sites.seed import Seed, parse_seed
from topiccrawl.sites.tally import stored_tally
from topiccrawl.storage import Page, Site, StoredStudy
from topiccrawl.storage.crawls import TOPIC
from topiccrawl.storage.stored_study import others_index
from topiccrawl.text.wording import counted, tally
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.links import Place
from topiccrawl.urls.sites import site_of

_LINKS_SHOWN = 8
_EXAMPLES_SHOWN = 3
_SOURCES_SEARCHED = 200


def explain(study: StoredStudy, subject: str) -> list[str]:
    """Lines about a site, and about the page too where `subject` is a URL."""
    seed = _address(subject)
    named, name = site_of(seed.url), _site_name(study, seed.url)
    site = next(study.sites(site=name), None)
    links = sorted(study.links(target=name), key=lambda link: -link.weight)
    lines = []
    visit = study.get_pages([page_key(seed.url)], links=True).get(page_key(seed.url))
    if not seed.bare or page_key(seed.url).rstrip("/") not in (name, named):
        lines += _visit_lines(visit) if visit else [f"{seed.url}: not visited"]
        if visit is None:
            lines += _unvisited_lines(study, seed.url, name)
        elif visit.relevance is not None and (correction := correction_of(study, visit.key)):
            lines.append(f"  {correction.describe()}")
    if site is None and not links:
        if visit is None and len(lines) < 2:
            raise UserError(f"the study knows nothing of {subject}: no member links to {name}")
        return lines or [
            f"{name}: no candidate, as no step reaches it from the members, though pages of it were visited"
        ]
    if name != named and "/" not in name:
        lines.append(f"{named} is part of {name}.")
    lines += (
        _site_lines(site)
        if site
        else [f"{name}: never judged, as no step starts from a site that links to it"]
    )
    if links and not (site and site.evidence.get("grounds")):
        shown = ", ".join(f"{link.source} ({link.weight})" for link in links[:_LINKS_SHOWN])
        lines.append(f"  linked from {counted(len(links), 'member')}: {shown}")
    if links:
        passages = links_between(study, links[0].source, name, _EXAMPLES_SHOWN).passages
        lines += (f"    {line}" for passage in passages for line in _passage_lines(passage))
    return lines


def _address(subject: str) -> Seed:
    if (seed := parse_seed(subject) or parse_seed(f"http://{subject}")) is None:
        raise UserError(f"{subject!r} is not a site's name or a URL")
    return seed


def _site_name(study: StoredStudy, url: str) -> str:
    """The site of the study that `url` counts for."""
    named = site_of(url)
    name = (
        study.site_index().owner(url, named)
        or others_index(study.sites(renames=1)).owner(url, named)
        or named
    )
    # A chapter that was turned down has a verdict of its own, although it lies within a member.
    return named if "/" not in name and study.get_sites([named]) else name


def _visit_lines(visit: Page) -> list[str]:
    outcome = f"skipped: {visit.skip}" if visit.skip else "stored"
    detail = visit.detail or (visit.status and f"HTTP {visit.status}")
    lines = [
        f"{visit.url}: {outcome}{f' ({detail})' if detail else ''}, at depth {visit.depth}, {visit.fetched_at}"
    ]
    if visit.skip and visit.links:
        lines.append(f"  leads to {visit.links[0].url}")
    if visit.relevance is not None:
        lines.append(f"  relevance {visit.relevance:.3f}: {'relevant' if visit.relevant else 'not relevant'}")
    lines += (f"  {line}" for line in visit.why)
    if visit.predicted:
        lines.append(f"  Classified as {visit.predicted}, with probability {visit.probability:.2f}")
    if visit.profile:
        lines.append(f"  Homepage of {visit.profile['name']}: {'; '.join(visit.homepage_signs)}")
    return list(dict.fromkeys(lines))  # Format 1 stored some of these lines among the reasons.


def _unvisited_lines(study: StoredStudy, url: str, owner: str) -> list[str]:
    """Only the pages that can link to the URL are read: those of its own site, and those that the tallies name."""
    key, site = page_key(url), site_of(url)
    keys = []
    for source in islice((link.source for link in study.links(target=owner)), _SOURCES_SEARCHED):
        if tally := stored_tally(study, source):
            links = (link for link in tally.outlinks(site) if page_key(link.url) == key)
            keys += [tally.keys[page] for link in links for page in link.sources]
    pages: Iterable[Page] = study.get_pages(keys[:_EXAMPLES_SHOWN], links=True).values()
    reasons: list[str] = []
    if study.topics() and (not study.crawl or study.crawl.startswith(TOPIC)):
        from topiccrawl.focus.recall import explain_waiting

        try:
            in_topic, reasons = explain_waiting(study if study.crawl else study.topic(), url, _EXAMPLES_SHOWN)
            pages = pages or in_topic
        except UserError as error:
            reasons = [f"its priority cannot be worked out: {error}"]
    linking = (
        f'  linked from {page.url} ("{link.anchor}"), but outside the crawl\'s sites or budget'
        for page in pages or study.pages(site, links=True)
        for link in page.links
        if link.site == site and page_key(link.url) == key
    )
    return [*islice(linking, _EXAMPLES_SHOWN), *(f"  {line}" for line in reasons)]


def _site_lines(site: Site) -> list[str]:
    lines = [f"{site.site}: {site.status} (step {site.step}, layer {site.layer})", f"  reason: {site.reason}"]
    facts = {"title": site.title, "kind": site.kind, "also at": ", ".join(site.aliases)}
    facts["accounts"] = ", ".join(site.accounts)
    lines += (f"  {name}: {fact}" for name, fact in facts.items() if fact)
    for rule, passed, detail, *_ in site.evidence.get("checks", ()):
        if not site.reason.endswith(f"{rule}: {detail}") or rule not in (EVIDENCE, NOT_READ):
            lines.append(f"  {'passed' if passed else 'FAILED'}  {rule}: {detail}")
    lines += (f"  {ground}" for ground in site.evidence.get("grounds", ()))
    lines += (
        f"    {points + 0:+.1f}  {name}: {detail}" for name, points, detail in site.evidence.get("signs", ())
    )
    lines += (f"    {example}" for example in site.evidence.get("examples", ()))
    for other in verdicts_of(site):
        if other.site == site.site and other.step != site.step:
            lines += (
                f"  {other.step} step FAILED  {rule}: {detail}" for rule, detail in other.failed.items()
            )
    if site.is_member:
        skips = site.evidence.get("skips")
        lines += [f"  not drawn: {counted(site.undrawn, 'page')} that need a browser"] if site.undrawn else []
        lines.append(f"  crawl: {counted(site.pages, 'page')}, {site.crawl_state}")
        lines += [f"  skipped: {tally(skips)}"] if skips else []
    return lines


def explain_links(study: StoredStudy, one: str, other: str) -> list[str]:
    """Lines with the pages and sentences behind the links between two sites, in both directions."""
    names = [_site_name(study, _address(subject).url) for subject in (one, other)]
    sites = study.get_sites(names)
    for name in names:
        if name not in sites and not any(study.links(target=name)):
            raise UserError(f"the study knows nothing of {name}: it is no member, and none links to it")
    if names[0] == names[1]:
        raise UserError(f"{one} and {other} are both part of {names[0]}. Name two sites")
    lines, counts_content = [], study.own("state").get("counting", "content") == "content"
    for source, target in (names, names[::-1]):
        found = links_between(study, source, target, limit=None)
        read = counted(found.pages_read, "page")
        if found.pages:
            outcome = f"strength {found.weight}, from {found.pages:,} of {read} read"
            outcome += ", as copies and links on most pages count once" * (
                found.weight < found.pages and counts_content
            )
        else:
            outcome = f"no link on {read} read" if found.pages_read else f"unknown, as {source} was not read"
        state = sites[source].crawl_state if source in sites else ""
        lines.append(f"{source} -> {target}: {outcome}{f' ({state})' if state else ''}")
        lines += (f"  {line}" for passage in found.passages for line in _passage_lines(passage))
    return lines


def _passage_lines(passage: LinkPassage) -> Iterator[str]:
    others = f"and on {counted(passage.pages - 1, 'more page')}" if passage.pages > 1 else ""
    facts = [
        f'"{passage.anchor}"',
        "" if passage.place == Place.CONTENT else passage.place,
        passage.rel,
        others,
    ]
    yield f"{passage.page} -> {passage.url} ({', '.join(filter(None, facts))})"
    if passage.is_sentence:
        yield f"  {passage.context}"
