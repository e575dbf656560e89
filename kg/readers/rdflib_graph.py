"""Reading a graph that rdflib holds."""

from collections.abc import Iterator
from functools import cache

import rdflib
from pyoxigraph import RdfFormat
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID
from rdflib.term import Node

from extensa.kg._base.errors import InputError
from extensa.kg.readers.long_literals import parse_text
from extensa.kg.readers.options import ReadOptions
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.repair import lenient_blank, lenient_iri, lenient_literal


def read_rdflib(graph: rdflib.Graph, options: ReadOptions) -> QuadBuilder:
    """Collect the triples of a ``Graph``, or the quads of a ``Dataset``.

    :raises InputError: if it is neither, or holds what RDF does not allow.
    """
    if not isinstance(graph, rdflib.Graph):
        raise InputError(
            f"Expected an rdflib Graph or Dataset, not {type(graph).__name__}. "
            "To read files, use KnowledgeGraph.from_files."
        )
    # Sorted, because rdflib's order changes from run to run.
    text = "".join(sorted(_lines(graph)))
    builder = QuadBuilder(options)
    builder.begin_source("The rdflib graph")
    try:
        builder.add_quads(parse_text(text, RdfFormat.N_QUADS))
    except SyntaxError as error:
        line = text.split("\n")[(error.lineno or 1) - 1]
        raise InputError(
            f"The rdflib graph holds a statement that is not RDF. Remove {line[:300]}"
        ) from error
    # rdflib binds some thirty prefixes of its own accord.
    own = set(rdflib.Graph().namespaces())
    for prefix, namespace in sorted(graph.namespaces()):
        if (prefix, namespace) not in own or f"<{namespace}" in text:
            builder.add_prefixes({prefix: str(namespace)})
    return builder


def _lines(graph: rdflib.Graph) -> Iterator[str]:
    term = cache(_term)
    if not isinstance(graph, rdflib.ConjunctiveGraph):
        for triple in graph:
            yield f"{' '.join(map(term, triple))} .\n"
        return
    for *triple, context in graph.quads():  # type: ignore[assignment]
        name = getattr(context, "identifier", context)
        named = isinstance(name, rdflib.URIRef) and name != DATASET_DEFAULT_GRAPH_ID
        yield f"{' '.join(map(term, triple))} {term(name) if named else ''} .\n"


def _term(node: Node) -> str:
    """Write a term for a lenient parser, which leaves repairs to the builder."""
    if isinstance(node, rdflib.URIRef):
        return lenient_iri(str(node))
    if isinstance(node, rdflib.BNode):
        return lenient_blank(str(node))
    if isinstance(node, rdflib.Literal):
        return lenient_literal(str(node), node.language, node.datatype and str(node.datatype))
    return node.n3()
