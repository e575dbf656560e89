"""From files, endpoints, data frames and rdflib graphs to RDF statements.

``sources`` goes through the inputs and their imports. Each file is a ``document``, for which
``registry`` chooses a reader in ``syntaxes`` or ``tabular``. All readers add to one
``quad_builder``.
"""
