"""Main text, dates and authors: how right and how fast, beside trafilatura in one run.

Both start from a page's bytes. trafilatura runs with and without readers' comments, and its speed is
for the text alone, while topiccrawl's one parse always gives the metadata and the links too. The pages
that were held out while the rules were written are scored apart: every fourth for texts, every second for metadata.
"""

import argparse
import sys
import time
from pathlib import Path

import trafilatura

from topiccrawl.pages.parse import parse_page

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.labelled_pages import metadata_scores, own_text_kept, post_scores, recorded_pages, text_scores

TEXT_BY = {
    "topiccrawl": lambda url, body, content_type: parse_page(url, body, content_type).text,
    "trafilatura": lambda url, body, _: trafilatura.extract(body, url=url, include_comments=False) or "",
    "trafilatura with comments": lambda url, body, _: trafilatura.extract(body, url=url) or "",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    data = parser.parse_args().data
    for name in ("news", "articles"):
        compare_texts(data, name)
    compare_metadata(data)
    print(f"blogs, right of the labelled posts: {dict(post_scores(data, parse_page))}")
    for name in ("labs", "webkb"):
        pages = ((page[0], parse_page(*page)) for page in recorded_pages(data, name))
        kept = own_text_kept((url, page.text, page.full_text) for url, page in pages)
        print(f"{name}: the main text has {kept:.1%} of a page's own text")


def compare_texts(data: Path, name: str) -> None:
    pages = recorded_pages(data, name)
    for extractor, text_of in TEXT_BY.items():
        text_of(*pages[0])  # Both load some things on their first call.
        started = time.process_time()
        texts = {page[0]: text_of(*page) for page in pages}
        rate = len(pages) / (time.process_time() - started)
        precision, recall, f1 = text_scores(data, name, texts)
        held_out = text_scores(data, name, dict(list(texts.items())[3::4]))[2]
        print(
            f"{name}, {extractor}: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f} "
            f"(held out {held_out:.3f}); {rate:.0f} pages per CPU-second"
        )


def compare_metadata(data: Path) -> None:
    ours, theirs = {}, {}
    for url, body, content_type in recorded_pages(data, "dated"):
        page, other = parse_page(url, body, content_type), trafilatura.extract_metadata(body, default_url=url)
        ours[url], theirs[url] = (page.published, page.author), (other.date, other.author)
    for extractor, found in (("topiccrawl", ours), ("trafilatura", theirs)):
        dates, authors = metadata_scores(data, found)
        held_dates, held_authors = metadata_scores(data, dict(list(found.items())[1::2]))
        print(
            f"dated, {extractor}: {dates:.1%} of the dates (held out {held_dates:.1%}), "
            f"{authors:.1%} of the first authors (held out {held_authors:.1%})"
        )


if __name__ == "__main__":
    main()
