"""Vectors for entities, from files, encoders or text."""
