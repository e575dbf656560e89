"""What a knowledge graph stores: its statements, and all that they state, by index."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from extensa.kg._base.arrays import Ints
from extensa.kg._base.lazy import Lazy
from extensa.kg._base.warnings import listed
from extensa.kg.facts import Values
from extensa.kg.quads import Statements
from extensa.kg.schema import Schema


class Source(NamedTuple):
    """A file or endpoint that was read, and the SHA-256 of the file or of the statements."""

    name: str
    sha256: str


def name_sources(sources: Sequence[Source]) -> str:
    """Give what messages call a graph that was read from some sources."""
    return listed([source.name for source in sources]) or "The graph"


@dataclass(frozen=True, eq=False)
class Texts:
    """The text that the source gives each of some things. It is empty where there is none."""

    labels: Lazy[Sequence[str]] = Lazy()
    aliases: Lazy[Sequence[tuple[str, ...]]] = Lazy()
    descriptions: Lazy[Sequence[str]] = Lazy()

    def reordered(self, order: Sequence[int]) -> Texts:
        """Give the texts at these positions."""
        return Texts(
            [self.labels[index] for index in order],
            [self.aliases[index] for index in order],
            [self.descriptions[index] for index in order],
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class IndexedGraph:
    """The fields of a :class:`~extensa.KnowledgeGraph`. A saved one reads each at its first use.

    :param entities: the names of the entities, sorted.
    :param classes: those of the classes with members, sorted, and then of the others, sorted.
    :param relations: those of the properties that the facts use, sorted.
    :param unused_properties: those of the properties that only axioms mention, sorted.
    :param entity_texts: without those of a class that has members, which no model may read.
    :param property_texts: those of ``relations`` and then of ``unused_properties``.
    :param type_pairs: the asserted memberships, as sorted rows of entity and class.
    :param links: sorted rows of entity, relation and entity.
    :param attribute_pairs: sorted rows of an entity and a relation whose object is no entity.
    :param non_targets: the entities that get no predictions.
    :param statements: the source statements, in their compact form.
    :param sources: what was read.
    :param reading: the fields of the options with which it was read, with no path in them.
    :param prefixes: the namespace of each prefix that the sources declare, and the standard ones.
    :param base: the IRI under which the names of tables are placed.
    :param iri_like_names: the names of tables, such as ``Category:Trees``, that look like IRIs.
    :param ontologies: the IRIs that are declared to be an ``owl:Ontology``, sorted.
    :param type_properties: the IRIs that state types, most used first, or else ``rdf:type``.
    :param subclass_properties: likewise for superclasses, or else ``rdfs:subClassOf``.
    """

    entities: Lazy[Sequence[str]] = Lazy()
    classes: Lazy[Sequence[str]] = Lazy()
    relations: Lazy[Sequence[str]] = Lazy()
    unused_properties: Lazy[Sequence[str]] = Lazy()
    entity_texts: Texts
    class_texts: Texts
    property_texts: Texts
    type_pairs: Lazy[Ints] = Lazy()
    links: Lazy[Ints] = Lazy()
    attribute_pairs: Lazy[Ints] = Lazy()
    values: Lazy[Values] = Lazy()
    non_targets: Lazy[Ints] = Lazy()
    schema: Lazy[Schema] = Lazy()
    statements: Lazy[Statements] = Lazy()
    sources: Sequence[Source]
    reading: dict[str, Any]
    prefixes: dict[str, str]
    base: str
    iri_like_names: Lazy[Sequence[str]] = Lazy()
    ontologies: Sequence[str]
    type_properties: Sequence[str]
    subclass_properties: Sequence[str]
