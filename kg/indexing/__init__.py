"""From RDF quads to integer-indexed facts and schema.

``build`` runs the steps. ``predicates`` gives each property a role, ``axioms`` collects the schema,
``term_types`` tells entities from classes, and ``numbering`` and ``labels`` give them their indices
and their text.
"""
