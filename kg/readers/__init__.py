"""From files, endpoints and rdflib graphs to statements, and from those to facts and axioms."""
