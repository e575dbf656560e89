"""SPARQL over the source and the results."""
