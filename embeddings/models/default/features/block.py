"""One block of similar entities: its regressions, its candidate classes and their features."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from extensa.embeddings.models.default.config import Config
from extensa.embeddings.models.default.features.association_rules import symlog
from extensa.embeddings.models.default.features.candidates import (
    ClassColumns,
    PairIndex,
    best_classes,
)
from extensa.embeddings.models.default.features.entity import RULE_GROUPS, EntityFeatures
from extensa.embeddings.models.default.features.graph_statistics import GraphStatistics
from extensa.embeddings.models.default.features.kernel_ridge import KernelRidge
from extensa.embeddings.models.default.features.kernels import Kernels
from extensa.embeddings.models.default.features.knn import KernelNeighbors
from extensa.embeddings.models.default.features.pairs import PairFeatures, Pairs, Queries
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.sparse import places_in

#: Queries are scored in chunks with at most this many queries, pairs, and features that start
#: rules. That bounds memory, and spreads scipy's overhead over many where each has few features.
_CHUNK_QUERIES, _CHUNK_PAIRS, _CHUNK_FEATURES = 1024, 48_000, 30_000
#: A chunk is scored densely against the block's classes, in at most this many cells.
_CHUNK_CELLS = 1_000_000
#: How much the association rules add to the regressions in the choice of candidates.
_RULE_WEIGHT = 0.05
#: A candidate from this score is a substitute for an entity's only type.
_MIN_SUBSTITUTE_SCORE = 0.005
#: For a new entity, this many nearest members are solved, and one in this many of the others.
_NEAREST, _STRIDE = 250, 12


class _Regressions(NamedTuple):
    """Member × query by the full kernel, and then class × query by each ridge regression."""

    kernel: Floats
    full: Floats
    untyped: Floats
    ngram: Floats | None = None


class Block:
    """Some typed entities, with a ridge regression on each kernel and a nearest-neighbour vote.

    :param around: a new entity, if the block is to score only that. Then only its nearest members
        and a sample of the others are solved, which takes milliseconds and ranks as well.
    """

    def __init__(
        self,
        statistics: GraphStatistics,
        members: Ints,
        config: Config,
        around: EntityFeatures | None = None,
    ) -> None:
        features = statistics.features[members]
        sizes = np.bincount(features.types.indices)
        classes = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        self._columns = ClassColumns(classes, len(statistics.sizes))
        self._sizes, self._count = sizes[classes].astype(np.float32), len(members)
        if around is not None:
            order = np.argsort(-Kernels(features, statistics.idf).likeness(around), kind="stable")
            nearest = np.sort(np.append(order[:_NEAREST], order[_NEAREST::_STRIDE]))
            members, features = members[nearest], features[nearest]
        self._statistics, self._members, self._config = statistics, members, config
        self._types = types = features.types[:, classes]
        self._kernels = Kernels(features, statistics.idf)
        self._gram, untyped, ngram = self._kernels.of_members()
        self._neighbors = KernelNeighbors(types, self._gram.diagonal())
        self._full = KernelRidge(self._gram.copy(), types, config.full_penalty)
        self._untyped = KernelRidge(untyped, types, config.untyped_penalty, types_in_kernel=False)
        frequent, self._ngram = int((sizes >= config.ngram_min_members).sum()), None
        if frequent and (features if around is None else around).char_ngrams.nnz:
            self._ngram = KernelRidge(ngram, types, config.ngram_penalty, predicted=frequent)

    def pair_features(
        self, queries: Queries, keep: Callable[[Pairs], Bools] | None = None
    ) -> Iterator[PairFeatures]:
        """Compute the features of the queries' candidates, a few queries at a time.

        :param keep: tells which of the candidates are needed, if not all are.
        """
        features = sum(np.diff(getattr(queries.features, name).indptr) for name in RULE_GROUPS)
        pairs = np.diff(queries.wanted.indptr) + queries.top * ~queries.assertions_only
        least = max(1 / _CHUNK_QUERIES, len(self._sizes) / _CHUNK_CELLS)
        loads = np.maximum(features / _CHUNK_FEATURES, pairs / _CHUNK_PAIRS).clip(least)
        is_member = places_in(self._members, queries.exclude_row) >= 0
        is_member &= self._statistics.features.differ_by_types(
            queries.features, queries.exclude_row
        )
        order = np.argsort(~is_member, kind="stable")
        chunks = (loads[order].cumsum() - loads[order]).astype(int)
        for rows in np.split(order, np.unique(chunks, return_index=True)[1])[1:]:
            yield self._pair_features(queries[rows], int(is_member[rows].sum()), keep)

    def _pair_features(
        self, queries: Queries, members: int, keep: Callable[[Pairs], Bools] | None
    ) -> PairFeatures:
        """Do that for a chunk that starts with some members, which need no kernel."""
        statistics, shown = self._statistics, queries.features
        counted = statistics.counted(queries.exclude_row)
        excluded = places_in(self._members, queries.exclude_row)
        regressions = self._regress(shown, excluded, members)
        pairs = self._candidates(queries, counted.types, regressions)
        if keep:
            pairs = pairs[keep(pairs)]
        index = PairIndex(pairs.rows, pairs.classes, len(statistics.sizes))
        rows, places = pairs.rows, self._columns.places[pairs.classes]
        own, known = pairs.asserted.astype(np.float32), index.of_matrix(shown.types)

        def at(table: Floats) -> Floats:
            return np.asarray(table[places.clip(max=len(table) - 1), rows] * (places < len(table)))

        is_member = (excluded >= 0)[rows].astype(np.float32)
        others = np.append(self._sizes, np.float32(0))[places] - own * is_member
        spelling = np.diff(shown.char_ngrams.indptr).astype(np.float32)[rows]
        ngram = full = at(regressions.full)
        untyped = at(regressions.untyped)
        if regressions.ngram is not None:
            is_read = (others >= self._config.ngram_min_members) & (spelling > 0)
            ngram = np.where(is_read, at(regressions.ngram), full)
        features = {
            "ridge": full,
            "log ridge": symlog(full),
            "untyped ridge": untyped,
            "log untyped ridge": symlog(untyped),
            "n-gram ridge": ngram,
            "log n-gram ridge": symlog(ngram),
            "n-gram gain": symlog(ngram - full, 0.05),
            "n-gram count": np.log1p(spelling),
            "share of block": np.log((others + 0.5) / (self._count - is_member)),
            "share of class": (others + 0.5) / (statistics.sizes[pairs.classes] - own + 1),
            **statistics.pair_features(shown, counted, index, own, known),
            **self._neighbors.pair_features(regressions.kernel, excluded, rows, places, known > 0),
        }
        return pairs.with_features(queries.rows[rows], features)

    def _regress(self, shown: EntityFeatures, excluded: Ints, members: int) -> _Regressions:
        """Run the regressions for some queries, of which the first are members."""
        types, parts = shown.types[:, self._columns.classes], []
        ridges = self._full, self._untyped, self._ngram
        if members:
            rows, given = excluded[:members], types[:members]
            kernel = self._gram[rows]
            if (changes := given - self._types[rows]).nnz:
                kernel += (changes @ self._types.T).toarray()
            parts.append([kernel.T, *(r.predict_members(rows, given) for r in ridges if r)])
        if members < len(shown):
            rows, given, gram = excluded[members:], types[members:], self._kernels(shown[members:])
            found = (r.predict(k, given, rows) for r, k in zip(ridges, gram, strict=True) if r)
            parts.append([gram.full.T, *found])
        return _Regressions(*(np.hstack(tables) for tables in zip(*parts, strict=True)))

    def _candidates(self, queries: Queries, counted: Sparse, regressions: _Regressions) -> Pairs:
        """Choose classes by the regressions and the rules. Rows are places among the queries.

        :param counted: the types of each query's excluded row.
        """
        shown, sizes = queries.features.types, self._statistics.sizes
        votes = self._statistics.nominate(queries.features, counted)
        votes.data = _RULE_WEIGHT * np.sqrt(votes.data.clip(0))
        # The largest classes make up the number where the block and the rules offer too few.
        needed = queries.top + np.diff((shown + queries.wanted).indptr).max()
        largest = self._statistics.by_size[:needed]
        columns = self._columns.followed_by([votes.indices, queries.wanted.indices, largest])
        scores = columns.dense(votes)
        scores[:, : len(self._sizes)] += ((regressions.full + regressions.untyped) / 2).T
        rows, classes, chosen, is_candidate = best_classes(
            scores, columns, shown, queries.wanted, queries.top
        )
        index, only_wanted = PairIndex(rows, classes, len(sizes)), queries.assertions_only[rows]
        is_wanted = index.of_matrix(queries.wanted) > 0
        pairs = Pairs(
            rows=rows,
            classes=classes,
            candidate_score=chosen,
            is_candidate=is_candidate,
            asserted=index.of_matrix(counted) > 0,
            in_input=(index.of_matrix(shown) > 0) | only_wanted & is_wanted,
            partial=queries.partial[rows],
        )
        is_substitute = queries.substitutes & pairs.partial & (chosen >= _MIN_SUBSTITUTE_SCORE)
        return pairs[~only_wanted | is_wanted | is_substitute]
