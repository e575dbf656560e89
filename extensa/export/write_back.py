"""A knowledge base's results as RDF, for other tools to read."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from extensa.completion.explanation.rulings import axiom_subject
from extensa.kg.memberships import Status
from extensa.kg.namespaces import RESULTS_GRAPH, XT
from extensa.kg.writers import rdflib_graph
from extensa.kg.writers.turtle import Inclusion, TurtleWriter
from extensa.reasoning.entailment.rules import Kind

if TYPE_CHECKING:
    import pyoxigraph
    import rdflib

    from extensa.result import Result


def result_turtle(result: Result, predicates: set[str] | None = None) -> Iterator[str]:
    """Write provenance, inclusions, memberships and absent links as Turtle, in whole statements.

    :param predicates: those that are needed of memberships, if not all.
    """
    writer, manifest, completed = TurtleWriter(result.graph), result.manifest, result.completed
    yield writer.header()
    yield writer.provenance(
        version=manifest.version,
        model=manifest.settings["model"],
        seed=manifest.seed,
        sources=[(each.name, each.sha256) for each in manifest.inputs],
    )
    yield writer.inclusions(_inclusions(result)) + "\n"
    vias = [
        (Kind(axiom[0]).name.title().replace("_", ""), axiom_subject(result.graph, axiom))
        for axiom in completed.rules.axioms
    ]
    written = completed.memberships.is_significant
    memberships, axioms = completed.memberships[written], completed.axioms[written]
    yield from writer.memberships(memberships, axioms, vias, predicates)
    if result.links:
        rows = result.links.rows.significant()
        rows = rows[rows.status != Status.ASSERTED]
        yield from writer.links(rows.triples, rows.degree, rows.support, rows.status)


def result_quads(result: Result) -> Iterator[pyoxigraph.Quad]:
    """Give the statements of :func:`result_turtle` in their named graph."""
    from pyoxigraph import RdfFormat, parse

    pieces = result_turtle(result)
    header = next(pieces)
    for piece in pieces:
        yield from parse(f"{header}<{RESULTS_GRAPH}> {{\n{piece}}}", RdfFormat.TRIG, lenient=True)


def all_quads(result: Result) -> Iterator[pyoxigraph.Quad]:
    """Give the source exactly as it came, and then :func:`result_quads`."""
    return chain(result.graph.quads(), result_quads(result))


def to_rdflib(result: Result) -> rdflib.Dataset:
    """Copy the source and the results into a dataset whose default graph is their union."""
    import rdflib

    prefixes = result.graph.prefixes | {"xt": XT}
    return rdflib_graph.to_rdflib(
        all_quads(result), prefixes, into=rdflib.Dataset(default_union=True)
    )


def _inclusions(result: Result) -> list[Inclusion]:
    rows: dict[tuple[str, str], Inclusion] = {}
    for row in chain(result.comparison, result.hierarchy):
        pair = Inclusion._make(getattr(row, name, "") for name in Inclusion._fields)
        rows.setdefault(pair[:2], pair)
    return list(rows.values())
