"""Text as words and word vectors, for every feature that reads English or Chinese."""
