"""Real pages whose main text, date or author is known, and the scores of an extractor on them."""

import csv
import re
import runpy
from collections import Counter, defaultdict
from urllib.parse import unquote

from warcio import ArchiveIterator

from topiccrawl.urls.addresses import web_url
from topiccrawl.urls.sites import site_of


def recorded_pages(data, name):
    """The URL, body and Content-Type of each HTML page in the recorded web `name`."""
    with (data / "webs" / f"{name}.warc.gz").open("rb") as stream:
        return [
            (web_url(record.rec_headers["WARC-Target-URI"]), record.content_stream().read(), content_type)
            for record in ArchiveIterator(stream)
            if record.rec_type == "response"
            and record.http_headers.get_statuscode() == "200"
            and "html" in (content_type := record.http_headers.get("Content-Type", ""))
        ]


def text_scores(data, name, texts):
    """Precision, recall and F1 of `texts`, which are by URL, against the true texts of the same pages."""
    scorer = runpy.run_path(str(data / "bin" / "score-text"))
    true = scorer["read"](data / "webs" / f"{name}.texts.jsonl.gz")
    found = {unquote(url): text for url, text in texts.items()}
    return scorer["score"]({url: true[url] for url in found}, found)


def metadata_scores(data, found):
    """The shares of right dates and of right first authors in `found`, which has both by URL."""
    with (data / "webs" / "dated.tsv").open(encoding="utf-8", newline="") as stream:
        true = {row["url"]: row for row in csv.DictReader(stream, delimiter="\t")}
    dates = sum(date == true[url]["published"] for url, (date, _) in found.items())
    authors = sum(_first(names) == _first(true[url]["author"]) for url, (_, names) in found.items())
    return dates / len(found), authors / len(found)


def post_scores(data, parse):
    """Of the labelled blog posts, how many `parse` gives the right date, author, title, and both ends of the text."""
    with (data / "webs" / "blogs.pages.tsv").open(encoding="utf-8", newline="") as stream:
        true = {
            unquote(row["url"]): row for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
        }
    right = Counter()
    for recorded in recorded_pages(data, "blogs"):
        if row := true.get(unquote(recorded[0])):
            page = parse(*recorded)
            text, first, last = (
                re.sub(r"[\s\u200b]", "", one) for one in (page.text, row["first20"], row["last20"])
            )
            right["posts"] += 1
            right["date"] += page.published == row["date"]
            right["author"] += page.author == row["author"]
            right["title"] += page.own_title == row["title"]
            right["ends"] += text.startswith(first) and text.endswith(last)
    return right


def _first(authors):
    return re.split(r"[;,]| (?:and|und|/) ", authors or "")[0].strip(" .").casefold()


def own_text_kept(pages):
    """The mean share of a page's own text that is in its main text. `pages` are triples of URL, main and full text.

    Nobody labelled these pages. A line counts as a page's own if at most a quarter of its site's pages have it.
    """
    sites = defaultdict(list)
    for url, text, full_text in pages:
        sites[site_of(url)].append((set(text.splitlines()), set(full_text.splitlines())))
    shares = []
    for texts in sites.values():
        counts = Counter(line for _, lines in texts for line in lines)
        for main, lines in texts:
            own = {line for line in lines if counts[line] <= max(1, len(texts) // 4)}
            if (length := sum(map(len, own))) > 100:
                shares.append(sum(map(len, own & main)) / length)
    return sum(shares) / len(shares)
