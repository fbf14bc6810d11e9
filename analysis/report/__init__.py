"""A study as one HTML file, for a co-author or a reviewer."""

from .page import study_report, write_report

__all__ = ["study_report", "write_report"]
