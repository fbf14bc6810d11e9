"""A paragraph for a paper's methods section, from a study's own record."""

from .paragraph import Methods, describe_methods

__all__ = ["Methods", "describe_methods"]
