"""The crawl core that every spider runs on. docs/architecture.md describes it."""
