"""Readers for the syntaxes that graphs and ontologies come in."""
