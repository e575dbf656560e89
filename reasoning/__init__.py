"""Fuzzy sets, hierarchy induction, comparison and OWL export."""
