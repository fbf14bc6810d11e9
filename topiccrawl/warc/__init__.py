"""Web archives: recording a crawl as WARC files, and answering a crawl from them."""
