"""Which entities the model learns from, and which it can speak about."""

from __future__ import annotations

import numpy as np

from extensa.embeddings.models.default.features.entity import (
    FEATURE_GROUPS,
    EntityFeatures,
    scaled_rows,
)
from extensa.kg._base.arrays import Bools, Ints, Sparse

#: A role is foreign if its holders are typed less than this often, relative to all entities.
_MIN_TYPED_RATIO = 0.1
#: It is foreign too if its holders are untyped this many times as often as all entities, and at
#: least this share and this number of the untyped ones are foreign things by their other roles.
_UNTYPED_RATIO, _FOREIGN_SHARE, _FOREIGN_HOLDERS = 2, 0.25, 3


def without_overtyped(types: Sparse, limit: int) -> Sparse:
    """Blank the rows with over ``limit`` types, each of which would cost their square in rules."""
    return scaled_rows(types, np.diff(types.indptr) <= limit)


def like_typed_entities(features: EntityFeatures) -> Bools:
    """Tell which entities are like those that a model learns from.

    A classifier only chooses among the classes that it has seen, so it would give one of them to a
    thing of a sort that the graph never types. Such a thing shares no feature with a typed entity,
    or most of its roles are foreign.
    """
    typed = np.diff(features.types.indptr) > 0
    shares_any = typed.copy()
    for name, group in FEATURE_GROUPS.items():
        part = getattr(features, name)
        shares_any |= part.any(axis=1) if group.dense else part @ (typed @ part > 0) > 0
    votes = features.roles @ _role_votes(features.roles, typed)
    return np.asarray(typed | (shares_any & (votes >= 0)))


def _role_votes(roles: Sparse, typed: Bools) -> Ints:
    """Give each role -1 if it is foreign, 1 if typed entities have it, and else 0.

    A role is *foreign* if many entities have it, and next to none of those is typed. That judgment
    then spreads by one step. Jockeys and untyped horses both run races, so a thing that only ran a
    race is more likely a further horse than the one jockey without a type.
    """
    holders, of_typed, of_untyped = roles.sum(axis=0), typed @ roles, ~typed @ roles
    # The half keeps a role that few entities have from being foreign by chance.
    foreign = of_typed + 0.5 < _MIN_TYPED_RATIO * holders * typed.mean()
    votes = np.where(foreign, -1, of_typed > 0)
    of_foreign = (~typed & (roles @ foreign > 0) & (roles @ votes <= 0)) @ roles
    shared = of_foreign >= np.maximum(_FOREIGN_SHARE * of_untyped, _FOREIGN_HOLDERS)
    shared &= of_untyped > _UNTYPED_RATIO * holders * (1 - typed.mean())
    return np.where(shared, -1, votes)
