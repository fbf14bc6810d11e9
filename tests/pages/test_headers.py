from scrapy.http import Headers

from topiccrawl.pages.headers import read_headers
from topiccrawl.pages.parse import parse_page


def test_link_headers_are_split_only_outside_addresses_and_quotes():
    page = parse_page("http://a.org/", b"<p>Reefs", "text/html")
    links = [
        '</a,b;c>; title="one, </no>; rel=next"; REL = "prev next", </style.css>; rel=preload',
        "</de/>;rel=alternate;hreflang=de,</first>; rel=canonical, <broken; rel=next",
    ]
    read_headers("http://a.org/", page, Headers({"Link": links}))
    assert [link.url for link in page.links] == ["http://a.org/a,b;c"]
    assert (page.canonical, page.translations) == ("http://a.org/first", ["http://a.org/de/"])
