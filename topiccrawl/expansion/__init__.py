"""Growing a few seeds into the member sites of a study."""
