"""Rules that conclude a link, with their confidences, as sparse matrices.

These are the rule shapes of AnyBURL (Meilicke et al., 2019), counted rather than sampled:

- ``r(x, y) ← s(x, y)``, which covers inverse and symmetric relations;
- ``r(x, y) ← s(x, m), t(m, y)``, a path of two links;
- ``r(x, c) ← f(x)``, for a constant ``c`` and a feature ``f``: a slot, a type or a word.
"""

import numpy as np

from extensa.embeddings.links.features.adjacency import Adjacency, Factor
from extensa.kg._base.arrays import Bools, Ints, Sparse
from extensa.kg._base.pairs import join, look_up, pack
from extensa.kg._base.sparse import weighted

#: A path may pass between two slots only if the smaller has at most this many fillers. Otherwise
#: it says no more than that both ends are, say, American, at a quadratic cost.
_MAX_SMALLER_SLOT = 150
#: The paths that parallel a relation's links are counted on this many of them.
_SAMPLED_LINKS = 1000
#: Added to the number of cases of a rule, so that one with few is trusted less.
_UNSEEN_CASES = 4
#: Weaker rules are dropped, which keeps the products sparse. Paths come many to a pair.
_MIN_PATH_CONFIDENCE, _MIN_CONSTANT_CONFIDENCE = 0.003, 0.03
#: An entity that has no link of a role is this share of a counter-example to a rule for that role.
#: At 0 this would be AMIE's partial completeness assumption (Galárraga et al., 2013).
_OPEN_WORLD_WEIGHT = 0.1


class PathRules:
    """The rules with a path of one or two links as their body."""

    def __init__(self, adjacency: Adjacency) -> None:
        self._adjacency = adjacency
        owners, roles, sizes = adjacency.slot_owners, adjacency.slot_roles, adjacency.slot_sizes
        by_owner = np.argsort(owners, kind="stable")
        first, second = (by_owner[side] for side in join(owners[by_owner], owners[by_owner]))
        passable = self._passable(first, second)
        first, second = first[passable], second[passable]
        bodies = pack(roles[first], roles[second])
        order = np.argsort(bodies, kind="stable")
        # Each pair of slots of one entity, with the pair of roles that is a rule's body.
        self._first, self._second = first[order].astype(np.int32), second[order].astype(np.int32)
        self._bodies = bodies[order]
        self._distinct_bodies, which = np.unique(bodies, return_inverse=True)
        paths = sizes[first] * (sizes[second].astype(float) - (first == second))
        self._cases = np.bincount(which, paths)
        self._role_sizes = np.bincount(roles, sizes, adjacency.roles)

    def one_link(self, relation: int, links: Sparse) -> Factor:
        """Give entity × slot: the confidence that the entity has the relation to those fillers."""
        adjacency = self._adjacency
        roles = adjacency.slot_roles
        hits = np.bincount(roles[adjacency.between(*links.nonzero())[1]], None, adjacency.roles)
        hits[2 * relation] = 0
        confidence = hits / (self._role_sizes + _UNSEEN_CASES)
        slots = np.flatnonzero(confidence[roles])
        shape = adjacency.entities, len(roles)
        return Factor(
            weighted(adjacency.slot_owners[slots], slots, confidence[roles[slots]], shape)
        )

    def two_links(self, links: Sparse) -> Factor:
        """Give slot × slot: the confidence that fillers of the first link to those of the second.

        The confidence of a body is the share of its paths that a link parallels.
        """
        adjacency, sample = self._adjacency, np.random.default_rng(0).permutation(links.nnz)
        sample = sample[:_SAMPLED_LINKS]
        _, first, second = adjacency.paths(*(ends[sample] for ends in links.nonzero()))
        found = pack(adjacency.slot_roles[first], adjacency.slot_roles[second])
        bodies, hits = np.unique(found[self._passable(first, second)], return_counts=True)
        cases = look_up(self._distinct_bodies, self._cases, bodies) + _UNSEEN_CASES
        confidence = np.minimum(hits * links.nnz / max(len(sample), 1) / cases, 1)
        kept = (hits > 1) & (confidence > _MIN_PATH_CONFIDENCE)
        rules, at = join(bodies[kept], self._bodies)
        shape = (len(adjacency.slot_roles),) * 2
        return Factor(weighted(self._first[at], self._second[at], confidence[kept][rules], shape))

    def _passable(self, first: Ints, second: Ints) -> Bools:
        sizes = self._adjacency.slot_sizes
        return np.minimum(sizes[first], sizes[second]) <= _MAX_SMALLER_SLOT


def constant_rules(features: Factor, links: Sparse) -> Factor:
    """Give feature × entity: the confidence that a holder of the feature links to that entity.

    :param features: entity × feature.
    :param links: entity × entity, those of one role.
    """
    subjects = np.flatnonzero(np.diff(links.indptr))
    held = features.matrix[subjects]
    hits = (held.T @ links[subjects]).tocoo()
    with_role = np.bincount(held.indices, minlength=held.shape[1])[hits.row]
    holders = np.diff(features.transposed.matrix.indptr)[hits.row]
    confidence = hits.data / (with_role + _OPEN_WORLD_WEIGHT * holders + _UNSEEN_CASES)
    kept = (hits.data > 1) & (confidence > _MIN_CONSTANT_CONFIDENCE)
    return Factor(weighted(hits.row[kept], hits.col[kept], confidence[kept], hits.shape))
