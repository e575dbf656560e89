"""The triples that break an axiom, each with the probability that it is the one at fault."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.pairs import argmin_by_group, join, look_up, match_triples, pack, unpack
from extensa.kg._base.sparse import indicator
from extensa.kg.memberships import Memberships, Status
from extensa.reasoning.schema.axioms import (
    BOUNDS,
    SchemaAxiom,
    declared_axioms,
    index_pairs,
    of_kind,
    operands_of,
)
from extensa.reasoning.schema.domains import bounded_ends, measure_bounds
from extensa.reasoning.schema.evidence import Cases
from extensa.reasoning.schema.observations import Observations, entries
from extensa.reasoning.schema.results import (
    MIN_CERTAINTY,
    TYPE,
    SchemaComparison,
    Violations,
)

#: An exception is as likely to be meant as to be wrong if this share of its kind lies in the bound.
MEANT_SHARE = 0.03


def outside_bounds(data: Observations, axioms: Sequence[SchemaAxiom], cases: Cases) -> Violations:
    """Find the triples that have a counterexample to a domain or range at that end.

    If k neighbours put the node in that class, its types may be at fault and not the links, so the
    certainty falls by the factor (1 + 1/k) / 2. It also falls by :func:`_foreignness`, unless logic
    excludes the node.
    """
    bad = np.flatnonzero(cases.outside >= MIN_CERTAINTY)
    rows, nodes, outside = cases.axioms[bad], cases.nodes[bad], cases.outside[bad]
    outside = np.where(outside < 1, outside * _foreignness(data, axioms, rows, nodes), 1)
    ends = bounded_ends(data, axioms, data.triples, nodes)
    outside = look_up(pack(rows, nodes), outside, pack(ends.axioms, ends.nodes))
    certainty = outside * (1 + 1 / ends.neighbours) / 2
    return Violations(data.triples[ends.triples], ends.axioms, certainty)[outside > 0]


def _foreignness(
    data: Observations, axioms: Sequence[SchemaAxiom], rows: Ints, nodes: Ints
) -> Floats:
    """Tell how unlike the members of its axiom's bound each node is, from 0 to 1.

    It is m / (m + s), where m is :data:`MEANT_SHARE`, and s the geometric mean over the node's
    asserted classes of their share that lies in the bound, or breaks it too. A wrong link leads
    anywhere, whereas a true exception, a missing type or a missing subclass axiom recurs.
    """
    wanted, places = np.unique(rows, return_inverse=True)
    operands = operands_of([axioms[row] for row in wanted.tolist()])
    bounds = indicator(operands[:, 0], data.columns[operands[:, 1]], (len(wanted), len(data.sizes)))
    overlaps = csr_array((bounds @ data.members).minimum(1) @ data.degrees).sorted_indices()
    case, held = data.asserted[nodes].nonzero()
    _, group, alike = np.unique(pack(rows[case], held), return_inverse=True, return_counts=True)
    others = entries(overlaps, places[case], held) + alike[group] - 1
    shares = (others + 0.1) / (data.sizes[held] + 1)  # Smoothed, for a class with few members.
    counts = np.bincount(case, minlength=len(nodes)).clip(min=1)
    mean = np.exp(np.bincount(case, np.log(shares), len(nodes)) / counts)
    return np.asarray(MEANT_SHARE / (MEANT_SHARE + mean * data.is_typed[nodes]))


def clashing_bounds(
    data: Observations, axioms: Sequence[SchemaAxiom], is_sound: Bools
) -> Violations:
    """Find the triples that would put an untyped node in two disjoint classes.

    The class that fewer neighbours imply is the wrong one, with the odds of the two counts.
    """
    untyped = np.flatnonzero(~data.is_typed[: len(data.graph.entities)])
    ends = bounded_ends(data, axioms, data.triples, untyped)
    named = (is_sound & [len(axiom.objects) == 1 for axiom in axioms])[ends.axioms]
    keys = pack(ends.nodes, index_pairs(axioms)[ends.axioms, 1])
    distinct = np.flatnonzero(named)[argmin_by_group(keys[named])]
    nodes, classes = unpack(keys[distinct])
    ours, theirs = join(nodes, nodes)
    clash = data.are_disjoint(classes[ours], classes[theirs])
    rivals = np.zeros(len(distinct))
    np.maximum.at(rivals, ours[clash], ends.neighbours[distinct[theirs[clash]]])
    against = look_up(keys[distinct], rivals, keys) * named
    certainty = against / (against + ends.neighbours)
    found = Violations(data.triples[ends.triples], ends.axioms, certainty)
    return found[certainty >= MIN_CERTAINTY]


def surplus_values(data: Observations, axioms: Sequence[SchemaAxiom], blamed: Ints) -> Violations:
    """Find the triples that give a functional property k > 1 values, of which k − 1 are wrong.

    :param blamed: triples that are known to be wrong, which clears their rivals.
    """
    properties = index_pairs(axioms)[:, 0]
    triples = data.triples[np.isin(data.triples[:, 1], properties)]
    triples = triples[match_triples(triples, blamed) < 0]
    _, group = np.unique(pack(triples[:, 0], triples[:, 1]), return_inverse=True)
    distinct = argmin_by_group(pack(group, data.identities[triples[:, 2]]))
    values = np.bincount(group[distinct])[group]
    rows = np.searchsorted(properties, triples[:, 1])
    return Violations(triples, rows, 1 - 1 / values)[values > 1]


def clashing_types(
    data: Observations, axioms: Sequence[SchemaAxiom], cases: Cases, learned: Memberships
) -> Violations:
    """Find the asserted types that put an entity in two disjoint classes, and blame the weaker.

    With supports s and t for the two sides, the first is wrong with odds t (1 − s) : s (1 − t).
    """
    shared = (cases.outside > 0) & (cases.nodes < learned.shape[0])
    rows, nodes = cases.axioms[shared], cases.nodes[shared]
    asserted = learned[learned.status == Status.ASSERTED]
    clash, held = join(nodes, asserted.entities)
    classes, support = asserted.classes[held], asserted.support[held].clip(0.01, 0.99)
    sides = index_pairs(axioms)[rows[clash]].T
    under = np.array([(classes == side) | data.subclasses.holds(classes, side) for side in sides])
    best = np.zeros((2, len(rows)))
    for side in range(2):
        np.maximum.at(best[side], clash, support * under[side])
    odds = best / (1 - best)
    wrong = odds[::-1] * odds.all(axis=0) / np.maximum(odds.sum(axis=0), 1e-12)
    certainty = (wrong[:, clash] * under).max(axis=0)
    triples = np.column_stack([nodes[clash], np.full(len(clash), TYPE), classes])
    return Violations(triples, rows[clash], certainty)[certainty >= MIN_CERTAINTY]


def would_violate(schema: SchemaComparison, learned: Memberships, links: Ints) -> Bools:
    """Tell which further links would break a domain, a range or a functional property.

    The axioms are the declared ones that are not doubted, and the accepted ones.

    :param learned: the significant learned memberships.
    :param links: rows of subject, relation and object.
    """
    sound = schema.sound_schema()
    data = Observations.of(schema.graph, learned, replace(sound, subclass_of=schema.subclass_of))
    stated = data.triples[np.isin(data.triples[:, 1], sound.functional)]
    broken = np.isin(pack(*links[:, :2].T), pack(*stated[:, :2].T)) & (
        match_triples(links, stated) < 0
    )
    if bounds := of_kind(declared_axioms(sound), *BOUNDS):
        ends = bounded_ends(data, bounds, links, np.flatnonzero(data.is_typed))
        keys, places = np.unique(pack(ends.axioms, ends.nodes), return_inverse=True)
        outside = measure_bounds(data, bounds, np.column_stack(unpack(keys))).outside
        broken[ends.triples[outside[places] >= MIN_CERTAINTY]] = True
    return broken
