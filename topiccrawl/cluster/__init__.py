"""Several workers on one crawl: the frontier in Redis, and the parts for scrapyd."""
