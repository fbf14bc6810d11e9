"""The words of sites, and those that set one group of sites apart from the others."""
