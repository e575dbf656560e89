"""Cutting the entities into blocks of similar ones, which keeps the cost linear in the graph."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.parallel import positions_by_group, split
from extensa.kg._base.sparse import indicator, unit_rows

#: This many points are compared with the centres at once.
CHUNK = 20_000
#: A point is compared with at most this many centres on each level of the search.
_PROBES = 96
#: A coarse centre stands for at most this many centres.
_BRANCHING = 12
#: A cluster is filled up from this many of the nearest ones, or more if those are too small.
_NEAR_CLUSTERS = 32
#: The direction of a cut is chosen on this many points.
_CUT_SAMPLE = 1000


def overlapping_blocks(
    points: Floats, size: int, random: np.random.Generator, *, own_share: float = 1
) -> tuple[Ints, list[Ints]]:
    """Cluster unit vectors by their cosine, and fill each cluster up to ``size`` with near ones.

    The clustering is bisecting spherical k-means (Steinbach, Karypis and Kumar, 2000).

    :param own_share: how much of a block its cluster may take. The rest is overlap.
    :returns: the cluster of each row, and each block's ascending rows, which include its cluster.
    """
    if len(points) <= size:
        return np.zeros(len(points), np.int32), [np.arange(len(points))]
    limit = int(own_share * size)
    clusters = _halve(points, np.zeros(len(points), np.int32), limit, random)
    for _ in range(3):  # Lloyd's iterations mend the borders, but may leave a cluster too large.
        clusters = CentreIndex.build(centres_of(points, clusters)).nearest(points)
    clusters = _merge(points, _halve(points, clusters, limit, random), limit)
    return clusters, list(_widen(points, clusters, size))


def centres_of(points: Floats, clusters: Ints) -> Floats:
    """Give the mean direction of each cluster."""
    shape = int(clusters.max()) + 1, len(clusters)
    return unit_rows(indicator(clusters, np.arange(len(clusters)), shape) @ points)


@dataclass(frozen=True, eq=False)
class CentreIndex:
    """Finds a point's nearest centre in logarithmic time, and exactly if there are few.

    It is an inverted file (Sivic and Zisserman, 2003) on several levels: a point is compared only
    with the centres around its nearest coarse centre.

    :param around: coarse centre × probe, those centres.
    """

    centres: Floats
    around: Ints
    coarse: CentreIndex | None

    @classmethod
    def build(cls, centres: Floats) -> CentreIndex:
        """Index some unit vectors. The same ones always give the same index."""
        if len(centres) <= _PROBES:
            return cls(centres, np.arange(len(centres))[None], None)
        start, random = np.zeros(len(centres), np.int32), np.random.default_rng(0)
        coarse = centres_of(centres, _halve(centres, start, _BRANCHING, random))
        return cls(centres, _most_similar(coarse, centres, _PROBES), cls.build(coarse))

    def nearest(self, points: Floats) -> Ints:
        """Give the centre with the greatest inner product for each point."""
        cells = self.coarse.nearest(points) if self.coarse else np.zeros(len(points), np.int32)
        nearest = np.zeros(len(points), np.int32)
        for cell, rows in positions_by_group(cells).items():
            around = self.around[cell]
            for chunk in split(len(rows), CHUNK):
                products = points[rows[chunk]] @ self.centres[around].T
                nearest[rows[chunk]] = around[products.argmax(axis=1)]
        return nearest


def _halve(points: Floats, clusters: Ints, size: int, random: np.random.Generator) -> Ints:
    """Cut clusters in two until none is larger than ``size``."""
    pending = list(positions_by_group(clusters).values())
    result, count = np.empty(len(points), np.int32), 0
    while pending:
        members = pending.pop()
        if len(members) <= size:
            result[members], count = count, count + 1
            continue
        members = random.permutation(members)
        cut = _best_cut(points[members[:_CUT_SAMPLE]], random)
        margins = np.concatenate([points[members[at]] @ cut for at in split(len(members), CHUNK)])
        # However alike the points are, each side gets at least a tenth.
        least = max(len(members) // 10, 1)
        first = np.clip((margins < 0).sum(), least, len(members) - least)
        pending += np.split(members[np.argsort(margins, kind="stable")], [first])
    return result


def _best_cut(points: Floats, random: np.random.Generator, trials: int = 6) -> Floats:
    """Give the difference between the centres of the tightest of several two-means clusterings."""
    first, second = points[random.integers(len(points), size=(2, trials))]
    directions, total = first - second, points.sum(axis=0)
    for _ in range(8):
        first = (directions @ points.T > 0).astype(np.float32) @ points
        directions = unit_rows(first) - unit_rows(total - first)
    tightness = np.linalg.norm(first, axis=1) + np.linalg.norm(total - first, axis=1)
    return np.asarray(directions[tightness.argmax()])


def _merge(points: Floats, clusters: Ints, size: int) -> Ints:
    """Join each cluster, smallest first, to its most similar one if the two fit together."""
    centres, sizes = centres_of(points, clusters), np.bincount(clusters)
    target = np.arange(len(sizes))
    first, second = _most_similar(centres, centres, 2).T
    similar = np.where(first == target, second, first)
    for cluster in np.argsort(sizes, kind="stable"):
        source, nearest = target[cluster], target[similar[cluster]]
        if source != nearest and sizes[source] + sizes[nearest] <= size:
            sizes[nearest] += sizes[source]
            target[target == source] = nearest
    return np.unique(target, return_inverse=True)[1][clusters].astype(np.int32)


def _widen(points: Floats, clusters: Ints, size: int) -> Iterator[Ints]:
    """Give each cluster's own points, and those that only just went to another cluster."""
    centres, members, sizes = (
        centres_of(points, clusters),
        positions_by_group(clusters),
        np.bincount(clusters),
    )
    at_home = np.empty(len(points), np.float32)
    for cluster, rows in members.items():
        at_home[rows] = points[rows] @ centres[cluster]
    enough = int(np.searchsorted(np.sort(sizes).cumsum(), size)) + 1
    for cluster, near in enumerate(_most_similar(centres, centres, max(enough, _NEAR_CLUSTERS))):
        rows = np.concatenate([members[each] for each in np.union1d(near, cluster).tolist()])
        margins = points[rows] @ centres[cluster] - at_home[rows]
        margins[clusters[rows] == cluster] = np.inf
        yield np.sort(rows[np.argpartition(-margins, size - 1)[:size]])


def _most_similar(queries: Floats, centres: Floats, count: int) -> Ints:
    """Give the centres nearest to each of some other centres, best first."""
    return np.concatenate(
        [
            np.argsort(-queries[rows] @ centres.T, kind="stable")[:, :count].copy()
            for rows in split(len(queries), 256)
        ]
    )
