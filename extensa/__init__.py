"""Soft type memberships and fuzzy class hierarchies for knowledge graphs."""
