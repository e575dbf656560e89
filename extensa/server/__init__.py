"""The SPARQL endpoint and the served report."""
