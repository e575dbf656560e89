"""Putting results into one named graph of a store, by the SPARQL Graph Store Protocol.

A PUT deletes whatever its address stands for. RDF4J's and GraphDB's ``/statements`` ignore
``graph=`` and stand for the whole repository, so the address is first tested by reading alone.
"""

from collections.abc import Callable, Iterable
from tempfile import TemporaryFile
from typing import IO, NamedTuple, cast
from uuid import uuid4

from pyoxigraph import BlankNode, NamedNode, Quad, RdfFormat, parse
from urllib3.exceptions import HTTPError

from extensa.kg._base.errors import InputError
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.http_client import RefusedError, Remote
from extensa.kg.namespaces import PROV, RDF, RESULTS_GRAPH, XT
from extensa.kg.readers.repair import is_iri

_REMEDY = (
    "Give the store's Graph Store Protocol address: /rdf-graphs/service in RDF4J and GraphDB, "
    "/data in Fuseki, /store in Oxigraph, /sparql-graph-crud-auth in Virtuoso."
)
_ACCEPT = {"Accept": "application/n-triples, text/turtle;q=0.9, application/n-quads;q=0.5"}


def publish(
    turtle: Iterable[str],
    source: KnowledgeGraph,
    url: str,
    graph: str = RESULTS_GRAPH,
    *,
    replace: bool = False,
) -> None:
    """Replace one named graph of a store, in a single request, and leave the rest as it is.

    :param turtle: the new content, in pieces.
    :param source: the graph that the results are about. None of its named graphs is replaced.
    :param url: the store's Graph Store Protocol address.
    :param replace: go ahead even if the graph holds something other than earlier results.
    :raises InputError: if the graph may not be replaced, or the store does not take it.
    """
    if not is_iri(graph):
        raise InputError(f"The graph name '{graph}' is not an IRI. Give one like {RESULTS_GRAPH}.")
    statements = source.statements
    if any(term in statements.quads[:, 3] for term in statements.find([graph])):
        raise InputError(
            f"<{graph}> holds the source statements, which publishing would replace. "
            f"Name another graph, such as {RESULTS_GRAPH}."
        )
    with Remote(url) as remote, TemporaryFile() as body:
        if remote.parameters.keys() & {"default", "graph", "graph-uri", "context"}:
            raise InputError(f"{remote.name}: take the graph out of the URL, and use `graph=`.")
        _check_address(remote)
        if not replace:
            _check_content(remote, graph)
        body.writelines(piece.encode() for piece in turtle)
        headers = {"Content-Type": "text/turtle"}
        remote.request("PUT", params={"graph": graph}, headers=headers, body=body)


class _Answer(NamedTuple):
    """The status of a GET, and whether it brought any content that was looked for."""

    status: int
    has_content: bool = False

    @property
    def is_empty(self) -> bool:
        return self.status in (200, 204, 404) and not self.has_content


def _check_address(remote: Remote) -> None:
    """Require a new graph name to be empty, and to get another answer than no name does."""
    try:
        server = remote.request("HEAD", params={}, headers={}).headers.get("Server", "")
    except RefusedError:
        server = ""
    # Virtuoso's query endpoint never returns from a request that names a graph.
    is_query = remote.name.rstrip("/").endswith(("sparql", "sparql-auth"))
    if not (server.startswith("Virtuoso") and is_query):
        absent = _get(remote, {"graph": uuid4().urn})
        if absent.is_empty and absent != _get(remote, {}):
            return
    raise InputError(
        f"{remote.name} does not answer as a store of named graphs, so nothing was sent. {_REMEDY}"
    )


def _check_content(remote: Remote, graph: str) -> None:
    answer = _get(remote, {"graph": graph}, wanted=lambda quad: not _is_result(quad))
    if not answer.is_empty:
        problem = "holds more than extensa's results" if answer.has_content else "cannot be read"
        raise InputError(
            f"<{graph}> at {remote.name} {problem}, so it was left as it is. Name another graph, "
            "or use `replace=True` to delete what it holds."
        )


def _get(
    remote: Remote, params: dict[str, str], wanted: Callable[[Quad], bool] = lambda quad: True
) -> _Answer:
    """Read up to the first wanted statement. Anything that is not RDF counts as one."""
    try:
        response = remote.request("GET", params=params, headers=_ACCEPT, stream=True)
    except RefusedError as error:
        return _Answer(error.status)
    with response:
        response.raw.decode_content = True
        syntax = RdfFormat.from_media_type(response.headers.get("Content-Type", ""))
        try:
            quads = parse(cast("IO[bytes]", response.raw), syntax or RdfFormat.TURTLE, lenient=True)
            return _Answer(response.status_code, any(map(wanted, quads)))
        except SyntaxError:
            return _Answer(response.status_code, True)
        except (HTTPError, OSError):
            raise InputError(f"{remote.name}: the connection broke. Try again.") from None


def _is_result(quad: Quad) -> bool:
    """Tell whether :class:`~extensa.kg.writers.turtle.TurtleWriter` writes such statements."""
    term = quad.object if quad.predicate.value == RDF + "type" else quad.predicate
    return (
        (isinstance(quad.subject, BlankNode) or quad.subject == NamedNode(RESULTS_GRAPH))
        and isinstance(term, NamedNode)
        and term.value.startswith((XT, PROV))
    )
