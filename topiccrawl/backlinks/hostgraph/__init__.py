"""Common Crawl's host graph: getting its files, and searching them."""
