"""Focused crawling: what the topic is, which pages belong to it, and which link to follow next.

`crawl` runs one topic. Its `memory` passes each stored page to the `guide`, which keeps all that was seen in a `web`.
There `relevance` judges the pages, one of the `scorers` rates the links, and the `queue` gives the best one. `auto` is
the default scorer, and `tgraph` the published one.
"""
