"""Axioms about properties and disjointness as OWL 2 DL."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from pyoxigraph import NamedNode, Triple

from extensa.export.owl import AxiomWriter, number, term
from extensa.kg._base.arrays import Ints
from extensa.kg._base.errors import InputWarning
from extensa.kg.namespaces import OWL, XT
from extensa.reasoning.schema.axioms import AxiomKind, SchemaAxiom
from extensa.reasoning.schema.results import SchemaComparison, SchemaReason

#: The predicate that states each kind of axiom, or for one with no object, the class. The
#: other kinds put a class under a restriction.
STATED_BY = {
    AxiomKind.DOMAIN: "rdfs:domain",
    AxiomKind.RANGE: "rdfs:range",
    AxiomKind.DISJOINT: "owl:disjointWith",
    AxiomKind.FUNCTIONAL: "owl:FunctionalProperty",
    AxiomKind.INVERSE: "owl:inverseOf",
    AxiomKind.SYMMETRIC: "owl:SymmetricProperty",
}
_OBJECT, _DATA = "owl:ObjectProperty", "owl:DatatypeProperty"


def schema_ontology(schema: SchemaComparison, imports: Sequence[str] = ()) -> Iterator[Triple]:
    """State the proposals, in an ontology that imports some others or else the graph's own."""
    writer = SchemaWriter(schema.graph, imports or schema.graph.ontologies)
    proposed = schema.having(SchemaReason.INDUCED)
    rows = [row for row in proposed if writer.is_dl(schema.axioms[row])]
    if left_out := sorted({*proposed} - {*rows}):
        message = (
            f"Left out {len(left_out):,} of the proposals, such as "
            f"{schema.axioms[left_out[0]].compact(schema.graph)}. OWL 2 DL has no such axiom for a "
            "property that is an annotation, a chain, or has both literals and entities as values."
        )
        warnings.warn(message, InputWarning, stacklevel=2)
    degree, evidence = term("xt:degree"), term("xt:evidence")
    yield from writer.header(XT + "schema", [degree, evidence])
    yield from writer.declare([schema.axioms[row] for row in rows])
    for row, share in zip(rows, schema.degree[rows].tolist(), strict=True):
        axiom, *parts = writer.state(schema.axioms[row])
        yield from (axiom, *parts)
        measures = {degree: number(share), evidence: number(round(schema.inside[row].item()))}
        # The OWL API would attach the annotations of an inverse to another axiom.
        if schema.axioms[row].kind is not AxiomKind.INVERSE:
            yield from writer.annotate(axiom, measures)


class SchemaWriter(AxiomWriter):
    """Writes schema axioms, and declares each property as the kind that its values show."""

    def property_(self, index: int) -> NamedNode:
        """Give a property's IRI."""
        return NamedNode(self._graph.iri(self._graph.properties[index]))

    def state(self, axiom: SchemaAxiom) -> list[Triple]:
        """Give the triple of an axiom, and then those of its class expression."""
        kind = axiom.kind
        subject, *objects = (
            (self.class_ if kind.is_class(place) else self.property_)(index)
            for place, index in enumerate(axiom.terms)
        )
        if not objects:
            return [Triple(subject, term("rdf:type"), term(STATED_BY[kind]))]
        if kind not in STATED_BY:
            anything = "rdfs:Literal" if _DATA in self._kinds[axiom.objects[0]] else "owl:Thing"
            return [
                Triple(subject, term("rdfs:subClassOf"), restriction := self.blank()),
                Triple(restriction, term("rdf:type"), term("owl:Restriction")),
                Triple(restriction, term("owl:onProperty"), objects[0]),
                Triple(restriction, term("owl:someValuesFrom"), [*objects, term(anything)][1]),
            ]
        target, parts = self.combine("owl:unionOf", objects) if objects[1:] else (objects[0], [])
        return [Triple(subject, term(STATED_BY[kind]), target), *parts]

    def declare(self, axioms: Sequence[SchemaAxiom]) -> Iterator[Triple]:
        """Declare the classes and the properties of some axioms."""
        yield from self.declare_classes(np.array([c for a in axioms for c in a.classes], np.int64))
        for index in sorted({index for axiom in axioms for index in axiom.properties}):
            yield Triple(self.property_(index), term("rdf:type"), term(min(self._kinds[index])))

    def is_dl(self, axiom: SchemaAxiom) -> bool:
        """Tell whether OWL 2 DL allows an axiom on its properties."""
        if axiom.kind is AxiomKind.FUNCTIONAL and axiom.subject in self._chains:
            return False
        return all(self._kinds[index] in ({_OBJECT}, {_DATA}) for index in axiom.properties)

    @cached_property
    def _kinds(self) -> list[set[str]]:
        """The kinds that each property is used as, or is declared to be."""
        graph, kinds = self._graph, [set[str]() for _ in self._graph.properties]
        found = {
            _OBJECT: np.r_[graph.links[:, 1], graph.values.blank_links[:, 1]],
            _DATA: graph.values.values[:, 1],
        }
        for kind in (_OBJECT, _DATA, "owl:AnnotationProperty"):
            declared = self._indices(graph.statements.instances(term(kind).value))
            for index in {*np.unique(found.get(kind, [])).tolist(), *declared}:
                kinds[index].add(kind)
        return kinds

    @cached_property
    def _chains(self) -> set[int]:
        return self._indices(self._graph.statements.pairs(OWL + "propertyChainAxiom")[:, 0])

    def _indices(self, terms: Ints) -> set[int]:
        names = set(self._graph.statements.names(terms))
        return {index for index, name in enumerate(self._graph.properties) if name in names}
