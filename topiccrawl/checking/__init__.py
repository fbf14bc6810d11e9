"""Checking a study: a frozen random sample, its coders' answers, and what they say of the members."""
