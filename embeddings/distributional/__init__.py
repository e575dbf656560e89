"""Herbelot's distributional individuals."""
