"""Drawing samples of a web, by which the coverage of a collection is judged."""
