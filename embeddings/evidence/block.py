"""One block of similar entities: its regressions, its candidates and their evidence."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.sparse import hstack

from extensa.embeddings.evidence.profiles import Profiles, places_in, unit_sparse_rows
from extensa.embeddings.evidence.ridge import InnerProducts, Ridge
from extensa.embeddings.evidence.rules import KINDS, squash
from extensa.embeddings.evidence.sheet import Queries, Sheet
from extensa.embeddings.evidence.survey import Survey
from extensa.kg.arrays import Floats, Ints, Sparse
from extensa.kg.shards import split

#: How much each part of a profile counts in the likeness of two entities. Types are not in it.
_LIKENESS = {"roles": 0.3, "links": 0.2, "neighbours": 0.25, "words": 0.25}
_VECTOR_LIKENESS = 0.3
#: At most this many entities, and this many pairs, are judged at once.
_CHUNK_ENTITIES, _CHUNK_PAIRS = 192, 24_000


class Block:
    """Two regressions over some typed entities: one on everything, and one without the types."""

    def __init__(self, survey: Survey, members: Ints) -> None:
        self._survey, self._members = survey, members
        self._profiles = profiles = survey.profiles[members]
        self._classes = np.unique(profiles.types.indices)
        types = profiles.types[:, self._classes]
        self._sizes = types.sum(axis=0)
        self._likeness = InnerProducts(self._descriptions(profiles))
        self._overlap = InnerProducts(self._features(profiles))
        full, untyped = self._kernels(profiles)
        self._full = Ridge(full, types, penalty=20, types_in_kernel=True)
        self._untyped = Ridge(untyped, types, penalty=1, types_in_kernel=False)

    def sheets(self, queries: Queries) -> Iterator[Sheet]:
        """Gather the evidence about the queries, a few at a time."""
        widths = np.diff(queries.wanted.indptr)
        order = np.argsort(-widths, kind="stable")
        while len(order):
            width = min(int(widths[order[0]]) + queries.top, len(self._survey.sizes))
            size = min(_CHUNK_ENTITIES, _CHUNK_PAIRS // max(width, 1) + 1)
            rows, order = order[:size], order[size:]
            yield self._sheet(queries[rows], max(width, 1))

    def _sheet(self, queries: Queries, width: int) -> Sheet:
        survey, profiles = self._survey, queries.profiles
        counted = queries.selves >= 0
        whole = profiles
        if not (queries.whole and counted.all()):
            parts = dict.fromkeys((*KINDS, "texts"), counted)
            whole = survey.profiles[queries.selves].scaled(**parts)
        own = whole.types
        votes = survey.nominate(profiles, own)
        largest = np.argpartition(-survey.sizes, width - 1)[:width]
        classes = np.unique(
            np.concatenate([self._classes, votes.indices, queries.wanted.indices, largest])
        )
        local = np.searchsorted(classes, self._classes)
        full, untyped = np.zeros((2, len(queries), len(classes)), np.float32)
        selves = places_in(self._members, queries.selves)
        full[:, local], untyped[:, local] = self._regress(queries, selves)
        rough = (full + untyped) / 2 + 0.05 * np.sqrt(votes[:, classes].toarray().clip(0))
        forced = np.where(queries.wanted[:, classes].toarray() > 0, np.inf, rough)
        places = np.argpartition(-forced, width - 1, axis=1)[:, :width]

        def at(table: Floats) -> Floats:
            return np.take_along_axis(table, places, axis=1)

        candidates, asserted = classes[places], at(own[:, classes].toarray())
        nearby = np.zeros(len(classes), np.float32)
        nearby[local] = self._sizes
        others_nearby = nearby[places] - asserted * (selves >= 0)[:, None] + 0.5
        evidence = {
            "ridge": at(full),
            "log ridge": squash(at(full)),
            "untyped ridge": at(untyped),
            "log untyped ridge": squash(at(untyped)),
            "share of block": np.log(others_nearby / len(self._members)),
            "share of class": others_nearby / (survey.sizes[candidates] - asserted + 1),
        } | survey.evidence(profiles, whole, candidates, asserted)
        columns = np.empty((len(evidence), *candidates.shape), np.float32)
        for column, values in zip(columns, evidence.values(), strict=True):
            column[:] = values
        cut = at(forced).min(axis=1, keepdims=True) if width < len(survey.sizes) else -np.inf
        return Sheet(
            rows=np.repeat(queries.rows, width),
            classes=candidates.ravel().astype(np.int32),
            evidence=columns.reshape(len(evidence), -1).T.astype(np.float16, order="C"),
            rough=at(rough).ravel(),
            candidate=(at(rough) >= cut).ravel(),
            asserted=asserted.ravel() > 0,
            given=at(profiles.types[:, classes].toarray()).ravel() > 0,
        )

    def _regress(self, queries: Queries, selves: Ints) -> tuple[Floats, Floats]:
        if queries.whole and (selves >= 0).all():
            return self._full.of_members(selves), self._untyped.of_members(selves)
        full, untyped = self._kernels(queries.profiles)
        types = queries.profiles.types[:, self._classes].toarray()
        return (
            self._full.of_others(full, types, selves),
            self._untyped.of_others(untyped, types, selves),
        )

    def _kernels(self, profiles: Profiles) -> tuple[Floats, Floats]:
        """Give the kernel between profiles and members, with the types and without."""
        shape = (len(profiles), len(self._members))
        full, untyped = np.empty(shape, np.float32), np.empty(shape, np.float32)
        descriptions, features = self._descriptions(profiles), self._features(profiles)
        for rows in split(len(profiles), 256):
            likeness = self._likeness(descriptions[rows])
            for part in ("texts", "mentions"):
                if (vectors := getattr(profiles, part)[rows]).size:
                    likeness += (_VECTOR_LIKENESS * vectors) @ getattr(self._profiles, part).T
            curved = likeness * (1 + 2 * likeness)
            untyped[rows] = curved + 1
            full[rows] = self._overlap(features[rows]) + 6 * likeness + 2 * curved + 1
        return full, untyped

    def _descriptions(self, profiles: Profiles) -> Sparse:
        rarities = self._survey.rarities
        parts = [
            unit_sparse_rows(getattr(profiles, part), rarities[part]) * weight**0.5
            for part, weight in _LIKENESS.items()
        ]
        return hstack(parts, "csr")

    @staticmethod
    def _features(profiles: Profiles) -> Sparse:
        return hstack([profiles.types, profiles.roles * 0.6], "csr")
