"""Reading a whole graph from a SPARQL endpoint, page by page."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from pyoxigraph import Quad, RdfFormat

from extensa.kg._base.errors import InputError
from extensa.kg._base.warnings import report
from extensa.kg.http_client import RefusedError, Remote
from extensa.kg.readers.long_literals import parse_text
from extensa.kg.readers.quad_builder import QuadBuilder, SourceQuads
from extensa.kg.readers.repair import is_iri, lenient_blank, lenient_iri, lenient_literal

#: The rows asked for at once. A store that caps its results gives fewer.
PAGE = 100_000

#: What Virtuoso keeps about itself.
_SKIPPED_GRAPHS = (
    "http://www.openlinksw.com/schemas/virtrdf#",
    "http://www.w3.org/ns/ldp#",
    "http://www.w3.org/2002/07/owl#",
    "http://localhost:8890/sparql",
    "http://localuriqaserver/sparql",
    "http://localhost:8890/DAV/",
    "urn:activitystreams-owl:map",
    "urn:core:services:sparql",
)
_HAS_BLANK = "(isBlank(?s) || isBlank(?o))"
_BLANK = re.compile(r"_:\S+")
#: The parameters by which the SPARQL protocol chooses graphs.
_DATASET = ("default-graph-uri", "named-graph-uri")

Binding = dict[str, Any]
Value = TypeVar("Value")


def read_endpoint(url: str, builder: QuadBuilder) -> SourceQuads:
    """Collect the chosen named graphs, or else the default graph and every named one.

    :raises InputError: if the endpoint fails, or its pages do not add up to its own count.
    """
    with Remote(url) as remote:
        source = builder.begin_source(remote.name)
        endpoint = _Endpoint(remote, builder)
        patterns = endpoint.patterns()
        for pattern in patterns:
            endpoint.read(f"{pattern} FILTER (!{_HAS_BLANK})", blank=False)
        # A blank node's label holds within one answer only, so all of them are asked for at once.
        groups = (f"{{ {pattern} FILTER {_HAS_BLANK} }}" for pattern in patterns)
        endpoint.read(" UNION ".join(groups), blank=True)
    source.sha256 = endpoint.digest.hexdigest()
    return source


class _PagingError(InputError):
    """The pages do not fit together."""


class _Endpoint:
    """Reads pages of statements into a builder.

    :ivar digest: the SHA-256 of the pages so far.
    """

    def __init__(self, remote: Remote, builder: QuadBuilder) -> None:
        self._remote, self._builder = remote, builder
        self.digest = hashlib.sha256()

    def patterns(self) -> list[str]:
        """Give the patterns that cover the store. Those of named graphs bind ``?g``."""
        # The graphs that the URL names are read by name, so that each statement keeps its graph.
        in_url = [graph for name in _DATASET for graph in self._remote.parameters.pop(name, ())]
        if graphs := self._builder.options.named_graph or list(filter(None, in_url)):
            for graph in graphs:
                if not is_iri(graph):
                    raise InputError(f"The graph name '{graph}' is not an IRI. Give it in full.")
            return [f"GRAPH <{g}> {{ ?s ?p ?o }} BIND (<{g}> AS ?g)" for g in dict.fromkeys(graphs)]
        others = " && ".join(f"?g != <{graph}>" for graph in _SKIPPED_GRAPHS)
        try:
            has_graphs = self._select("SELECT ?g WHERE { GRAPH ?g { ?s ?p ?o } } LIMIT 1", bool)
        except RefusedError as error:
            self._select("SELECT ?s WHERE { ?s ?p ?o } LIMIT 1", bool)
            report(self._remote.name, "read the default graph alone", [str(error)])
            has_graphs = []
        if not has_graphs:
            return ["?s ?p ?o"]
        # In many stores the default graph is the union of the named ones.
        return [
            "?s ?p ?o FILTER NOT EXISTS { GRAPH ?any { ?s ?p ?o } }",
            f"GRAPH ?g {{ ?s ?p ?o }} FILTER ({others})",
        ]

    def read(self, pattern: str, *, blank: bool) -> None:
        """Collect what matches: in the store's own order, which is fast, or else sorted."""
        variables = "?s ?p ?o ?g" if "GRAPH" in pattern else "?s ?p ?o"
        plain = f"SELECT {variables} WHERE {{ {pattern} }}"
        # Virtuoso refuses a large OFFSET beside ORDER BY, but not outside it.
        ordered = f"SELECT {variables} WHERE {{ {{ {plain} ORDER BY {variables} }} }}"
        try:
            try:
                self._builder.add_quads(chain.from_iterable(self._pages(plain, pattern, blank)))
            except _PagingError:
                self._builder.add_quads(chain.from_iterable(self._pages(ordered, pattern, blank)))
        except SyntaxError as error:
            raise InputError(
                f"{self._remote.name} holds a statement that is not RDF ({error.msg}). "
                "Correct it in the store."
            ) from error

    def _pages(self, query: str, pattern: str, blank: bool) -> Iterator[Iterable[Quad]]:
        total = self._count(pattern)
        seen: set[int] = set()
        labels: set[str] = set()
        offset = fresh = pages = 0
        while offset < total:
            lines = self._lines(query, offset, total if blank else PAGE)
            if blank and len(lines) < total:
                labels |= self._stable_labels(query, offset, lines)
            if not (new := sum(hash(line) not in seen for line in lines)):
                break
            seen.update(map(hash, lines))
            offset, fresh, pages = offset + len(lines), fresh + new, pages + 1
            text = "".join(lines).encode(errors="replace")
            self.digest.update(text)
            yield parse_text(text.decode(), RdfFormat.N_QUADS)
        # A count that is still true rules out a change that shifted the pages.
        if fresh != total or (pages > 1 and self._count(pattern) != total):
            raise _PagingError(
                f"{self._remote.name} counts {total:,} statements but gave {fresh:,}, or "
                "changed meanwhile. If the store is being written to, try again later. Otherwise "
                "read a dump of it."
            )
        if labels and len(labels) != self._count(f"{pattern} FILTER isBlank(?s)", "DISTINCT ?s"):
            raise self._relabelled()

    def _stable_labels(self, query: str, offset: int, page: list[str]) -> set[str]:
        """Give a page's blank subjects, if the store labels them alike in another answer.

        The row that brings the last new label is asked for alone. A store that numbers blank
        nodes by answer, as Jena does, then starts from its first label again.
        """
        first_rows: dict[str, int] = {}
        for row, line in enumerate(page):
            for label in _BLANK.findall(line):
                first_rows.setdefault(label, row)
        row = max(first_rows.values(), default=0)
        if page and self._lines(query, offset + row, 1) != [page[row]]:
            raise self._relabelled()
        return {line.partition(" ")[0] for line in page if line[0] == "_"}

    def _relabelled(self) -> InputError:
        return _PagingError(
            f"{self._remote.name} labels its blank nodes anew on each page, so they cannot be "
            "joined up. Raise its row limit, or read a dump of it."
        )

    def _lines(self, query: str, offset: int, limit: int) -> list[str]:
        """Give some rows of a query's answer as N-Quads."""
        return self._select(f"{query} LIMIT {limit} OFFSET {offset}", _nquad)

    def _count(self, pattern: str, what: str = "*") -> int:
        query = f"SELECT (COUNT({what}) AS ?n) WHERE {{ {pattern} }}"
        return next(iter(self._select(query, lambda row: int(row["n"]["value"]))), 0)

    def _select(self, query: str, read_row: Callable[[Binding], Value]) -> list[Value]:
        accept = {"Accept": "application/sparql-results+json"}
        # RDF4J and GraphDB would add their inferences, by which every axiom confirms itself.
        params = {"query": query, "infer": "false"}
        response = self._remote.request("GET", params=params, headers=accept)
        try:
            return list(map(read_row, response.json()["results"]["bindings"]))
        except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise InputError(
                f"{self._remote.name} did not answer with whole SPARQL results. Give the address "
                "of a query endpoint, which often ends in /sparql or /query. To read a file, "
                "download it."
            ) from error


def _nquad(row: Binding) -> str:
    graph = _term(row["g"]) if "g" in row else ""
    return f"{_term(row['s'])} {_term(row['p'])} {_term(row['o'])} {graph} .\n"


def _term(node: Binding) -> str:
    value = node["value"]
    match node["type"]:
        case "uri":
            return lenient_iri(value)
        case "bnode":
            return lenient_blank(value)
        case "triple":
            parts = (_term(value[key]) for key in ("subject", "predicate", "object"))
            return f"<<( {' '.join(parts)} )>>"
        case _:
            return lenient_literal(str(value), node.get("xml:lang"), node.get("datatype"))
