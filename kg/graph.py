"""The knowledge graph: its source statements, and the facts and schema that they state."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from extensa.kg._base.arrays import Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.sparse import indicator
from extensa.kg._base.tensor_store import TensorStore, from_tensors, save_tensors, to_tensors
from extensa.kg._base.warnings import grouped_warnings
from extensa.kg.facts import Facts
from extensa.kg.indexed import IndexedGraph, name_sources
from extensa.kg.lookup import NameResolver
from extensa.kg.namespaces import SCHEME, compress, is_url, mint, readable
from extensa.kg.quads import edit_rows, renumber
from extensa.kg.readers.options import ReadOptions

if TYPE_CHECKING:
    import pyoxigraph
    import rdflib
    from numpy.typing import ArrayLike

    from extensa.kg.readers.quad_builder import QuadBuilder
    from extensa.kg.readers.tabular.spreadsheets import Frame

#: The file that :meth:`KnowledgeGraph.save` writes.
GRAPH_FILE = "graph.safetensors"


class KnowledgeGraph(IndexedGraph):
    """A graph as it was read, with its entities, classes and properties numbered.

    Build one with :meth:`from_files`, :meth:`from_rdflib` or :meth:`from_endpoint`, each of which
    takes a :class:`~extensa.kg.readers.options.ReadOptions` or its fields as keywords. A *name* is
    an IRI or, for tabular input, the name as written. A graph never changes.
    :class:`~extensa.kg.indexed.IndexedGraph` lists its fields.
    """

    @classmethod
    def from_files(
        cls,
        *paths: str | os.PathLike[str] | Frame,
        options: ReadOptions | None = None,
        **keywords: Any,
    ) -> Self:
        """Read RDF, OWL and tables, plain or compressed, as one graph.

        The content tells the syntax.

        :param paths: files, folders, archives or data frames. An ``http(s)://`` address stands for
            a SPARQL endpoint.
        :param options: how to read them.
        :param keywords: fields of :class:`~extensa.kg.readers.options.ReadOptions` to override.
        :raises InputError: naming the file, the place and the remedy.
        """
        from extensa.kg.readers.sources import read_sources

        with grouped_warnings():
            return cls._build(read_sources(paths, replace(options or ReadOptions(), **keywords)))

    @classmethod
    def from_frames(
        cls, *frames: Frame, options: ReadOptions | None = None, **keywords: Any
    ) -> Self:
        """Read pandas or polars data frames as tables. :meth:`from_files` takes them beside files.

        :param frames: each is read as a file with the same columns would be.
        :param options: how to read them, with ``keywords`` as for :meth:`from_files`.
        :raises InputError: if a frame's columns are of no known layout, and ``columns`` is unset.
        """
        return cls.from_files(*frames, options=options, **keywords)

    @classmethod
    def from_endpoint(
        cls, url: str, *, options: ReadOptions | None = None, **keywords: Any
    ) -> Self:
        """Read every statement of a SPARQL endpoint, or those of its ``named_graph``.

        Credentials come from the environment: see :mod:`extensa.kg.http_client`.

        :param url: the address that answers queries.
        :param options: how to read it, with ``keywords`` as for :meth:`from_files`.
        :raises InputError: if the endpoint fails, or gives fewer statements than it counts.
        """
        if not is_url(url):
            raise InputError("An endpoint's URL starts with http:// or https://.")
        return cls.from_files(url, options=options, **keywords)

    @classmethod
    def from_rdflib(
        cls,
        graph: rdflib.Graph,
        *,
        options: ReadOptions | None = None,
        **keywords: Any,
    ) -> Self:
        """Copy an rdflib ``Graph``, or a ``Dataset`` with all its named graphs.

        :param graph: the source, which is not changed.
        :param options: how to read it, with ``keywords`` as for :meth:`from_files`.
        """
        from extensa.kg.readers.rdflib_graph import read_rdflib

        return cls._build(read_rdflib(graph, replace(options or ReadOptions(), **keywords)))

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Open what :meth:`save` wrote. Each field is read when it is first used.

        :param folder: where it was saved.
        :raises InputError: if the file there is missing or damaged.
        """
        return from_tensors(cls, TensorStore(Path(folder, GRAPH_FILE)))

    @classmethod
    def _build(cls, builder: QuadBuilder) -> Self:
        from extensa.kg.indexing.build import index_statements

        return cls(**vars(index_statements(builder)))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the graph, source statements included, as one file in a folder.

        :param folder: where to write :data:`GRAPH_FILE`. It is made if it does not exist.
        """
        Path(folder).mkdir(parents=True, exist_ok=True)
        save_tensors(to_tensors(self), Path(folder, GRAPH_FILE))

    def amended(
        self,
        *,
        add_types: ArrayLike = (),
        remove_types: ArrayLike = (),
        add_axioms: ArrayLike = (),
        remove_axioms: ArrayLike = (),
        add_links: ArrayLike = (),
        remove_links: ArrayLike = (),
    ) -> Self:
        """Give a copy with other types, subclass axioms and links, but the same :meth:`quads`.

        Each argument holds rows of this graph's indices. In the copy, classes are numbered anew
        if one gains its first member or loses its last. A row that is in both lists is removed.

        :param add_types: rows of entity and class, as is ``remove_types``.
        :param add_axioms: rows of subclass and superclass, as is ``remove_axioms``.
        :param add_links: rows of subject, relation and object, as is ``remove_links``.
        """
        types = edit_rows(self.type_pairs, add_types, remove_types)
        axioms = edit_rows(self.schema.subclass_of, add_axioms, remove_axioms)
        names = self.classes
        is_empty = (np.bincount(types[:, 1], minlength=len(names)) == 0).tolist()
        order = sorted(range(len(names)), key=lambda index: (is_empty[index], names[index]))
        positions = np.argsort(order)
        return replace(
            self,
            classes=[names[index] for index in order],
            class_texts=self.class_texts.reordered(order),
            type_pairs=renumber(types, None, positions),
            links=edit_rows(self.links, add_links, remove_links),
            schema=replace(self.schema, subclass_of=axioms).renumbered({"class": positions}),
        )

    def __repr__(self) -> str:
        return (
            f"<KnowledgeGraph: {len(self.entities):,} entities, {len(self.classes):,} classes, "
            f"{len(self.relations):,} relations, {len(self.type_pairs):,} memberships>"
        )

    @cached_property
    def options(self) -> ReadOptions:
        """How it was read."""
        return ReadOptions(**self.reading)

    @cached_property
    def properties(self) -> Sequence[str]:
        """The names of the relations, and then of the properties that only axioms mention."""
        return [*self.relations, *self.unused_properties]

    @cached_property
    def facts(self) -> Facts:
        """The statements about entities."""
        classes = self.classes[: self.type_pairs[:, 1].max(initial=-1) + 1]
        (members, kinds), (subjects, relations) = self.type_pairs.T, self.attribute_pairs.T
        return Facts(
            entities=self.entities,
            classes=classes,
            relations=self.relations,
            types=indicator(members, kinds, (len(self.entities), len(classes))),
            links=self.links,
            attributes=indicator(subjects, relations, (len(self.entities), len(self.relations))),
            labels=self.entity_texts.labels,
            aliases=self.entity_texts.aliases,
            descriptions=self.entity_texts.descriptions,
            non_targets=self.non_targets,
            **vars(self.values),
        )

    def blank_type_pairs(self) -> Ints:
        """Give sorted rows of a blank node and of each of :attr:`classes` that it has."""
        indices = {name: index for index, name in enumerate(self.classes)}
        positions = np.array([indices.get(name, -1) for name in self.values.blank_classes], int)
        return renumber(self.values.blank_types, None, positions)

    def quads(self) -> Iterator[pyoxigraph.Quad]:
        """Give each source statement once, with its literals and named graph as they came."""
        from pyoxigraph import RdfFormat

        from extensa.kg.readers.long_literals import parse_text

        for chunk in self.statements.nquads():
            yield from parse_text(chunk.decode(), RdfFormat.N_QUADS)

    def memberships(self) -> list[tuple[str, str]]:
        """Give the asserted pairs of entity and class."""
        entities, classes = self.entities, self.classes
        return [(entities[entity], classes[class_]) for entity, class_ in self.type_pairs.tolist()]

    def subclass_axioms(self) -> list[tuple[str, str]]:
        """Give the declared pairs of subclass and superclass. An equivalence is two pairs."""
        classes = self.classes
        return [(classes[low], classes[high]) for low, high in self.schema.subclass_of.tolist()]

    def require_memberships(self) -> None:
        """Check that there is something to enrich.

        :raises InputError: saying what to add, if no entity has a class.
        """
        if len(self.type_pairs):
            return
        found = f"{len(self.classes):,} classes but no instances" if self.classes else "no classes"
        raise InputError(
            f"{name_sources(self.sources)}: found {found}, so there are no types to learn from. "
            "Add a file that gives entities their classes (rdf:type statements, or a table of "
            "entity and class), or name the property that does so with `type_property=`. "
            "`extensa inspect` lists them."
        )

    @cached_property
    def entity_labels(self) -> Sequence[str]:
        """What to show for each entity."""
        classes = zip(self.classes, self.class_texts.labels, strict=True)
        punned = {name: label for name, label in classes if label}
        labels = zip(self.entities, self.entity_texts.labels, strict=True)
        return [label or punned.get(name) or readable(name) for name, label in labels]

    @cached_property
    def class_labels(self) -> Sequence[str]:
        """What to show for each class."""
        return _display(self.classes, self.class_texts.labels)

    @cached_property
    def property_labels(self) -> Sequence[str]:
        """What to show for each of :attr:`properties`."""
        return _display(self.properties, self.property_texts.labels)

    @cached_property
    def relation_labels(self) -> Sequence[str]:
        """What to show for each relation."""
        return self.property_labels[: len(self.relations)]

    def label(self, name: str) -> str:
        """Give the label of an entity, class or relation, or else its readable local name."""
        for resolver in (self._classes, self._entities, self._relations):
            if (position := resolver.position(str(name))) is not None:
                return resolver.labels[position]
        return readable(str(name))

    def iri(self, name: str) -> str:
        """Give the IRI that stands for a name in RDF."""
        if SCHEME.match(name) and name not in self._iri_like_names:
            return name
        return mint(name, self.base)

    def compress(self, name: str) -> str:
        """Give the prefixed form of an IRI, if it has one, and any other name as it is."""
        return compress(name, self.prefixes)

    def find_entity(self, text: str) -> int:
        """Give the index of the entity with this name, prefixed name or label.

        :param text: see :class:`~extensa.kg.lookup.NameResolver` for all that it may be.
        :returns: a position in :attr:`entities`.
        :raises InputError: with the candidates if there are several, or the nearest if none.
        """
        return self._entities.find(text)

    def find_class(self, text: str) -> int:
        """Give the index of a class, as :meth:`find_entity` does for entities."""
        return self._classes.find(text)

    def find_relation(self, text: str) -> int:
        """Give the index of a relation, as :meth:`find_entity` does for entities."""
        return self._relations.find(text)

    @cached_property
    def _entities(self) -> NameResolver:
        return NameResolver(
            self, "entity", self.entities, self.entity_texts, lambda: self.entity_labels
        )

    @cached_property
    def _classes(self) -> NameResolver:
        return NameResolver(
            self, "class", self.classes, self.class_texts, lambda: self.class_labels
        )

    @cached_property
    def _relations(self) -> NameResolver:
        return NameResolver(
            self, "relation", self.relations, self.property_texts, lambda: self.relation_labels
        )

    @cached_property
    def _iri_like_names(self) -> frozenset[str]:
        return frozenset(self.iri_like_names)


def _display(names: Sequence[str], labels: Sequence[str]) -> list[str]:
    return [label or readable(name) for name, label in zip(names, labels, strict=True)]
