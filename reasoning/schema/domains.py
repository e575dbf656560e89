"""Measuring domains and ranges: which of a role's nodes lie outside a class, and how surely."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.pairs import join, pack
from extensa.kg.quads import distinct_rows
from extensa.reasoning.schema.axioms import SchemaAxiom, operands_of, roles_of
from extensa.reasoning.schema.evidence import Cases
from extensa.reasoning.schema.observations import Observations, column_sums, entries

#: No class is taken to be recorded more completely than this, so that a gap is never ruled out.
MAX_COMPLETENESS = 0.95
#: The share of a class that lies in another is smoothed with this many nodes at the base rate.
#: Of a node's many small classes, one would otherwise miss the other class by chance.
PRIOR_MEMBERS = 3


class BoundedEnds(NamedTuple):
    """Ends of triples, each with a domain or range that bounds it, as parallel arrays.

    :param axioms: the position of the axiom.
    :param nodes: the node at that end.
    :param triples: the position of the triple.
    :param neighbours: how many distinct neighbours put the node in that same class.
    """

    axioms: Ints
    nodes: Ints
    triples: Ints
    neighbours: Ints


def bounded_ends(
    data: Observations, axioms: Sequence[SchemaAxiom], triples: Ints, nodes: Ints
) -> BoundedEnds:
    """Find the ends of some triples that have one of some nodes, and that an axiom bounds."""
    ends = triples[:, ::2]
    triple, side = np.nonzero(np.isin(ends, nodes))
    end, axiom = data.super_roles.pairs(2 * triples[triple, 1] + side, roles_of(axioms))
    triple, side = triple[end], side[end]
    numbers: dict[tuple[int, ...], int] = {}
    bounds = np.array([numbers.setdefault(each.objects, len(numbers)) for each in axioms], np.int64)
    rows = np.column_stack([ends[triple, side], bounds[axiom], ends[triple, 1 - side]])
    keys, distinct = (pack(*each[:, :2].T) for each in (rows, distinct_rows(rows)))
    neighbours = np.searchsorted(distinct, keys, "right") - np.searchsorted(distinct, keys)
    return BoundedEnds(axiom, rows[:, 0], triple, neighbours)


def measure_bounds(
    data: Observations, axioms: Sequence[SchemaAxiom], extra: Ints | None = None
) -> Cases:
    """Give a case for each typed node or literal in the role of each domain or range.

    A node that is not recorded in the class is a counterexample if declared disjointness excludes
    it, and is none if it has only broader classes. Otherwise Bayes' rule decides, from the prior of
    :func:`_unrecorded_membership` and the rates at which members and others take the role.

    :param extra: rows of an axiom's position and a node, to judge in place of the role's nodes.
    """
    count, total = len(axioms), data.typed_count
    operands = operands_of(axioms)

    def by_operand(rows: Ints, nodes: Ints) -> tuple[Ints, Ints, Ints]:
        case, place = join(rows, operands[:, 0])
        return case, nodes[case], operands[place, 1]

    def degrees(rows: Ints, nodes: Ints) -> Floats:
        case, *pairs = by_operand(rows, nodes)
        np.maximum.at(highest := np.zeros(len(rows)), case, data.degree_of(*pairs))
        return highest

    cells = data.testable(data.role_members(roles_of(axioms))).tocoo()
    rows, nodes, inside = cells.row, cells.col, degrees(cells.row, cells.col)
    sizes = np.array([data.union_size(axiom.objects) for axiom in axioms])
    member_rate = (np.bincount(rows, inside, count) + 1) / (sizes + 1)
    other_rate = (np.bincount(rows, 1 - inside, count) + 1) / (total - sizes + 1)
    if extra is not None:
        (rows, nodes), inside = extra.T, degrees(*extra.T)

    case, *pairs = by_operand(rows, nodes)
    gaps = np.flatnonzero(np.bincount(case, data.is_recorded(*pairs), len(rows)) == 0)
    axiom, node = rows[gaps], nodes[gaps]
    gap, *pairs = by_operand(axiom, node)
    prior = np.bincount(gap, _unrecorded_membership(data, *pairs), len(gaps)).clip(0, 1)
    against = (1 - prior) * other_rate[axiom]
    certainty = against / (against + prior * member_rate[axiom] + 1e-12)

    # The model has seen the link, so its degree counts only where other links agree.
    ends = bounded_ends(data, axioms, data.triples, node)
    is_agreed = np.isin(pack(axiom, node), pack(ends.axioms, ends.nodes)[ends.neighbours > 1])
    certainty = np.minimum(certainty, 1 - inside[gaps] * is_agreed) * (sizes[axiom] > 0)

    is_general, is_excluded = _by_axioms(data, *pairs)
    certainty[np.bincount(gap, is_general, len(gaps)) > 0] = 0
    certainty[np.bincount(gap, ~is_excluded, len(gaps)) == 0] = 1
    outside = np.zeros(len(rows))
    outside[gaps] = certainty
    uses = cells.data if extra is None else 1.0
    return Cases(rows, nodes, np.minimum(inside, 1 - outside), outside, uses=uses)


def _unrecorded_membership(data: Observations, nodes: Ints, classes: Ints) -> Floats:
    """Give the probability by types alone of nodes in classes that they are not recorded in.

    Let p be the share of class C in the least compatible of the node's recorded classes, and c the
    share of C's members that are recorded. By Bayes' rule, an unrecorded node is a member with
    probability p (1 − c) / (1 − p c). A literal is no member.
    """
    recorded_sizes, classes = column_sums(data.recorded), data.columns[classes]
    wanted, places = np.unique(classes, return_inverse=True)
    overlaps = csr_array(data.recorded.T.tocsr()[wanted] @ data.recorded).sorted_indices()
    gap, held = data.recorded[nodes].nonzero()
    base_rate = recorded_sizes[classes] / max(data.typed_count, 1)
    shared = entries(overlaps, places[gap], held) + PRIOR_MEMBERS * base_rate[gap]
    share = 1.0 * data.is_typed[nodes]
    np.minimum.at(share, gap, shared / (recorded_sizes[held] - 1 + PRIOR_MEMBERS))
    recorded = recorded_sizes[classes] / np.maximum(data.sizes[classes], 1)
    completeness = np.minimum(recorded, MAX_COMPLETENESS)
    share = np.minimum(share / np.maximum(recorded, 0.5), 1)
    return np.asarray(share * (1 - completeness) / (1 - share * completeness))


def _by_axioms(data: Observations, nodes: Ints, classes: Ints) -> tuple[Bools, Bools]:
    """Tell which nodes have only classes above theirs, and which are excluded from it."""
    count, (pair, held) = len(nodes), data.asserted[nodes].nonzero()
    is_aside = ~data.subclasses.holds(classes[pair], held)
    is_general = data.is_typed[nodes] & (np.bincount(pair, is_aside, count) == 0)
    clashes = np.bincount(pair, data.are_disjoint(classes[pair], held), count)
    node, row = join(nodes, data.schema.negated[:, 0])
    ours, denied = classes[node], data.schema.negated[row, 1]
    denials = np.bincount(node, (ours == denied) | data.subclasses.holds(ours, denied), count)
    return is_general, clashes + denials > 0
