"""Searching the text of a study's pages."""

from topiccrawl.search.results import GroupCount, Hit, SearchResult, SiteCount, search

__all__ = ["GroupCount", "Hit", "SearchResult", "SiteCount", "search"]
