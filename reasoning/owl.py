"""Graded subclass axioms as an OWL 2 DL ontology."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from extensa.reasoning.edges import Edges
from extensa.reasoning.pairs import pack

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph
    from extensa.reasoning.hierarchy import Hierarchy

PREFIXES = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "xt": "urn:extensa:",
}


def term(name: str) -> NamedNode:
    """Expand a name with one of :data:`PREFIXES`."""
    prefix, local = name.split(":")
    return NamedNode(PREFIXES[prefix] + local)


TYPE = term("rdf:type")


@dataclass(frozen=True, eq=False)
class Ontology:
    """Edges as axioms, each annotated with its degree, its converse and its evidence.

    Two opposite edges become one ``owl:equivalentClass`` axiom, since owlready2 drops an edge of a
    subclass cycle.

    :param iri: of the ontology.
    :param imports: the IRIs of the ontologies that it adds to.
    """

    graph: KnowledgeGraph
    edges: Edges
    iri: str
    imports: tuple[str, ...] = ()

    @classmethod
    def from_hierarchy(cls, hierarchy: Hierarchy) -> Self:
        """Take the proposed edges."""
        return cls(hierarchy.graph, hierarchy.edges[hierarchy.proposed], "urn:extensa:hierarchy")

    def triples(self) -> Iterator[Triple]:
        """Give the ontology's triples, with those of one subject together."""
        yield Triple(NamedNode(self.iri), TYPE, term("owl:Ontology"))
        for iri in self.imports:
            yield Triple(NamedNode(self.iri), term("owl:imports"), NamedNode(iri))
        annotations = [term(f"xt:{name}") for name in ("degree", "converse", "evidence")]
        for annotation in annotations:
            yield Triple(annotation, TYPE, term("owl:AnnotationProperty"))
        graph, edges = self.graph, self.edges
        for index in np.union1d(edges.subclasses, edges.superclasses).tolist():
            node = NamedNode(graph.iri(graph.classes[index]))
            yield Triple(node, TYPE, term("owl:Class"))
            yield Triple(node, term("rdfs:label"), Literal(graph.class_labels[index]))
        mutual = np.isin(edges.keys, pack(edges.superclasses, edges.subclasses))
        once = ~mutual | (edges.subclasses < edges.superclasses)
        rows = zip(edges[once].rows(graph.classes), mutual[once], strict=True)
        for number, ((lower, upper, degree, converse, evidence), equivalent) in enumerate(rows):
            source, target = NamedNode(graph.iri(lower)), NamedNode(graph.iri(upper))
            predicate = term("owl:equivalentClass" if equivalent else "rdfs:subClassOf")
            axiom = BlankNode(f"axiom{number}")
            yield Triple(source, predicate, target)
            yield Triple(axiom, TYPE, term("owl:Axiom"))
            yield Triple(axiom, term("owl:annotatedSource"), source)
            yield Triple(axiom, term("owl:annotatedProperty"), predicate)
            yield Triple(axiom, term("owl:annotatedTarget"), target)
            for annotation, value in zip(annotations[:2], (degree, converse), strict=True):
                yield Triple(
                    axiom, annotation, Literal(f"{value:.4f}", datatype=term("xsd:decimal"))
                )
            yield Triple(axiom, annotations[2], Literal(evidence))

    def serialize(self, *, turtle: bool = False) -> bytes:
        """Write RDF/XML or Turtle."""
        syntax = RdfFormat.TURTLE if turtle else RdfFormat.RDF_XML
        return serialize(self.triples(), format=syntax, prefixes=PREFIXES) or b""

    def to_owlready(self) -> Any:
        """Load the ontology into a fresh owlready2 world."""
        import owlready2

        ontology = owlready2.World().get_ontology(self.iri)
        return ontology.load(fileobj=BytesIO(self.serialize()), format="rdfxml")
