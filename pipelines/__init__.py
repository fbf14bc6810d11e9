"""Item pipelines: thin wrappers of the rules, and storing."""
