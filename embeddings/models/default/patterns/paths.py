"""The paths from entities that are worth following, and the conditions to read at their ends.

This is propositionalisation (Kramer, Lavrač and Flach, 2001): a pattern is a path and a condition
on a node at its end, and an entity has the pattern or not. What is read is decided for a whole path
and family of conditions at once, by its cost and never by the entities' types. So a pattern means
exactly what its SPARQL does, and the cost stays linear in the graph, whatever its hubs.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from extensa.embeddings.models.default.patterns.conditions import OBJECT, Conditions
from extensa.embeddings.models.default.patterns.literals import Check
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.pairs import pack, unpack
from extensa.kg._base.parallel import positions_by_group
from extensa.kg.facts import Facts

#: A path or a pattern that fewer entities have can teach nothing.
MIN_HOLDERS = 3
#: A path has at most this many steps, which reach the date of the time span of an event.
_MAX_STEPS = 3
#: This many paths of each length are considered: those that the most entities have.
_MAX_PATHS = 200
#: A step or a family is passed over if it gives the path's entities more than this many each.
_MAX_FAN_OUT = 32
#: The paths may give this many features for each node and value. A small graph can afford more: up
#: to the second number each, and the third in all.
_BUDGET, _SMALL_BUDGET, _SMALL_TOTAL = 8, 64, 200_000
#: The ends of a path count as event nodes if each belongs to at most this many entities on average.
_EVENT_OWNERS = 2
#: Event nodes are told apart by a property, such as the code of a measurement, if entities have
#: this many of them on average and the property has at most that many values.
_SEVERAL, _MAX_QUALIFIERS = 1.5, 64


class Step(NamedTuple):
    """Following one role, to the nodes that meet the qualifying condition, or to all for -1."""

    role: int
    qualifier: int = -1


@dataclass(frozen=True, eq=False)
class Walks:
    """Where one path leads: distinct pairs of an entity and a node, in order of the entities."""

    path: tuple[Step, ...]
    entities: Ints
    nodes: Ints
    conditions: Conditions

    @cached_property
    def holders(self) -> int:
        """How many entities have the path."""
        return int(np.count_nonzero(np.diff(self.entities, prepend=-1)))

    @cached_property
    def to_events(self) -> bool:
        """Whether the nodes at the end are the entities' own, as events and parts are."""
        return len(self.nodes) <= _EVENT_OWNERS * len(np.unique(self.nodes))

    @cached_property
    def costs(self) -> tuple[Ints, Floats]:
        """The families worth reading at the path's end, and how many features each would give."""
        nodes, visits = np.unique(self.nodes, return_counts=True)
        counts = self.conditions.family_counts[nodes].tocoo()
        families, places = np.unique(counts.col, return_inverse=True)
        reached = visits[counts.row]
        costs = np.asarray(np.bincount(places, counts.data * reached), np.float64)
        if not self.path:
            return families, costs
        tests, roles = self.conditions.tests[families], self.conditions.roles[families]
        relation, side = divmod(self.path[-1].role, 3)
        way_back = roles == 3 * relation + 1 - side
        universal = (tests == Check.ROLE) & (costs == len(self.nodes))
        # Who else points at a popular node says no more than the link to that node does.
        crowded = (roles % 3 == OBJECT) & (costs > _EVENT_OWNERS * np.bincount(places, reached))
        affordable = (costs >= MIN_HOLDERS) & (costs <= _MAX_FAN_OUT * self.holders)
        kept = affordable & ~(way_back | universal | crowded)
        return families[kept], costs[kept]


class Reading(NamedTuple):
    """What to read at the end of a path.

    :param families: of conditions.
    :param classes: whether the classes of the entities there are read too.
    :param cost: about how many features that gives.
    """

    walks: Walks
    families: Ints
    classes: bool
    cost: float


def choose_readings(facts: Facts, conditions: Conditions) -> list[Reading]:
    """Search breadth first, taking the readings that cost least per entity while the budget lasts.

    An entity's own values are always read. Its own roles and links are feature groups already.
    """
    everyone = np.arange(len(facts.entities))
    start = Walks((), everyone, everyone, conditions)
    families, _ = start.costs
    chosen = [Reading(start, families[conditions.tests[families] > Check.CLASS], False, 0)]
    size = facts.node_count + len(facts.values)
    budget = float(max(_BUDGET * size, min(_SMALL_BUDGET * size, _SMALL_TOTAL)))
    level = [start]
    for _ in range(_MAX_STEPS):
        level = _commonest([longer for walks in level for longer in _extended(walks)])
        level += _commonest([part for walks in level for part in _qualified(walks)])
        readings = [reading for walks in level for reading in _readings(walks, facts)]
        for reading in sorted(readings, key=lambda each: each.cost / each.walks.holders):
            if reading.cost <= budget:
                chosen.append(reading)
                budget -= reading.cost
            else:
                # Longer paths are only for graphs in which all the shorter ones fit.
                level = [walks for walks in level if walks.nodes.min() >= len(everyone)]
    return chosen


def _commonest(paths: list[Walks]) -> list[Walks]:
    common = (walks for walks in paths if walks.holders >= MIN_HOLDERS)
    return sorted(common, key=lambda walks: -walks.holders)[:_MAX_PATHS]


def _readings(walks: Walks, facts: Facts) -> Iterator[Reading]:
    """Offer the roles and classes at a path's end, and separately the links and values."""
    families, costs = walks.costs
    general = np.isin(walks.conditions.tests[families], (Check.ROLE, Check.CLASS))
    named = int((walks.nodes < len(facts.entities)).sum())
    # The mean number of types stands in for the real one, so that no assertion sways the choice.
    types = named * max(round(facts.types.nnz / len(facts.entities)), 1)
    yield Reading(walks, families[general], named > 0, costs[general].sum() + types)
    if not general.all():
        yield Reading(walks, families[~general], False, costs[~general].sum())


def _extended(walks: Walks) -> Iterator[Walks]:
    """Take any link as a first step. Then go forwards, and a third time only from event nodes."""
    if len(walks.path) > 1 and not walks.to_events:
        return
    conditions, (families, _) = walks.conditions, walks.costs
    followed = conditions.tests[families] == Check.LINK
    if walks.path:
        followed &= conditions.roles[families] % 3 != OBJECT
    rows, links = conditions.met_by(walks.nodes, families[followed])
    for family, places in positions_by_group(conditions.families[links]).items():
        entities, nodes = walks.entities[rows[places]], conditions.arguments[links[places]]
        if walks.path:
            entities, nodes = unpack(np.unique(pack(entities, nodes)))
        yield Walks((*walks.path, Step(int(conditions.roles[family]))), entities, nodes, conditions)


def _qualified(walks: Walks) -> Iterator[Walks]:
    """Split the event nodes of a path by each property that says what sort of event each is.

    The value of "the measurement whose code is glucose" is then an attribute of its own.
    """
    if (
        len(walks.nodes) < _SEVERAL * walks.holders
        or not walks.to_events
        or any(step.qualifier >= 0 for step in walks.path)
    ):
        return
    conditions, (families, costs) = walks.conditions, walks.costs
    exact = np.isin(conditions.tests[families], (Check.LINK, Check.CLASS, Check.TEXT))
    forwards = conditions.roles[families] % 3 != OBJECT
    # Nearly every node has such a property, and has it once.
    single = np.abs(costs / len(walks.nodes) - 1) < 0.1
    rows, met = conditions.met_by(walks.nodes, families[exact & forwards & single])
    distinct, uses = np.unique(met, return_counts=True)
    sizes = np.bincount(conditions.families[distinct])[conditions.families[distinct]]
    useful = (sizes > 1) & (sizes <= _MAX_QUALIFIERS) & (uses >= MIN_HOLDERS)
    kept = np.isin(met, distinct[useful & ~conditions.lead_to_blank(distinct)])
    rows = rows[kept]
    for condition, places in positions_by_group(met[kept]).items():
        path = (*walks.path[:-1], Step(walks.path[-1].role, condition))
        yield Walks(path, walks.entities[rows[places]], walks.nodes[rows[places]], conditions)
