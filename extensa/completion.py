"""Completed memberships as rows: the stored ones, and deeper ones from the model on demand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from extensa.embeddings.model import Model, NewEntity
from extensa.kg.arrays import Floats, Ints
from extensa.kg.errors import InputError
from extensa.kg.memberships import Memberships, Status
from extensa.kg.table import Lookup, Table
from extensa.reasoning.pairs import join, pack

if TYPE_CHECKING:
    from extensa.decisions import Review
    from extensa.kg.graph import KnowledgeGraph
    from extensa.knowledge_base import KnowledgeBase
    from extensa.reasoning.entailment import Completed

#: A relation and its object. ``^relation`` reads the other way, from the named entity.
Link: TypeAlias = tuple[str, str]

#: What the rows of an entity that is not in the graph call it.
NEW = "(new)"


class Membership(NamedTuple):
    """An entity's degree in a class, with the axiom that it comes through if it is entailed."""

    entity: str
    class_: str
    degree: float
    support: float
    status: str
    axiom: str
    entity_label: str
    class_label: str


class _Picked(NamedTuple):
    """Columns of completed memberships, in any order."""

    entities: Ints
    classes: Ints
    degree: Floats
    support: Floats
    status: Ints
    axioms: Ints

    @classmethod
    def of(cls, completed: Completed, positions: Ints) -> _Picked:
        rows = completed.memberships
        columns = rows.entities, rows.classes, rows.degree, rows.support, rows.status
        return cls(*columns, completed.axioms).at(positions)

    def at(self, positions: Ints) -> _Picked:
        return self._make(column[positions] for column in self)


def tabulate(completed: Completed, positions: Ints) -> Table[Membership]:
    """Give some of the completed memberships as a table, in the order of their positions."""
    return _table(completed, _Picked.of(completed, positions))


def significant(rows: Memberships) -> Ints:
    """Give the positions of the memberships that are written out, best first within each entity."""
    return _in_order(rows, np.flatnonzero(rows.is_significant))


def complete(kb: KnowledgeBase, entities: Ints, top: int) -> Table[Membership]:
    """List the best unasserted classes of some distinct entities, in the order given."""
    check_top(top)
    parts = list(_best_of(kb, np.sort(entities), top))
    picked = _Picked(*map(np.concatenate, zip(*parts, strict=True)))
    place = np.zeros(len(kb.graph.entities), np.int64)
    place[entities] = np.arange(len(entities))
    order = np.argsort(place[picked.entities], kind="stable")
    return _table(kb.completed, picked.at(order))


def complete_new(
    kb: KnowledgeBase, types: Iterable[str], links: Iterable[Link], text: str, top: int
) -> Table[Membership]:
    """List the best further classes of an entity that is not in the graph."""
    check_top(top)
    graph, model = kb.graph, require_model(kb)
    held = sorted({graph.find_class(name) for name in types})
    pairs: dict[bool, set[tuple[int, int]]] = {False: set(), True: set()}
    for relation, other in links:
        pair = graph.find_relation(relation.removeprefix("^")), graph.find_entity(other)
        pairs[relation.startswith("^")].add(pair)
    if not (held or pairs[False] or pairs[True] or text.strip()):
        raise InputError("Nothing is known of the new entity. Give its types, relations or text.")
    # The model knows only the classes that have members, but the schema speaks of all.
    known = [index for index in held if index < len(graph.facts.classes)]
    entity = NewEntity(
        types=known,
        outgoing=sorted(pairs[False]),
        incoming=sorted(pairs[True]),
        text=text,
        vector=kb.embedder.embed_texts([text])[0] if kb.embedder and text.strip() else None,
    )
    others = _asserted((1, len(graph.classes)), held[len(known) :])
    learned = _merged(others, model.predict_new([entity], top=len(graph.facts.classes)))
    completed = kb.completed.complete_new(learned, [entity])
    return _table(completed, _Picked.of(completed, _best(completed.memberships, top)), [NEW])


def scored(kb: KnowledgeBase, entities: Ints, classes: Ints) -> Completed:
    """Complete some entities, with rows for the given pairs however small their degrees.

    A pair that a curator rejected, or that disjointness excludes, has no row.
    """
    learned = kb.learning.memberships
    stored = learned[join(np.unique(entities).astype(np.int32), learned.entities)[1]]
    keys = np.unique(pack(entities, classes)[classes < learned.shape[1]])
    keys = keys[~np.isin(keys, pack(stored.entities, stored.classes))]
    if len(keys) and (model := kb.learning.model):
        stored = _merged(stored, model.score(keys >> 32, keys & 0xFFFFFFFF))
    return _completed(kb, stored)


def membership(kb: KnowledgeBase, entity: int, class_: int) -> Membership:
    """Give the row of one pair. One that has none is predicted with degree 0."""
    completed = scored(kb, np.array([entity]), np.array([class_]))
    rows = _Picked.of(completed, np.flatnonzero(completed.memberships.classes == class_))
    if not len(rows.entities):
        rows = _Picked(*(np.array([x]) for x in (entity, class_, 0.0, 0.0, Status.PREDICTED, -1)))
    return _table(completed, rows)[0]


def check_top(top: int) -> None:
    """Refuse a count of rows that asks for none."""
    if top < 1:
        raise InputError(f"top is {top}. Ask for one row or more.")


def require_model(kb: KnowledgeBase) -> Model:
    """Give the fitted model, or say why there is none."""
    if kb.learning.model is None:
        why = " ".join(kb.learning.notes) or "Run enrich on a graph with typed entities."
        raise InputError(f"This result has no model. {why}")
    return kb.learning.model


def _best_of(kb: KnowledgeBase, entities: Ints, top: int) -> Iterator[_Picked]:
    """Pick the best rows of ascending entities, going to the model where too few are stored."""
    completed, counts = kb.completed, kb.manifest.counts
    depth, everything = counts["stored_per_entity"], counts["classes_with_members"]
    stored = completed.memberships
    positions = join(entities.astype(stored.entities.dtype), stored.entities)[1]
    best = positions[_best(stored[positions], top)]
    while True:
        found = completed.memberships.entities[best]
        # Disjointness and decisions remove rows, so an entity may fall short at any depth.
        short = entities if top > depth else _short(entities, found, top)
        if depth >= everything or not len(short) or kb.learning.model is None:
            yield _Picked.of(completed, best)
            return
        yield _Picked.of(completed, best[~np.isin(found, short)])
        entities, depth = short, min(2 * max(top, depth), everything)
        completed = _completed(kb, kb.learning.model.predict(entities, top=depth))
        best = _best(completed.memberships, top)


def _best(rows: Memberships, top: int) -> Ints:
    """Give the positions of each entity's best unasserted classes, best first."""
    ordered = _in_order(rows, np.flatnonzero(rows.status != Status.ASSERTED))
    entities = rows.entities[ordered]
    return ordered[np.arange(len(ordered)) - np.searchsorted(entities, entities) < top]


def _in_order(rows: Memberships, positions: Ints) -> Ints:
    """Sort positions by entity, then with the asserted first, and then by falling score."""
    # One integer key sorts many times faster than three. Floats order as their bits do, once
    # the negative ones are mirrored.
    score = np.where(rows.status[positions] == Status.ASSERTED, np.inf, rows.score[positions])
    bits = score.astype(np.float32).view(np.int32).astype(np.int64)
    falling = 0x7FFFFFFF - np.where(bits < 0, bits ^ 0x7FFFFFFF, bits)
    return positions[np.argsort(pack(rows.entities[positions], falling), kind="stable")]


def _short(entities: Ints, found: Ints, top: int) -> Ints:
    """Select the entities that occur fewer than ``top`` times among the sorted ones found."""
    counts = np.searchsorted(found, entities, "right") - np.searchsorted(found, entities)
    return entities[counts < top]


def _completed(kb: KnowledgeBase, learned: Memberships) -> Completed:
    return without_rejected(kb.completed.complete(kb.review.without_rejected(learned)), kb.review)


def without_rejected(completed: Completed, review: Review) -> Completed:
    """Drop what a curator rejected, also where an axiom would bring it back."""
    if not len(review.rejected_types):
        return completed
    rows = completed.memberships
    kept = ~np.isin(pack(rows.entities, rows.classes), pack(*review.rejected_types.T))
    return replace(completed, memberships=rows[kept], axioms=completed.axioms[kept])


def _asserted(shape: tuple[int, int], classes: Sequence[int]) -> Memberships:
    """Assert some ascending classes of the first entity."""
    zeros, ones = np.zeros(len(classes), np.int32), np.ones(len(classes), np.float32)
    return Memberships(shape, zeros, np.array(classes, np.int32), ones, ones, ones, zeros)


def _merged(first: Memberships, second: Memberships) -> Memberships:
    """Join memberships that have no pair in common, in the shape of the first."""
    both = Memberships.concatenate([first, second])
    return both[np.argsort(pack(both.entities, both.classes))]


def _table(
    completed: Completed, rows: _Picked, entities: Sequence[str] | None = None
) -> Table[Membership]:
    graph = completed.graph
    used, positions = np.unique(rows.axioms, return_inverse=True)
    axioms = [_spell(graph, completed.rules.axioms[row]) if row >= 0 else "" for row in used]
    return Table(
        Membership,
        entity=Lookup(entities or graph.entities, rows.entities),
        class_=Lookup(graph.classes, rows.classes),
        degree=rows.degree,
        support=rows.support,
        status=Lookup([str(status) for status in Status], rows.status),
        axiom=Lookup(axioms, positions),
        entity_label=Lookup(entities or graph.entity_labels, rows.entities),
        class_label=Lookup(graph.class_labels, rows.classes),
    )


def _spell(graph: KnowledgeGraph, axiom: Ints) -> str:
    kind, subject, class_ = axiom.tolist()
    names = graph.relations if kind else graph.classes
    predicate = ("rdfs:subClassOf", "rdfs:domain", "rdfs:range")[kind]
    return f"{graph.short(names[subject])} {predicate} {graph.short(graph.classes[class_])}"
