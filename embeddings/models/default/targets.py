"""Which entities the model learns from, and which it can speak about."""

from __future__ import annotations

import numpy as np

from extensa.embeddings.models.default.features.entity import (
    FEATURE_GROUPS,
    EntityFeatures,
    scaled_rows,
)
from extensa.kg._base.arrays import Bools, Sparse

#: A role is foreign if its holders are typed less than this often, relative to all entities.
_MIN_TYPED_RATIO = 0.1


def without_overtyped(types: Sparse, limit: int) -> Sparse:
    """Blank the rows with over ``limit`` types, each of which would cost their square in rules."""
    return scaled_rows(types, np.diff(types.indptr) <= limit)


def like_typed_entities(features: EntityFeatures) -> Bools:
    """Tell which entities are like those that a model learns from.

    A classifier only chooses among the classes that it has seen, so it would give one of them to a
    thing of a sort that the graph never types. Such a thing shares no feature with a typed entity,
    or most of its roles are *foreign*: many entities have them, and next to none of those is typed.
    """
    typed = np.diff(features.types.indptr) > 0
    shares_any = typed.copy()
    for name, group in FEATURE_GROUPS.items():
        part = getattr(features, name)
        shares_any |= part.any(axis=1) if group.dense else part @ (typed @ part > 0) > 0
    typed_holders, expected = typed @ features.roles, features.roles.sum(axis=0) * typed.mean()
    # The half keeps a role that few entities have from being foreign by chance.
    foreign = typed_holders + 0.5 < _MIN_TYPED_RATIO * expected
    votes = features.roles @ np.where(foreign, -1, typed_holders > 0)
    return np.asarray(typed | (shares_any & (votes >= 0)))
