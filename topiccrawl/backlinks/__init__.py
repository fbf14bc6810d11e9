"""Who links to a site: the providers, and what asks them."""
