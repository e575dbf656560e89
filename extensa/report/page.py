"""One offline page, assembled from its template, styles, scripts and data."""

from typing import Any


def render_report(kb: Any) -> str:
    """Render a result as one HTML page."""
    return "<!doctype html><title>extensa</title>"
