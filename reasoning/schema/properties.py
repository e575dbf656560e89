"""Measuring and proposing functional, inverse and symmetric properties."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from extensa.kg._base.arrays import Bools, Ints, Sparse
from extensa.kg._base.pairs import pack
from extensa.kg._base.sparse import holds, indicator
from extensa.kg.quads import distinct_rows
from extensa.reasoning.schema.axioms import AxiomKind, SchemaAxiom, index_pairs
from extensa.reasoning.schema.evidence import Cases, is_worth_proposing
from extensa.reasoning.schema.observations import Observations

#: The least inclusion of a proposal, and what the true one must credibly reach. A sparse graph
#: makes any property look functional, so that takes 28 subjects.
FUNCTIONAL = 0.99, 0.9
#: A converse link is often missing, and hardly ever there by chance, so that takes less.
CONVERSE = 0.9, 0.75
#: A graph states links both ways if this share of the other properties' links have a converse.
TWO_WAY_SHARE = 0.8
#: With fewer links than this, a property shows nothing by the links that it lacks.
MIN_CONVERSE_LINKS = 20


def _value_counts(data: Observations, properties: Ints) -> Sparse:
    """Give property × node: the number of values. Entities that are ``owl:sameAs`` count once."""
    subjects, used, objects = data.entailed[np.isin(data.entailed[:, 1], properties)].T
    rows = distinct_rows(np.column_stack([used, subjects, data.identities[objects]]))
    shape = len(data.graph.properties), len(data.is_typed)
    return csr_array((np.ones(len(rows)), (rows[:, 0], rows[:, 1])), shape)[properties]


def measure_functional(data: Observations, axioms: Sequence[SchemaAxiom]) -> Cases:
    """Give a case for each subject of each property."""
    counts = _value_counts(data, index_pairs(axioms)[:, 0]).tocoo()
    return Cases(counts.row, counts.col, 1.0 * (counts.data == 1), 1.0 * (counts.data > 1))


def propose_functional(data: Observations) -> list[SchemaAxiom]:
    """Find the properties that have hardly more values than subjects."""
    schema, everything = data.schema, np.arange(len(data.graph.properties))
    counts = _value_counts(data, everything)
    subjects = np.diff(counts.indptr).astype(float)
    found = is_worth_proposing(subjects, counts.sum(axis=1).astype(float), *FUNCTIONAL)
    found &= np.isin(everything, data.triples[:, 1])
    # A sub-property of a functional one is functional. OWL 2 DL forbids it above a transitive one.
    functional = np.r_[2 * schema.functional, 2 * schema.inverse_functional + 1]
    found[data.super_roles.pairs(2 * everything, functional)[0]] = False
    transitive = np.r_[2 * schema.transitive, 2 * schema.transitive + 1]
    found[data.super_roles.pairs(transitive, 2 * everything)[1]] = False
    return [SchemaAxiom(AxiomKind.FUNCTIONAL, p) for p in np.flatnonzero(found).tolist()]


def _links_back(data: Observations) -> Sparse:
    """Give link × property: a one where the property leads back from the link's object."""
    subjects, properties, objects = data.links.T
    keys = np.r_[pack(subjects, objects), pack(objects, subjects)]
    pairs, places = np.unique(keys, return_inverse=True)
    forwards, backwards = places.reshape(2, -1)
    return indicator(forwards, properties, (len(pairs), len(data.graph.properties)))[backwards]


def measure_converses(data: Observations, axioms: Sequence[SchemaAxiom]) -> Cases:
    """Give a case for each link of each symmetric property or pair of inverses.

    Many graphs state a link one way only. So a missing converse is a counterexample only if the
    converse property is in use, and the graph links the two nodes back by another property, or
    states its other links both ways, or uses the converse between other classes altogether.
    """
    links, back, pairs = data.links, _links_back(data), index_pairs(axioms)
    count = len(data.graph.properties)
    owner, side = np.nonzero(np.column_stack([np.ones(len(pairs)), pairs[:, 0] != pairs[:, 1]]))
    by_property = indicator(links[:, 1], np.arange(len(links)), (count, len(links)))
    place, rows = by_property[pairs[owner, side]].nonzero()
    converse, owner = pairs[owner, 1 - side][place], owner[place]
    inside = holds(back, rows, converse)

    is_returned = np.diff(back.indptr) > 0
    others = len(links) - np.bincount(owner, minlength=len(pairs))
    returned = is_returned.sum() - np.bincount(owner, is_returned[rows], len(pairs))
    is_two_way = (others > 0) & (returned >= TWO_WAY_SHARE * others)
    classes = csr_array(data.stated_roles @ data.asserted)

    def is_stranger(nodes: Ints, roles: Ints) -> Bools:
        case, held = data.asserted[nodes].nonzero()
        alike = np.bincount(case, holds(classes, roles[case], held), len(nodes))
        return np.asarray(data.is_typed[nodes] & (alike == 0))

    subjects, objects = links[rows, 0], links[rows, 2]
    is_unlike = is_stranger(objects, 2 * converse) & is_stranger(subjects, 2 * converse + 1)
    is_used = np.diff(by_property.indptr)[converse] >= MIN_CONVERSE_LINKS
    outside = ~inside & is_used & (is_returned[rows] | is_two_way[owner] | is_unlike)
    return Cases(owner, subjects, 1.0 * inside, 1.0 * outside)


def propose_converses(data: Observations) -> list[SchemaAxiom]:
    """Find the properties whose links are nearly all returned, by themselves or by one other."""
    properties, count = data.links[:, 1], len(data.graph.properties)
    by_property = indicator(properties, np.arange(len(properties)), (count, len(properties)))
    shared, sizes = (by_property @ _links_back(data)).tocoo(), np.diff(by_property.indptr)
    larger = 1.0 * np.maximum(sizes[shared.row], sizes[shared.col])
    found = is_worth_proposing(shared.data, larger, *CONVERSE) & (shared.row <= shared.col)
    first, second = shared.row[found], shared.col[found]
    symmetric = first[first == second]
    # Two symmetric properties that return each other's links are the same, and no inverses.
    new = (first == second) | ~(np.isin(first, symmetric) & np.isin(second, symmetric))
    roles = data.super_roles
    new &= ~(roles.holds(2 * first, 2 * second + 1) & roles.holds(2 * second + 1, 2 * first))
    return [
        SchemaAxiom(AxiomKind.SYMMETRIC, p) if p == q else SchemaAxiom(AxiomKind.INVERSE, p, (q,))
        for p, q in zip(first[new].tolist(), second[new].tolist(), strict=True)
    ]
