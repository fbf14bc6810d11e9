"""Downloading, safely and politely."""
