"""Answers "does this belong with my examples?" with a probability, for a topic's pages and for sites.

The package consists of plain functions over vectors, links and the user's decisions. It learns from the study alone.
"""
