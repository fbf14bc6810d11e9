"""Focused crawling: what the topic is, which pages belong to it, and which link to follow next."""
