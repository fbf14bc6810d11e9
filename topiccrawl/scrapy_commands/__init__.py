"""Replacements for commands of `scrapy`."""
