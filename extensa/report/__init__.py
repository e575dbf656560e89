"""The page in which a curator reviews a result."""

from extensa.report.page import render_report

__all__ = ["render_report"]
