"""A person's degrees and posts, and the institutions where they were held."""
