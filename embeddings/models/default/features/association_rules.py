"""Association rules from one feature to one class, such as "has directed ⇒ film director"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from extensa.embeddings.models.default.features.candidates import PairIndex, with_empty_row
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import pack, rank_in_group
from extensa.kg._base.parallel import Executor, split
from extensa.kg._base.sparse import select_columns

#: A rule at least this confident nominates its class as a candidate.
_MIN_CONFIDENCE = 0.15
#: 2³² / φ. Multiplying by it shuffles column numbers evenly (Knuth's multiplicative hash).
_HASH_FACTOR = np.uint32(2654435761)
#: This many rules are aggregated at once, which keeps the arrays in the processor's cache.
_RULES_AT_ONCE = 150_000


@dataclass(frozen=True, eq=False)
class AssociationRules:
    """How often each feature of one group goes with each class, among the typed entities.

    With ``n(f)`` entities that have the feature, ``n(c)`` that have the class and ``n(f, c)`` that
    have both, a rule's confidence is ``n(f, c) / (n(f) + 2)`` and its squared cosine is about
    ``n(f, c)² / (n(f) n(c))``. The entity being scored is taken out of all three counts, so an
    assertion is no evidence for itself.

    :param counts: feature × class, ``n(f, c)``.
    :param totals: ``n(f)``.
    :param limit: how many of an entity's features are read, which bounds the cost of a hub.
    """

    counts: Sparse
    totals: Floats
    limit: int

    @classmethod
    def count(
        cls,
        features: Sparse,
        types: Sparse,
        limit: int,
        executor: Executor,
        about: Ints | None = None,
    ) -> Self:
        """Count the features of the entities against their classes.

        :param about: the class that each feature speaks of, or -1. It gets no rule to that class.
        """
        holders = features.T.tocsr()
        shards = split(holders.shape[0], 100_000) or [slice(0, 0)]
        counts = vstack(list(executor.map("Counting", _count, (holders, types), shards)), "csr")
        if about is not None:
            counts.data *= np.repeat(about, np.diff(counts.indptr)) != counts.indices
            counts.eliminate_zeros()
        typed = (np.diff(types.indptr) > 0).astype(np.float32)
        return cls(counts, holders @ typed, limit)

    def pair_features(
        self,
        shown: Sparse,
        counted: Sparse,
        pairs: PairIndex,
        own: Floats,
        known: Floats,
        sizes: Floats,
    ) -> dict[str, Floats]:
        """Aggregate the rules from the entity of each pair to its class.

        :param shown: what is shown of each entity.
        :param counted: what the counts hold of it: all that and perhaps more, or nothing.
        :param own: for each pair, whether the counts include that membership.
        :param known: whether the class is itself one of the shown features.
        :param sizes: how many other members the class has.
        """
        shown, degrees = sample_features(shown, self.limit), np.diff(counted.indptr)[pairs.rows]
        members, is_counted = np.flatnonzero(own), (degrees > 0).astype(np.float32)
        of_hub = degrees[members] > self.limit
        table = _RuleTable(self, pairs, shown, counted[np.diff(counted.indptr) <= self.limit])
        sums = np.zeros((8, len(own)), np.float32)
        for at, counts, totals in table.rules(shown, np.arange(len(own))):
            sums[:, at] = _aggregate(np.maximum(counts - own[at], 0), totals - is_counted[at])
        first, second, surest, total, squares, best_cosine, cosines, has = sums
        # Σ P(f | c)⁴ singles out the features that nearly all other members have.
        typical = self._fourth_power_sums[pairs.classes]
        for at, counts, _ in table.rules(counted, members[~of_hub]):
            typical[at] -= _increment(counts).sum(axis=0)
        if len(at := members[of_hub]):
            typical[at] -= self._increments(counted, pairs.rows[at], pairs.classes[at])
        usable = np.diff(shown.indptr).astype(np.float32)[pairs.rows] - known
        scale = 1 / _fourth(sizes + 1)
        return {
            "best": first,
            "log best": symlog(first),
            "second": symlog(second),
            "surest": -np.log1p(-surest),
            "mean": symlog(total / (usable + 0.1)),
            "squares": symlog(squares),
            "best cosine": symlog(best_cosine / (sizes + 1), 0.003),
            "cosines": symlog(cosines / (sizes + 1), 0.003),
            "lacks": symlog(np.maximum(typical - has, 0) * scale, 0.1),
            "has": symlog(has * scale, 0.1),
        }

    def _increments(self, features: Sparse, rows: Ints, classes: Ints) -> Floats:
        """Give what some rows add to :attr:`_fourth_power_sums` as members, with no sampling."""
        entities, places = np.unique(rows, return_inverse=True)
        distinct = np.unique((features := features[entities]).indices)
        increments = self.counts[distinct]
        increments.data = _increment(increments.data)
        return np.asarray(
            (select_columns(features, distinct) @ increments).toarray()[places, classes]
        )

    @cached_property
    def _fourth_power_sums(self) -> Floats:
        counts = self.counts
        sums = np.bincount(counts.indices, _fourth(counts.data.astype(float)), counts.shape[1])
        return sums.astype(np.float32)

    def votes(self) -> list[Sparse]:
        """Give the squared confidence of the stronger rules, and how it differs for a member."""
        counts = self.counts
        least = np.repeat(_MIN_CONFIDENCE * (self.totals + 1), np.diff(counts.indptr))
        strong = np.flatnonzero(counts.data >= least)
        starts = np.searchsorted(strong, counts.indptr).astype(counts.indptr.dtype)
        totals = np.repeat(self.totals + 1, np.diff(starts))
        outsider, member = ((counts.data[strong] - own) / totals for own in (0, 1))
        member[member < _MIN_CONFIDENCE] = 0
        return [
            csr_array((data, counts.indices[strong], starts), counts.shape)
            for data in (outsider**2, member**2 - outsider**2)
        ]


class _RuleTable:
    """The counts of the features of some entities with the classes of some pairs, densely."""

    def __init__(self, rules: AssociationRules, pairs: PairIndex, *features: Sparse) -> None:
        self._features = np.unique(np.concatenate([each.indices for each in features]))
        # The last row is a feature that nobody has, which pads the entities that have fewer.
        counts = with_empty_row(rules.counts[self._features])
        self._counts, self._pairs = pairs.columns.dense(counts), pairs
        self._totals = np.append(rules.totals[self._features], np.float32(1))

    def rules(self, features: Sparse, pairs: Ints) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Give ascending pairs in groups, each with ``n(f, c)`` and ``n(f)`` as feature × pair.

        A group's entities have about as many features, so little of it is padding.
        """
        lengths, padding = np.diff(features.indptr), len(self._features)
        places = np.append(np.searchsorted(self._features, features.indices), padding)
        pairs = pairs[lengths[self._pairs.rows[pairs]] > 0]
        pairs = pairs[np.argsort(-lengths[self._pairs.rows[pairs]].astype(np.int16), kind="stable")]
        while len(pairs):
            longest = lengths[self._pairs.rows[pairs[0]]]
            group, pairs = np.split(pairs, [_RULES_AT_ONCE // longest + 1])
            is_first = np.diff(self._pairs.rows[group], prepend=-1) != 0
            rows, of_pair = self._pairs.rows[group[is_first]], is_first.cumsum() - 1
            steps = np.arange(longest)[:, None]
            held = places[np.where(steps < lengths[rows], features.indptr[rows] + steps, -1)]
            cells = (held * self._counts.shape[1]).take(of_pair, axis=1)
            cells += self._pairs.places[group]
            yield group, self._counts.take(cells), self._totals[held].take(of_pair, axis=1)


def _aggregate(hits: Floats, totals: Floats) -> list[Floats]:
    """Reduce ``n(f, c)`` and ``n(f)`` over the features. Cosines still lack their ``n(c)``."""
    confidence = hits / (totals + 2)
    first, cosine, squares = confidence.max(axis=0), confidence * hits, np.square(hits)
    return [
        first,
        (confidence * (confidence < first)).max(axis=0),
        (hits / (totals + 0.5)).max(axis=0),
        confidence.sum(axis=0),
        np.einsum("ij,ij->j", confidence, confidence),
        cosine.max(axis=0),
        cosine.sum(axis=0),
        np.einsum("ij,ij->j", squares, squares),
    ]


def symlog(values: Floats, scale: float = 0.01) -> Floats:
    """Take a logarithm that is linear around zero, so that small and large values both show."""
    return np.asarray(np.arcsinh(values / scale))


def sample_features(features: Sparse, limit: int) -> Sparse:
    """Keep the ``limit`` columns of each row with the lowest hash, whatever the other rows hold."""
    if np.diff(features.indptr).max(initial=0) <= limit:
        return features
    rows, kept = features.tocoo().row, features.copy()
    order = np.argsort(pack(rows, features.indices.astype(np.uint32) * _HASH_FACTOR))
    kept.data[order] *= rank_in_group(rows) < limit
    kept.eliminate_zeros()
    return kept


def _fourth(values: Floats) -> Floats:
    return np.square(np.square(values))


def _increment(counts: Floats) -> Floats:
    return _fourth(counts) - _fourth(np.maximum(counts - 1, 0))


def _count(matrices: tuple[Sparse, Sparse], features: slice) -> Sparse:
    holders, types = matrices
    counts: Sparse = holders[features] @ types
    return counts
