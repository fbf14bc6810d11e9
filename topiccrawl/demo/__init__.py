"""A small synthetic academic web, served on loopback."""
