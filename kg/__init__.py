"""RDF in and out: readers, the integer-indexed graph, memberships, write-back and SPARQL."""
