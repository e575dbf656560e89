"""The extensa vocabulary, an example ontology and an example graph."""
