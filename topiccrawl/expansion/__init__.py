"""Growing seeds into a community of sites."""
