"""What was understood of a graph, and what would be ignored."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.table import Table
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.indexing.predicates import TEXT_ROLES, Role
from extensa.kg.indexing.term_types import TermTypes
from extensa.kg.namespaces import OWL


class Observation(NamedTuple):
    """One count of what a graph holds.

    :param section: ``size``, ``text``, ``properties``, ``relations``, ``classes`` or ``ignored``.
    :param item: what is counted.
    :param number: how many there are: of things, or of a property's statements.
    :param note: a share, a label, a role or a reason.
    """

    section: str
    item: str
    number: int
    note: str = ""


def graph_statistics(graph: KnowledgeGraph, top: int = 10) -> Table[Observation]:
    """Count a graph's parts, and list the most used of its properties and classes."""
    term_types = TermTypes(graph.statements, graph.options, graph.prefixes)
    roles, predicates = term_types.roles, graph.statements.quads[:, 1]

    def most_used(section: str, terms: Ints, note: str = "") -> list[Observation]:
        used, counts = np.unique_counts(terms)
        names = map(graph.compress, graph.statements.names(used))
        ranked = sorted(zip((-counts).tolist(), names, strict=True))
        return [Observation(section, name, -count, note) for count, name in ranked]

    rows = [*_size(graph), *_text(graph)]
    for role in (Role.TYPE, Role.SUBCLASS, Role.AXIOM, *TEXT_ROLES):
        rows += most_used("properties", predicates[roles.of_row == role], role.name.lower())
    rows += most_used("relations", term_types.relations[:, 1])[:top]
    rows += _classes(graph, top)
    for classes, reason in _ignored_classes(term_types):
        rows += most_used("ignored", classes, reason)[:top]
    is_complement = graph.statements.mask(graph.statements.pairs(OWL + "complementOf")[:, 0])
    if unnamed := int((~graph.statements.is_iri & ~is_complement)[term_types.typings[:, 1]].sum()):
        reason = "the class is an expression or a literal"
        rows.append(Observation("ignored", "types", unnamed, reason))
    for which, reason in _ignored_statements(term_types):
        rows += most_used("ignored", predicates[which], reason)[:top]
    return Table.from_rows(Observation, rows)


def _size(graph: KnowledgeGraph) -> Iterator[Observation]:
    facts, schema = graph.facts, graph.schema
    untyped = len(facts.entities) - len(np.unique(graph.type_pairs[:, 0]))
    empty = len(graph.classes) - len(facts.classes)
    named_graphs = np.count_nonzero(np.unique(graph.statements.quads[:, 3]))
    for item, number, note in (
        ("statements", len(graph.statements), _if(named_graphs, "named graphs")),
        ("entities", len(facts.entities), _if(untyped, "without a class")),
        ("entities to predict for", int(facts.is_target.sum()), ""),
        ("classes", len(graph.classes), _if(empty, "without members")),
        ("memberships", len(graph.type_pairs), ""),
        ("negative assertions", len(schema.negated), ""),
        ("relations", len(facts.relations), ""),
        ("links", len(facts.links), ""),
        ("attributes", facts.attributes.nnz, ""),
        ("subclass axioms", len(schema.subclass_of), ""),
        ("definitions", len(schema.definitions), ""),
        ("disjoint pairs", schema.disjointness.pair_count(), ""),
        ("domains and ranges", len(schema.domains) + len(schema.ranges), ""),
    ):
        yield Observation("size", item, number, note)


def _text(graph: KnowledgeGraph) -> Iterator[Observation]:
    facts = graph.facts
    for item, texts in (
        ("entities with a label", facts.labels),
        ("entities with a description", facts.descriptions),
        ("entities with an alias", facts.aliases),
        ("classes with a label", graph.class_texts.labels),
    ):
        number = sum(map(bool, texts))
        yield Observation("text", item, number, f"{number / len(texts):.0%}" if texts else "")


def _classes(graph: KnowledgeGraph, top: int) -> Iterator[Observation]:
    sizes = np.bincount(graph.type_pairs[:, 1])
    for index in np.argsort(-sizes, kind="stable")[:top].tolist():
        name, label = graph.compress(graph.classes[index]), graph.class_texts.labels[index]
        yield Observation("classes", name, int(sizes[index]), label)


def _ignored_classes(term_types: TermTypes) -> Iterator[tuple[Ints, str]]:
    """Give the class of each type that nothing is learned from, in groups by the reason."""
    members, classes = term_types.typings.T
    is_used = term_types.is_entity | term_types.statements.mask(term_types.blank_relations[:, 0])
    yield classes[term_types.left_out[classes]], "class left out by an option"
    yield classes[term_types.is_modelling[classes]], "class that only declares what a term is"
    of_others = term_types.is_class[classes] & ~is_used[members]
    yield classes[of_others], "class of blank nodes or of an ontology"


def _ignored_statements(term_types: TermTypes) -> Iterator[tuple[Bools, str]]:
    """Flag the other statements that nothing is learned from, in groups by the reason."""
    statements, of_row = term_types.statements, term_types.roles.of_row
    is_used = statements.mask(term_types.relations[:, 0], term_types.blank_relations[:, 0])
    yield (of_row == Role.RELATION) & ~is_used[statements.quads[:, 0]], "not said of an entity"
    yield of_row == Role.IGNORED, "left out by an option"
    yield of_row == Role.OTHER, "part of the modelling language"


def _if(number: int | np.integer, what: str) -> str:
    return f"{what}: {number:,}" if number else ""
