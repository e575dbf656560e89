"""Cheung's ontological distributional semantics."""
