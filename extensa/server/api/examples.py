"""Queries to start from, about the classes of the graph at hand."""

import numpy as np

from extensa.kg.memberships import Status
from extensa.result import Result

_MISSING = """\
SELECT ?entity ?class ?degree WHERE {
  ?m xt:status xt:Predicted ; xt:degree ?degree ; xt:entity ?entity ; xt:class ?class .
  FILTER (?degree >= 0.5)
}
ORDER BY DESC(?degree) LIMIT 50"""

_SUSPECT = """\
SELECT ?entity ?class ?support WHERE {
  ?m xt:status xt:Asserted ; xt:support ?support ; xt:entity ?entity ; xt:class ?class .
}
ORDER BY ?support LIMIT 50"""

_AXIOMS = """\
SELECT ?subclass ?superclass ?degree ?verdict WHERE {
  VALUES ?verdict { xt:New xt:Reversed xt:Unsupported }
  ?i xt:verdict ?verdict ; xt:subclass ?subclass ; xt:superclass ?superclass ;
     xt:degree ?degree ; xt:evidence ?evidence .
}
ORDER BY DESC(?evidence) LIMIT 50"""

_MEMBERS = """\
SELECT ?entity ?degree WHERE {{
  ?m xt:class <{}> ; xt:entity ?entity ; xt:degree ?degree .
  FILTER (?degree < 1)
}}
ORDER BY DESC(?degree) LIMIT 50"""

_BOTH = """\
SELECT ?entity (xt:and(?a, ?b) AS ?degree) WHERE {{
  {{ SELECT ?entity ?a {{ ?m xt:class <{}> ; xt:entity ?entity ; xt:degree ?a }} }}
  {{ SELECT ?entity ?b {{ ?m xt:class <{}> ; xt:entity ?entity ; xt:degree ?b }} }}
}}
ORDER BY DESC(?degree) LIMIT 50"""


def example_queries(result: Result) -> dict[str, str]:
    """Give queries by title: general ones, and two about the class that gains most members."""
    examples = {
        "Likely missing types": _MISSING,
        "Asserted types with the least support": _SUSPECT,
        "Axioms to add or to question": _AXIOMS,
    }
    graph, rows = result.graph, result.memberships
    gains = np.bincount(rows.classes, rows.degree * (rows.status == Status.PREDICTED))
    if not gains.any():
        return examples
    first = gains.argmax()
    beside = np.isin(rows.entities, rows.entities[(rows.classes == first) & (rows.degree >= 0.5)])
    second = np.bincount(rows.classes, rows.degree * beside * (rows.classes != first)).argmax()
    iris = [graph.iri(graph.classes[index]) for index in (int(first), int(second))]
    labels = [graph.class_labels[index] for index in (int(first), int(second))]
    return examples | {
        f"Possible members of {labels[0]}": _MEMBERS.format(iris[0]),
        f"Fuzzy AND of {labels[0]} and {labels[1]}": _BOTH.format(*iris),
    }
