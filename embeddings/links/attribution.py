"""The paths and the similar entities that speak for or against a link, with exact counts.

Each is weighted by how far it moves the log-odds from the relation's base rate, on its own. The
link itself is left out of every count.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import matmul

import numpy as np
from scipy.special import logit

from extensa.embeddings.links.features.extractor import LinkExtractor
from extensa.kg._base.arrays import Ints, Sparse
from extensa.kg._base.pairs import pack, unpack

#: An entity is compared with this many of its nearest neighbours that have the role.
_NEIGHBOURS = 10
#: Paths are counted for this many pairs of roles, the most specific, and up to this many paths.
_BODIES, _MAX_PATHS = 12, 2_000_000
#: A share is shrunk towards the base rate as if by this many cases.
_PRIOR_CASES = 2


@dataclass(frozen=True, eq=False)
class Contribution:
    """A pattern that a link fits: ``hits`` of its ``cases`` have such a link."""

    hits: int
    cases: int
    weight: float


@dataclass(frozen=True, eq=False)
class PathContribution(Contribution):
    """A path from the subject to the object. The cases are the other pairs that one like it joins.

    :param roles: its one or two steps.
    :param middles: the entities through which two steps lead.
    """

    roles: tuple[int, ...]
    middles: Ints


@dataclass(frozen=True, eq=False)
class NeighbourContribution(Contribution):
    """The entities with the same role that are most like one end, and link to the other or don't.

    :param end: 0 for those like the subject, and 1 for those like the object.
    :param neighbours: the cases, hits first.
    """

    end: int
    neighbours: Ints


@dataclass(frozen=True, eq=False)
class CardinalityContribution(Contribution):
    """How many such links one end has. The cases are the others that have as many, or more.

    :param end: 0 for the subject, and 1 for the object.
    :param held: how many it has. The hits have more.
    """

    end: int
    held: int


def attribute_link(
    extractor: LinkExtractor, triple: tuple[int, int, int], *, paths: bool = True
) -> list[Contribution]:
    """Give the contributions to one link, the largest weight first.

    :param paths: whether to count paths, which takes longest and never speaks against a link.
    """
    subject, relation, object_ = triple
    links = extractor.adjacency.matrix(2 * relation)
    if links[subject, object_]:
        links[subject, object_] = 0
        links.eliminate_zeros()
    sides = links, links.T.tocsr()
    holders = [np.count_nonzero(np.diff(side.indptr)) for side in sides]
    base_rate = (links.nnz + 1) / (holders[0] * holders[1] + 2)
    found: list[Contribution] = [*_paths(extractor, links, triple, base_rate)] if paths else []
    for end, (entity, other) in enumerate(((subject, object_), (object_, subject))):
        found += _neighbours(extractor, sides[end], end, entity, other, base_rate)
        found += _cardinality(np.diff(sides[end].indptr), end, entity)
    return sorted(found, key=lambda each: -abs(each.weight))


def _paths(
    extractor: LinkExtractor, links: Sparse, triple: tuple[int, int, int], base_rate: float
) -> Iterator[PathContribution]:
    adjacency, (subject, relation, object_) = extractor.adjacency, triple
    roles, ends = adjacency.slot_roles, (np.array([subject]), np.array([object_]))
    bodies: dict[tuple[int, ...], Ints] = {
        (role,): np.empty(0, int)
        for role in roles[adjacency.between(*ends)[1]].tolist()
        if role != 2 * relation
    }
    _, first, second = adjacency.paths(*ends)
    order = np.argsort(adjacency.slot_sizes[first] * adjacency.slot_sizes[second].astype(float))
    keys = pack(roles[first] ^ 1, roles[second])[order]
    middles = adjacency.slot_owners[first[order]]
    for key in list(dict.fromkeys(keys.tolist()))[:_BODIES]:
        bodies[tuple(map(int, unpack(key)))] = middles[keys == key]
    for body, through in bodies.items():
        steps = [adjacency.matrix(role) for role in body]
        if len(steps) == 2 and steps[0].sum(axis=0) @ steps[1].sum(axis=1) > _MAX_PATHS:
            continue
        starts, stops = reduce(matmul, steps).nonzero()
        others = (starts != stops) & ((starts != subject) | (stops != object_))
        cases = pack(starts, stops)[others]
        hits = int(np.isin(cases, pack(*links.nonzero())).sum())
        if hits and (weight := _shift(hits, len(cases), base_rate)) > 0:
            yield PathContribution(hits, len(cases), weight, body, through)


def _neighbours(
    extractor: LinkExtractor, links: Sparse, end: int, entity: int, other: int, base_rate: float
) -> Iterator[NeighbourContribution]:
    votes = extractor.knn.matrix[[entity]]
    nearest = votes.indices[np.argsort(-votes.data, kind="stable")]
    nearest = nearest[np.diff(links.indptr)[nearest] > 0][:_NEIGHBOURS]
    if len(nearest):
        linked = links[nearest][:, [other]].toarray().ravel() > 0
        hits, cases = int(linked.sum()), len(nearest)
        hits_first = nearest[np.argsort(~linked, kind="stable")]
        yield NeighbourContribution(hits, cases, _shift(hits, cases, base_rate), end, hits_first)


def _cardinality(counts: Ints, end: int, entity: int) -> Iterator[CardinalityContribution]:
    """This counts only against a link: if most entities with as many links have no more."""
    held = int(counts[entity])
    cases, hits = int((counts >= held).sum()) - 1, int((counts > held).sum())
    if held and 2 * hits < cases:
        yield CardinalityContribution(hits, cases, _shift(hits, cases, 0.5), end, held)


def _shift(hits: int, cases: int, base_rate: float) -> float:
    share = (hits + _PRIOR_CASES * base_rate) / (cases + _PRIOR_CASES)
    return float(logit(share) - logit(base_rate))
