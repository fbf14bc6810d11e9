"""Offline analysis of studies and networks."""
