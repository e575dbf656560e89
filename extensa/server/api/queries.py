"""The SPARQL endpoint, and the routes behind the page's query editor."""

from collections.abc import Mapping
from functools import partial
from io import BytesIO
from itertools import islice
from typing import Any

import pyoxigraph as ox
from starlette.exceptions import HTTPException

from extensa._version import __version__
from extensa.kg.namespaces import XT
from extensa.kg.sparql.engine import Results, Term
from extensa.kg.sparql.result_formats import FORMATS, negotiate
from extensa.kg.sparql.rows import column_names, text_of
from extensa.kg.sparql.validation import Dataset
from extensa.report.columns import clip
from extensa.result import Result
from extensa.server.api.examples import example_queries
from extensa.server.api.parameters import Data, Parameters
from extensa.sparql.session import SparqlSession

#: A preview has this many rows at most, and this many characters of a literal.
PREVIEW_ROWS = 1000
PREVIEW_TEXT = 1000

#: What rdflib's client calls the default graph.
_RDFLIB_DEFAULT = "urn:x-rdflib:default"
_PROPERTIES = "entity class degree support status subclass superclass converse evidence verdict"
_SERVICE = """
PREFIX sd: <http://www.w3.org/ns/sparql-service-description#>
PREFIX format: <http://www.w3.org/ns/formats/>
CONSTRUCT {
  <> a sd:Service ; sd:endpoint <> ; sd:supportedLanguage sd:SPARQL11Query ;
    sd:feature sd:UnionDefaultGraph ; sd:extensionFunction %s ;
    sd:resultFormat format:SPARQL_Results_JSON, format:SPARQL_Results_XML,
      format:SPARQL_Results_TSV, format:SPARQL_Results_CSV,
      format:Turtle, format:N-Triples, format:JSON-LD, format:RDF_XML
} WHERE {}"""


class QueryRoutes:
    """Helps to write queries, and shows the start of their results."""

    def __init__(self, result: Result, session: SparqlSession) -> None:
        self._result, self._session = result, session

    def info(self, parameters: Parameters) -> Data:
        """Give the version, the predeclared prefixes, terms to complete, and example queries."""
        graph, engine = self._result.graph, self._session.engine
        own = [*_PROPERTIES.split(), *(iri.removeprefix(XT) for iri in engine.function_iris)]
        relations = [graph.compress(graph.iri(name)) for name in graph.relations]
        examples = example_queries(self._result)
        return {
            "extensa": __version__,
            "prefixes": engine.prefixes,
            "terms": [f"xt:{name}" for name in own] + relations,
            "examples": [{"title": title, "query": query} for title, query in examples.items()],
        }

    def preview(self, parameters: Parameters) -> Data:
        """Run a ``query`` as far as its first rows, and label the entities and classes in them."""
        return self._session.engine.run(parameters.text("query"), self._first_rows)

    def sparql(self, parameters: Mapping[str, Any]) -> tuple[str, memoryview]:
        """Answer a ``query`` in a type to ``accept``, or else describe the ``endpoint``.

        The description is in SPARQL 1.1 Service Description.
        """
        engine, serialize = self._session.engine, partial(self._serialize, parameters["accept"])
        if endpoint := parameters.get("endpoint"):
            functions = ", ".join(f"<{iri}>" for iri in engine.function_iris)
            return serialize(ox.Store().query(_SERVICE % functions, base_iri=endpoint))
        default, named = parameters["default"], parameters["named"]
        is_union = not named and set(default) <= {_RDFLIB_DEFAULT}
        dataset = None if is_union else Dataset(default, named)
        return engine.run(parameters["query"], serialize, dataset)

    def _serialize(self, accept: str, results: Results) -> tuple[str, memoryview]:
        if not (format := negotiate(accept, results)):
            offered = ", ".join(f.media_types[0] for f in FORMATS.values() if f.suits(results))
            raise HTTPException(406, f"This form of query can be answered as: {offered}.")
        format.write(results, body := BytesIO(), self._session.engine.prefixes)
        return format.media_types[0], body.getbuffer()

    def _first_rows(self, results: Results) -> Data:
        if isinstance(results, ox.QueryBoolean):
            return {"boolean": bool(results)}
        rows = list(islice(results, PREVIEW_ROWS + 1))
        return {
            "names": column_names(results),
            "rows": [[term and self._cell(term) for term in row] for row in rows[:PREVIEW_ROWS]],
            "more": len(rows) > PREVIEW_ROWS,
            "triples": isinstance(results, ox.QueryTriples),
        }

    def _cell(self, term: Term) -> Data:
        if not isinstance(term, ox.NamedNode):
            cell: Data = {"text": clip(text_of(term), PREVIEW_TEXT)}
            if isinstance(term, ox.Literal):
                cell |= {"language": term.language, "datatype": term.datatype.value}
            return cell
        graph, iris, cell = self._result.graph, self._session.iris, {"iri": term.value}
        for role, positions, names, labels in (
            ("class", iris.classes, graph.classes, graph.class_labels),
            ("entity", iris.entities, graph.entities, graph.entity_labels),
        ):
            if (at := positions.get(term.value)) is not None:
                return cell | {"role": role, "name": names[at], "label": clip(labels[at])}
        return cell
