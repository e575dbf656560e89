"""From collected statements to an indexed graph."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from extensa.kg._base.warnings import PLACES_SHOWN, counted, report
from extensa.kg.indexed import IndexedGraph, Source, name_sources
from extensa.kg.indexing.class_overlap import report_class_overlap
from extensa.kg.indexing.instances import with_origins
from extensa.kg.indexing.labels import TextIndex
from extensa.kg.indexing.numbering import Numbering, number_schema, number_values
from extensa.kg.indexing.predicates import Role, matching_terms
from extensa.kg.indexing.prior_results import without_results
from extensa.kg.indexing.term_types import TermTypes
from extensa.kg.namespaces import RDF, RDFS, SCHEME, SKOS, compress
from extensa.kg.quads import renumber
from extensa.kg.readers.quad_builder import QuadBuilder


def index_statements(builder: QuadBuilder) -> IndexedGraph:
    """Interpret the statements, and warn of what the user may have meant to be read."""
    sources = [Source(each.name, each.sha256) for each in builder.sources if each.sha256]
    source = name_sources(sources)
    subjects = [each.subjects() for each in builder.sources]
    schema_sources = [at for at, each in enumerate(builder.sources) if each.is_schema]
    statements = with_origins(builder.finish(), subjects, schema_sources)
    statements = without_results(statements, source)
    term_types = TermTypes(statements, builder.options, builder.all_prefixes())
    graph = _numbered(term_types, builder, sources)
    _report_broader(term_types, source)
    _report_unread_types(term_types, source, graph.prefixes)
    report_class_overlap(graph)
    return graph


def _numbered(term_types: TermTypes, builder: QuadBuilder, sources: list[Source]) -> IndexedGraph:
    """Number everything in the order of its name."""
    roles, options, prefixes = term_types.roles, builder.options, builder.all_prefixes()
    statements, mask = roles.statements, roles.statements.mask
    entities = Numbering(statements, term_types.is_entity)
    is_asserted = term_types.is_class & term_types.has_members
    classes = Numbering(statements, is_asserted, term_types.is_class & ~is_asserted)
    is_used = mask(term_types.relations[:, 1], term_types.blank_relations[:, 1])
    in_axioms = mask(term_types.axioms.mentioned("property")) & statements.is_iri
    properties = Numbering(statements, is_used, in_axioms & ~is_used)

    chosen = matching_terms(statements, entities.terms, options.predict_for, prefixes, "entity")
    is_target = chosen if options.predict_for else term_types.is_instance
    texts = TextIndex(roles, options.language)
    relations, is_written = term_types.relations, mask(statements.written)
    is_link = term_types.is_entity[relations[:, 2]]
    ends = entities.positions, properties.positions
    return IndexedGraph(
        entities=entities.names,
        classes=classes.names,
        relations=properties.names[: is_used.sum()],
        unused_properties=properties.names[is_used.sum() :],
        entity_texts=texts.of(np.where(term_types.has_members[entities.terms], -1, entities.terms)),
        class_texts=texts.of(classes.terms),
        property_texts=texts.of(properties.terms),
        type_pairs=renumber(term_types.types, entities.positions, classes.positions),
        links=renumber(relations[is_link], *ends, entities.positions),
        attribute_pairs=renumber(relations[~is_link, :2], *ends),
        values=number_values(term_types, entities, properties),
        non_targets=np.flatnonzero(~is_target[entities.terms]),
        schema=number_schema(term_types, entities, classes, properties),
        statements=statements,
        sources=sources,
        reading=asdict(options) | {"schema": [Path(path).name for path in options.schema]},
        prefixes=prefixes,
        base=statements.base,
        iri_like_names=[
            name
            for numbering in (entities, classes, properties)
            for position in np.flatnonzero(is_written[numbering.terms]).tolist()
            if SCHEME.match(name := numbering.names[position])
        ],
        ontologies=Numbering(statements, term_types.is_ontology).names,
        type_properties=_most_used(term_types, Role.TYPE) or [RDF + "type"],
        subclass_properties=_most_used(term_types, Role.SUBCLASS) or [RDFS + "subClassOf"],
    )


def _most_used(term_types: TermTypes, role: Role) -> list[str]:
    """Give the properties of a role that have a class as their object, most used first."""
    roles = term_types.roles
    _, predicates, objects = roles.rows(role).T
    forwards = term_types.is_class[objects] & ~roles.backwards[predicates]
    terms, counts = np.unique(predicates[forwards], return_counts=True)
    iris = [roles.statements.terms[term][1:-1] for term in terms]
    return [iri for _, iri in sorted(zip(-counts, iris, strict=True))]


def _report_broader(term_types: TermTypes, source: str) -> None:
    statements = term_types.statements
    properties = statements.find([SKOS + "broader", SKOS + "narrower"])
    if Role.RELATION not in term_types.roles.of_term[properties]:
        return
    pairs = statements.pairs(SKOS + "broader", SKOS + "narrower")
    if term_types.has_members[pairs].any():
        report(
            source,
            f"{counted(len(pairs), 'skos:broader or skos:narrower link')} not read as subclass "
            "axioms, since they may also mean part-of",
            remedy='If they mean subclass here, use `subclass_property="skos:broader"`',
        )


def _report_unread_types(term_types: TermTypes, source: str, prefixes: dict[str, str]) -> None:
    statements = term_types.statements
    members, classes = term_types.typings.T
    is_evidence = statements.mask(term_types.relations[:, 2], *term_types.blank_relations.T[::2])
    unnamed = ~(statements.is_iri | is_evidence)[members] & term_types.may_be_class[classes]
    for which, what, remedy in (
        (unnamed, "of blank nodes", "To have them enriched, give those nodes IRIs"),
        (statements.is_literal[classes], "whose class is a literal", "Name each class by an IRI"),
    ):
        if which.any():
            texts = (statements.terms[term] for term in np.unique(classes[which])[:PLACES_SHOWN])
            shown = [compress(text[1:-1], prefixes) if text[0] == "<" else text for text in texts]
            report(source, f"left out {counted(int(which.sum()), 'type')} {what}", shown, remedy)
