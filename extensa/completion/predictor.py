"""Completed memberships as rows: the stored ones, and deeper ones from the model on demand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from extensa.completion.rows import Membership, Picked, in_order
from extensa.curation.decisions import ResolvedDecisions
from extensa.embeddings.models.base import Model, NewEntity
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.pairs import join, look_up, pack, rank_in_group, unpack
from extensa.kg._base.sparse import places_in
from extensa.kg._base.table import Table
from extensa.kg.memberships import Memberships, Status
from extensa.reasoning.entailment.forward_chaining import EntailedMemberships
from extensa.result import Result

#: A relation and its object. ``^relation`` reads the other way, from the named entity.
Link: TypeAlias = tuple[str, str]

#: What the rows of an entity that is not in the graph call it.
NEW = "(new)"


@dataclass(frozen=True)
class Predictor:
    """Answers from the stored memberships of a result, and from its model where those run out."""

    result: Result

    def complete(self, entities: Ints, top: int) -> Table[Membership]:
        """List the best unasserted classes of some distinct entities, in the order given."""
        check_top(top)
        picked = Picked.concatenate(list(self._best_of(np.sort(entities), top)))
        place = np.zeros(len(self.result.graph.entities), np.int64)
        place[entities] = np.arange(len(entities))
        order = np.argsort(place[picked.entities], kind="stable")
        return picked[order].to_table(self.result.completed)

    def complete_new(
        self, types: Iterable[str], links: Iterable[Link], text: str, top: int
    ) -> Table[Any]:
        """List the best further classes of an entity that is not in the graph."""
        from extensa.completion.descriptions import Described

        check_top(top)
        graph, model = self.result.graph, self.require_model()
        held = sorted({graph.find_class(name) for name in types})
        pairs: dict[bool, set[tuple[int, int]]] = {False: set(), True: set()}
        for relation, other in links:
            pair = graph.find_relation(relation.removeprefix("^")), graph.find_entity(other)
            pairs[relation.startswith("^")].add(pair)
        if not (held or pairs[False] or pairs[True] or text.strip()):
            raise InputError(
                "Nothing is known of the new entity. Give its types, relations or text."
            )
        entity = NewEntity(
            types=held, outgoing=sorted(pairs[False]), incoming=sorted(pairs[True]), text=text
        )
        described = Described.predict(self.result, model, entity, top)
        completed = self.result.completed.complete_new(described.memberships, [entity])
        best = Picked.of(completed, _best(completed, top))
        return described.with_reasons(best.to_table(completed, [NEW]), best.classes)

    def scored(self, entities: Ints, classes: Ints) -> EntailedMemberships:
        """Complete some entities, with rows for the given pairs however small their degrees.

        A pair that a curator rejected, or that disjointness excludes, has no row.
        """
        distinct = np.unique(entities)
        stored = self.result.learning.memberships.of_entities(distinct)
        keys = np.unique(pack(entities, classes)[classes < stored.shape[1]])
        # The model's first use is slow, and what is stored or entailed has no need of it.
        for rows in (stored, self.result.memberships.of_entities(distinct)):
            keys = keys[places_in(pack(rows.entities, rows.classes), keys) < 0]
        if len(keys) and (model := self.result.learning.model):
            stored = Memberships.merge([stored, model.score(*unpack(keys))])
        return self._completed(stored, distinct)

    def membership(self, entity: int, class_: int) -> Membership:
        """Give the row of one pair. One that has none is predicted with degree 0."""
        completed = self.scored(np.array([entity]), np.array([class_]))
        rows = Picked.of(completed, np.flatnonzero(completed.memberships.classes == class_))
        if not len(rows):
            rows = Picked(
                *(np.array([x]) for x in (entity, class_, 0.0, 0.0, Status.PREDICTED, -1))
            )
        return rows.to_table(completed)[0]

    def degrees(self, entities: Ints, classes: Ints) -> Floats:
        """Give the degree of each pair of an entity's and a class's index, however small."""
        rows = self.scored(entities, classes).memberships
        return look_up(pack(rows.entities, rows.classes), rows.degree, pack(entities, classes))

    def require_model(self) -> Model:
        """Give the fitted model, or say why there is none."""
        if self.result.learning.model is None:
            why = (
                " ".join(self.result.learning.notes) or "Run enrich on a graph with typed entities."
            )
            raise InputError(f"This result has no model. {why}")
        return self.result.learning.model

    def _best_of(self, entities: Ints, top: int) -> Iterator[Picked]:
        """Pick the best rows of ascending entities, going to the model where too few are stored."""
        completed, learning = self.result.completed, self.result.learning
        depth, everything = learning.depth, learning.memberships.shape[1]
        stored = completed.memberships
        positions = join(entities.astype(stored.entities.dtype), stored.entities)[1]
        best = _best(completed, top, positions)
        while True:
            found = completed.memberships.entities[best]
            # Disjointness and decisions remove rows, so an entity may fall short at any depth.
            short = entities if top > depth else _short(entities, found, top)
            # One with no prediction at all is no target, and the model has none at any depth.
            rows = learning.memberships.of_entities(short)
            short = np.unique(rows.entities[rows.status == Status.PREDICTED])
            if depth >= everything or not len(short) or self.result.learning.model is None:
                yield Picked.of(completed, best)
                return
            yield Picked.of(completed, best[~np.isin(found, short)])
            entities, depth = short, min(2 * max(top, depth), everything)
            completed = self._completed(
                self.result.learning.model.predict(entities, top=depth), entities
            )
            best = _best(completed, top)

    def _completed(self, learned: Memberships, entities: Ints) -> EntailedMemberships:
        decided, refined = self.result.resolved_decisions, self.result.refinements.added_to(learned)
        completed = self.result.completed.complete(decided.without_rejected(refined), entities)
        return without_rejected(completed, decided)


def tabulate(completed: EntailedMemberships, positions: Ints) -> Table[Membership]:
    """Give some of the completed memberships as a table, in the order of their positions."""
    return Picked.of(completed, positions).to_table(completed)


def check_top(top: int) -> None:
    """Refuse a count of rows that asks for none."""
    if top < 1:
        raise InputError(f"top is {top}. Ask for one row or more.")


def _best(completed: EntailedMemberships, top: int, among: Ints | None = None) -> Ints:
    """Give the positions of each entity's best unasserted classes, best first.

    The supertypes of its asserted classes are not missing, so they come last.
    """
    rows = completed.memberships
    among = np.arange(len(rows)) if among is None else among
    ordered = in_order(completed, among[rows.status[among] != Status.ASSERTED])
    last = pack(rows.entities[ordered], completed.inherited[ordered].astype(int))
    ordered = ordered[np.argsort(last, kind="stable")]
    entities = rows.entities[ordered]
    return ordered[rank_in_group(entities) < top]


def _short(entities: Ints, found: Ints, top: int) -> Ints:
    """Select the entities that occur fewer than ``top`` times among the sorted ones found."""
    counts = np.searchsorted(found, entities, "right") - np.searchsorted(found, entities)
    return entities[counts < top]


def without_rejected(
    completed: EntailedMemberships, review: ResolvedDecisions
) -> EntailedMemberships:
    """Drop what a curator rejected, also where an axiom would bring it back."""
    if not len(review.rejected_types):
        return completed
    rows = completed.memberships
    kept = ~np.isin(pack(rows.entities, rows.classes), pack(*review.rejected_types.T))
    return completed[kept]
