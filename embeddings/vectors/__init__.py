"""Distributional vectors of entities, from a file, an encoder, a corpus or the graph itself."""
