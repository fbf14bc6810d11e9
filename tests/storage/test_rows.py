"""Pages as rows of a table, and back."""

import random
from concurrent.futures import ThreadPoolExecutor

from topiccrawl.storage import Page
from topiccrawl.storage.rows import page_row, row_page


def test_threads_pack_and_unpack_pages_at_the_same_time():
    """The workbench answers each request in a thread of its own."""
    texts = [random.Random(seed).randbytes(20_000).hex() for seed in range(10)] * 200

    def round_trip(text):
        return row_page(page_row(Page("a.org/", "http://a.org/", "a.org", text=text))).text

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(round_trip, texts)) == texts
