"""URLs, sites, and which belongs to which."""
