"""Reading tables: text, workbooks and data frames.

``text`` and ``spreadsheets`` give rows. ``header`` matches the first rows against ``layouts`` to
find the table's ``structure``, and ``cells`` reads the rest. Once every other input has been read,
``statements`` turns the cells into RDF through ``names`` and ``values``, and ``checks`` warns of
what may have been misread.
"""
