"""Reading OBO Graphs JSON, by turning it back into the OWL that it stands for.

The format is defined at https://github.com/geneontology/obographs.
"""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from pyoxigraph import RdfFormat

from extensa.kg.namespaces import OBO, OBO_IN_OWL, STANDARD_PREFIXES, expand
from extensa.kg.readers.document import Document
from extensa.kg.readers.long_literals import parse_text
from extensa.kg.readers.quad_builder import QuadBuilder
from extensa.kg.readers.repair import lenient_iri, lenient_literal

_PREFIXES = STANDARD_PREFIXES | {"obo": OBO, "oboInOwl": OBO_IN_OWL}
_KINDS = {
    "CLASS": "owl:Class",
    "INDIVIDUAL": "owl:NamedIndividual",
    "PROPERTY": "rdf:Property",
    "OBJECT": "owl:ObjectProperty",
    "DATA": "owl:DatatypeProperty",
    "ANNOTATION": "owl:AnnotationProperty",
}
_AXIOMS = {
    "is_a": "rdfs:subClassOf",
    "subClassOf": "rdfs:subClassOf",
    "subPropertyOf": "rdfs:subPropertyOf",
    "inverseOf": "owl:inverseOf",
    "type": "rdf:type",
}


class _Record(msgspec.Struct, rename="camel"):
    """An object of the format. Keys that are not declared are passed over."""


class _Value(_Record):
    val: str | float | bool = ""
    pred: str = ""


class _Meta(_Record):
    definition: _Value | None = None
    comments: tuple[str, ...] = ()
    synonyms: tuple[_Value, ...] = ()
    xrefs: tuple[_Value, ...] = ()
    basic_property_values: tuple[_Value, ...] = ()
    deprecated: bool = False
    version: str = ""


class _Node(_Record):
    id: str
    lbl: str = ""
    type: str = ""
    property_type: str = ""
    meta: _Meta | None = None


class _Edge(_Record):
    sub: str
    pred: str
    obj: str


class _Equivalence(_Record):
    node_ids: tuple[str, ...] = ()


class _Restriction(_Record):
    property_id: str
    filler_id: str


class _Definition(_Record):
    defined_class_id: str
    genus_ids: tuple[str, ...] = ()
    restrictions: tuple[_Restriction, ...] = ()


class _DomainAndRange(_Record):
    predicate_id: str
    domain_class_ids: tuple[str, ...] = ()
    range_class_ids: tuple[str, ...] = ()


class _Graph(_Record):
    id: str = ""
    meta: _Meta | None = None
    nodes: tuple[_Node, ...] = ()
    edges: tuple[_Edge, ...] = ()
    equivalent_nodes_sets: tuple[_Equivalence, ...] = ()
    logical_definition_axioms: tuple[_Definition, ...] = ()
    domain_range_axioms: tuple[_DomainAndRange, ...] = ()


def read_obo_graphs(document: Document, graphs: Any, builder: QuadBuilder) -> None:
    """Read the value of a file's key ``graphs``.

    :raises InputError: if it does not have the format's structure.
    """
    try:
        checked = msgspec.convert(_without_nulls(graphs), list[_Graph])
        lines = [f"@prefix {prefix}: <{iri}>" for prefix, iri in _PREFIXES.items()]
        lines += [line for graph in checked for line in (*_nodes(graph), *_axioms(graph))]
        quads = parse_text(" .\n".join([*lines, ""]), RdfFormat.TURTLE, document.base_iri)
        builder.add_quads(quads, document)
    except (msgspec.ValidationError, SyntaxError, UnicodeError) as error:
        raise document.error(None, f"{error}. Correct the OBO Graphs JSON") from error
    builder.add_prefixes(_PREFIXES)


def _without_nulls(value: Any) -> Any:
    """Drop the nulls that writers of the format leave for what is absent."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value if item is not None]
    return value


def _nodes(graph: _Graph) -> Iterator[str]:
    if graph.id:
        yield f"{_iri(graph.id)} a owl:Ontology"
        if graph.meta and graph.meta.version:
            yield f"{_iri(graph.id)} owl:versionIRI {_iri(graph.meta.version)}"
    for node in graph.nodes:
        subject, meta = _iri(node.id), node.meta or _Meta()
        if kind := _KINDS.get(node.property_type or node.type):
            yield f"{subject} a {kind}"
        if meta.deprecated:
            yield f"{subject} owl:deprecated true"
        for predicate, text in (
            ("rdfs:label", node.lbl),
            ("obo:IAO_0000115", meta.definition.val if meta.definition else ""),
            *(("rdfs:comment", comment) for comment in meta.comments),
            *(("oboInOwl:hasDbXref", xref.val) for xref in meta.xrefs),
            *((_iri(each.pred, OBO_IN_OWL), each.val) for each in meta.synonyms if each.pred),
            *((_iri(each.pred), each.val) for each in meta.basic_property_values if each.pred),
        ):
            if text != "":
                yield f"{subject} {predicate} {lenient_literal(str(text), None, None)}"


def _axioms(graph: _Graph) -> Iterator[str]:
    individuals = {node.id for node in graph.nodes if node.type == "INDIVIDUAL"}
    for edge in graph.edges:
        subject, predicate, value = _iri(edge.sub), _iri(edge.pred), _iri(edge.obj)
        if edge.pred in _AXIOMS or "//www.w3.org/" in predicate or edge.sub in individuals:
            yield f"{subject} {_AXIOMS.get(edge.pred, predicate)} {value}"
        else:
            yield f"{subject} rdfs:subClassOf {_some(edge.pred, edge.obj)}"
    for equivalence in graph.equivalent_nodes_sets:
        for other in equivalence.node_ids[1:]:
            yield f"{_iri(equivalence.node_ids[0])} owl:equivalentClass {_iri(other)}"
    for definition in graph.logical_definition_axioms:
        restrictions = (_some(each.property_id, each.filler_id) for each in definition.restrictions)
        operands = [*map(_iri, definition.genus_ids), *restrictions]
        # A single operand is left of a definition that the format could not hold whole.
        relation = "owl:equivalentClass" if len(operands) > 1 else "rdfs:subClassOf"
        intersection = f"[ a owl:Class ; owl:intersectionOf ({' '.join(operands)}) ]"
        yield f"{_iri(definition.defined_class_id)} {relation} {intersection}"
    for axiom in graph.domain_range_axioms:
        subject = _iri(axiom.predicate_id)
        yield from (f"{subject} rdfs:domain {_iri(each)}" for each in axiom.domain_class_ids)
        yield from (f"{subject} rdfs:range {_iri(each)}" for each in axiom.range_class_ids)


def _some(property_: str, filler: str) -> str:
    return (
        f"[ a owl:Restriction ; owl:onProperty {_iri(property_)} ; "
        f"owl:someValuesFrom {_iri(filler)} ]"
    )


def _iri(name: str, namespace: str = OBO) -> str:
    """Write an IRI, an identifier such as ``GO:0005634``, or a bare name, as a term."""
    iri = expand(name, _PREFIXES)
    if ":" not in iri:
        return lenient_iri(namespace + iri)
    return lenient_iri(OBO + iri.replace(":", "_") if re.fullmatch(r"\w+:[\w.-]+", iri) else iri)
