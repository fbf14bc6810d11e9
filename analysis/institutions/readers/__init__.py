"""Exports of Web of Science, Scopus and OpenAlex, each turned into the same records."""
