"""Reading a study's pages site by site: how far each was crawled, and where it links."""
