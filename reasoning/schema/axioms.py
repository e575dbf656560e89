"""Axioms about properties and disjointness: their kinds, their names, and the declared ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import join, pack
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.quads import distinct_rows
from extensa.kg.schema import Disjointness, Schema

#: An axiom as the columns ``kind``, ``subject`` and ``object`` of ``schema.tsv`` give it.
AxiomName: TypeAlias = tuple[str, str, str]


class AxiomKind(IntEnum):
    """What an axiom says. Each kind is an inclusion of one set in another.

    ==========  ============================  ==================================
    Kind        The set                       lies in
    ==========  ============================  ==================================
    DOMAIN      ``r some Thing``              a class, or a union of classes
    RANGE       ``inverse r some Thing``      the same
    DISJOINT    the smaller of two classes    the complement of the other
    FUNCTIONAL  ``r some Thing``              ``r max 1``
    INVERSE     the links of ``r`` and ``s``  those that the other links back
    SYMMETRIC   the links of ``r``            those that ``r`` links back
    REQUIRED    a class                       ``r some Thing``
    QUALIFIED   a class                       ``r some D``, for a class D
    ==========  ============================  ==================================
    """

    DOMAIN = 0
    RANGE = 1
    DISJOINT = 2
    FUNCTIONAL = 3
    INVERSE = 4
    SYMMETRIC = 5
    REQUIRED = 6
    QUALIFIED = 7

    def __str__(self) -> str:
        return self.name.lower()

    def is_class(self, position: int) -> bool:
        """Tell whether a term is a class, and not a property. The subject is at position 0."""
        if position == 0:
            return self in (AxiomKind.DISJOINT, AxiomKind.REQUIRED, AxiomKind.QUALIFIED)
        return self <= AxiomKind.DISJOINT or position == 2

    @property
    def separator(self) -> str:
        """What stands between the objects in text."""
        return " some " if self is AxiomKind.QUALIFIED else " or "


#: The kinds that bound one end of a property. Each one's number is that end, as in a role.
BOUNDS = (AxiomKind.DOMAIN, AxiomKind.RANGE)


class SchemaAxiom(NamedTuple):
    """An axiom, by indices into the graph's ``classes`` and ``properties``.

    :param objects: none for a functional or symmetric property, the classes of a union, a property
        and a class for a qualified one, and else one.
    """

    kind: AxiomKind
    subject: int
    objects: tuple[int, ...] = ()

    @classmethod
    def of(cls, kind: AxiomKind, subject: int, *objects: int) -> SchemaAxiom:
        """Build with the terms sorted wherever their order means nothing."""
        if kind in (AxiomKind.DISJOINT, AxiomKind.INVERSE):
            first, second = sorted((subject, *objects))
            return cls(kind, first, (second,))
        return cls(kind, subject, tuple(sorted(objects)) if kind in BOUNDS else objects)

    @property
    def terms(self) -> tuple[int, ...]:
        """The subject, and then the objects."""
        return self.subject, *self.objects

    @property
    def classes(self) -> list[int]:
        """The classes that it names."""
        return [term for place, term in enumerate(self.terms) if self.kind.is_class(place)]

    @property
    def properties(self) -> list[int]:
        """The properties that it names."""
        return [term for place, term in enumerate(self.terms) if not self.kind.is_class(place)]

    @property
    def is_union(self) -> bool:
        """Whether it is a domain or range of several classes."""
        return self.kind in BOUNDS and len(self.objects) > 1

    def with_class(self, class_: int) -> SchemaAxiom:
        """Give the axiom that puts the same nodes, or the required values, in another class."""
        if self.kind in BOUNDS:
            return self._replace(objects=(class_,))
        return SchemaAxiom(AxiomKind.QUALIFIED, self.subject, (self.objects[0], class_))

    def name(self, graph: KnowledgeGraph, *, labels: bool = False) -> AxiomName:
        """Give the kind, the subject and the object as text, such as ``A or B`` for a union."""
        subject, *objects = self._names(graph, labels=labels)
        return str(self.kind), subject, self.kind.separator.join(objects)

    def compact(self, graph: KnowledgeGraph) -> str:
        """Write it with prefixed names, such as ``domain(ex:parentOf, ex:Human)``."""
        subject, *objects = map(graph.compress, self._names(graph, labels=False))
        return f"{self.kind}({subject}{', ' if objects else ''}{self.kind.separator.join(objects)})"

    def _names(self, graph: KnowledgeGraph, *, labels: bool) -> list[str]:
        classes = graph.class_labels if labels else graph.classes
        properties = graph.property_labels if labels else graph.properties
        return [
            (classes if self.kind.is_class(place) else properties)[term]
            for place, term in enumerate(self.terms)
        ]


def find_axioms(
    graph: KnowledgeGraph, names: Collection[AxiomName]
) -> dict[AxiomName, SchemaAxiom]:
    """Look up axioms by their names, less those that name something which the graph lacks."""
    if not names:
        return {}
    classes, properties = (
        {name: index for index, name in enumerate(each)}
        for each in (graph.classes, graph.properties)
    )
    found = {}
    for name in names:
        kind, subject, text = AxiomKind[name[0].upper()], name[1], name[2]
        objects = text.split(kind.separator) if kind in BOUNDS and text not in classes else [text]
        if kind is AxiomKind.QUALIFIED:
            objects = [*text.partition(kind.separator)[::2]]
        elif kind in (AxiomKind.FUNCTIONAL, AxiomKind.SYMMETRIC):
            objects = []
        with suppress(KeyError):
            terms = [
                (classes if kind.is_class(place) else properties)[term]
                for place, term in enumerate([subject, *objects])
            ]
            found[name] = SchemaAxiom.of(kind, *terms)
    return found


#: The table of :class:`Schema` that holds each kind, and the one that holds its unions.
_TABLES = {
    AxiomKind.DOMAIN: "domains",
    AxiomKind.RANGE: "ranges",
    AxiomKind.FUNCTIONAL: "functional",
    AxiomKind.INVERSE: "inverses",
    AxiomKind.SYMMETRIC: "symmetric",
    AxiomKind.REQUIRED: "required",
    AxiomKind.QUALIFIED: "qualified",
}
_UNION_TABLES = {AxiomKind.DOMAIN: "domain_unions", AxiomKind.RANGE: "range_unions"}


def declared_axioms(schema: Schema) -> set[SchemaAxiom]:
    """List the axioms of a schema, but for disjointness, whose pairs may be too many."""
    axioms = {
        SchemaAxiom.of(kind, *row)
        for kind, table in _TABLES.items()
        for row in np.column_stack([getattr(schema, table)]).tolist()
    }
    unions = defaultdict(list)
    for kind, table in _UNION_TABLES.items():
        for property_, number, class_ in getattr(schema, table).tolist():
            unions[kind, property_, number].append(class_)
    return axioms | {SchemaAxiom.of(kind, p, *parts) for (kind, p, _), parts in unions.items()}


def edited_schema(schema: Schema, added: set[SchemaAxiom], removed: set[SchemaAxiom]) -> Schema:
    """Give a copy of a schema with some axioms added and others removed."""
    if not added and not removed:
        return schema
    axioms = sorted((declared_axioms(schema) | added) - removed)
    tables = {}
    for kind, table in _TABLES.items():
        rows = [a.terms for a in axioms if a.kind is kind and not a.is_union]
        tables[table] = np.array(rows, np.int32).reshape(-1, *getattr(schema, table).shape[1:])
    for kind, table in _UNION_TABLES.items():
        unions = [axiom for axiom in axioms if axiom.kind is kind and axiom.is_union]
        rows = [(a.subject, number, part) for number, a in enumerate(unions) for part in a.objects]
        tables[table] = np.array(rows, np.int32).reshape(-1, 3)
    more, fewer = (index_pairs(of_kind(each, AxiomKind.DISJOINT)) for each in (added, removed))
    disjointness = _edited_disjointness(schema.disjointness, more, fewer)
    return replace(schema, disjointness=disjointness, **tables)  # type: ignore[arg-type]


def _edited_disjointness(declared: Disjointness, added: Ints, removed: Ints) -> Disjointness:
    """Take one class of each removed pair out of its groups, and restate its other pairs."""
    leaves = np.isin(declared.classes, removed[:, 0])
    leaving, others = join(declared.axioms[leaves], declared.axioms)
    apart = declared.operands[leaves][leaving] != declared.operands[others]
    restated = np.column_stack([declared.classes[leaves][leaving], declared.classes[others]])
    pairs = distinct_rows(np.sort(np.r_[restated[apart], added]))
    extra = Disjointness.from_pairs(pairs[~np.isin(pack(*pairs.T), pack(*removed.T))])
    return Disjointness(
        np.r_[declared.axioms[~leaves], extra.axioms + declared.axioms.max(initial=-1) + 1],
        np.r_[declared.operands[~leaves], extra.operands],
        np.r_[declared.classes[~leaves], extra.classes],
    )


def of_kind(axioms: Iterable[SchemaAxiom], *kinds: AxiomKind) -> list[SchemaAxiom]:
    """Select and sort the axioms of some kinds."""
    return sorted(axiom for axiom in axioms if axiom.kind in kinds)


def index_pairs(axioms: Iterable[SchemaAxiom]) -> Ints:
    """Give each axiom's subject and first object, or its subject twice if it has no object."""
    rows = [(axiom.subject, (*axiom.objects, axiom.subject)[0]) for axiom in axioms]
    return np.array(rows, np.int64).reshape(-1, 2)


def roles_of(bounds: Iterable[SchemaAxiom]) -> Ints:
    """Give the role that each domain or range bounds: 2p or 2p + 1 for property p."""
    return np.array([2 * bound.subject + bound.kind for bound in bounds], np.int64)


def operands_of(bounds: Iterable[SchemaAxiom]) -> Ints:
    """Give rows of the position of a domain or range, and each of its classes."""
    rows = [(row, class_) for row, bound in enumerate(bounds) for class_ in bound.objects]
    return np.array(rows, np.int64).reshape(-1, 2)
