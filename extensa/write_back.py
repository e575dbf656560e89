"""A knowledge base's results as the tables and the RDF that other tools read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from extensa.completion import significant
from extensa.kg.assertions import RESULTS_GRAPH, XT, Inclusion, TurtleWriter, Via
from extensa.kg.errors import InputError
from extensa.kg.table import Table

if TYPE_CHECKING:
    import pyoxigraph
    import rdflib

    from extensa.kg.graph import KnowledgeGraph
    from extensa.knowledge_base import KnowledgeBase


def edge_table(graph: KnowledgeGraph, rows: Sequence[Any], columns: Sequence[str]) -> Table[Any]:
    """Tabulate named tuples that start with a subclass and a superclass, and add their labels."""
    labels = dict(zip(graph.classes, graph.class_labels, strict=True))
    return Table.from_columns(
        {name: [getattr(row, name) for row in rows] for name in columns}
        | {f"{end}_label": [labels[getattr(row, end)] for row in rows] for end in columns[:2]}
    )


def result_turtle(kb: KnowledgeBase) -> Iterator[str]:
    """Write provenance, inclusions and memberships as one Turtle document, in whole statements."""
    writer, manifest, completed = TurtleWriter(kb.graph), kb.manifest, kb.completed
    yield writer.header()
    yield writer.provenance(
        version=manifest.version,
        model=manifest.settings["model"],
        seed=manifest.seed,
        sources=[(each.name, each.sha256) for each in manifest.inputs],
    )
    yield writer.inclusions(_inclusions(kb)) + "\n"
    kinds = ("Subclass", "Domain", "Range")
    vias: list[Via] = [(kinds[row[0]], row[1]) for row in completed.rules.axioms.tolist()]
    written = significant(completed.memberships)
    yield from writer.memberships(completed.memberships[written], completed.axioms[written], vias)


def result_quads(kb: KnowledgeBase) -> Iterator[pyoxigraph.Quad]:
    """Give the statements of :func:`result_turtle` in their named graph."""
    from pyoxigraph import RdfFormat, parse

    pieces = result_turtle(kb)
    header = next(pieces)
    for piece in pieces:
        yield from parse(f"{header}<{RESULTS_GRAPH}> {{\n{piece}}}", RdfFormat.TRIG, lenient=True)


def to_rdflib(kb: KnowledgeBase) -> rdflib.Dataset:
    """Copy the source and the results into a dataset whose default graph is their union."""
    import pyoxigraph as ox
    import rdflib
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

    class Terms(dict[Any, Any]):
        def __missing__(self, term: Any) -> Any:
            match term:
                case ox.NamedNode():
                    converted: Any = rdflib.URIRef(term.value)
                case ox.BlankNode():
                    converted = rdflib.BNode(term.value)
                case ox.DefaultGraph():
                    converted = DATASET_DEFAULT_GRAPH_ID
                case ox.Literal():
                    plain = term.language or term.datatype.value == str(rdflib.XSD.string)
                    datatype = None if plain else term.datatype.value
                    converted = rdflib.Literal(term.value, term.language, datatype, normalize=False)
                case _:
                    raise InputError(
                        f"rdflib cannot hold the triple term {term}. Use quads(), or export to Turtle."
                    )
            self[term] = converted
            return converted

    dataset, terms = rdflib.Dataset(default_union=True), Terms()
    for prefix, namespace in (kb.graph.prefixes | {"xt": XT}).items():
        dataset.bind(prefix, namespace, replace=True)
    graphs: dict[Any, rdflib.Graph] = {}
    for subject, predicate, object_, name in kb.quads():
        if name not in graphs:
            graphs[name] = dataset.graph(terms[name])
        dataset.store.add((terms[subject], terms[predicate], terms[object_]), graphs[name])
    return dataset


def _inclusions(kb: KnowledgeBase) -> list[Inclusion]:
    rows: dict[tuple[str, str], Inclusion] = {
        row[:2]: (*row[:3], row.converse, row.evidence, row.verdict) for row in kb.comparison
    }
    for edge in kb.hierarchy:
        rows.setdefault(edge[:2], (*edge[:3], edge.converse, edge.evidence, ""))
    return list(rows.values())
