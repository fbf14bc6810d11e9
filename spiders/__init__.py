"""The spiders: thin plans over the crawl core."""
