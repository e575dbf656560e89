"""The features of pairs of subclass and superclass in a context, and their scores."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.sparse import unit_rows
from extensa.reasoning.scoring.context import Context
from extensa.reasoning.scoring.extensions import log_count
from extensa.reasoning.scoring.neighbors import (
    entries_at,
    row_products,
    row_shares,
    sparse_products,
)
from extensa.reasoning.scoring.network import Network

#: Similarities are raised to this power, so that the nearest neighbours decide a vote.
SHARPNESS = 4
#: A subtree's role rates are smoothed by this share of the whole graph's.
SMOOTHING = 0.05
#: Subtrees are alien if each has this many occurrences of roles, and a cosine under the second.
MIN_ALIEN_ROLES, MAX_ALIEN_COSINE = 30, 0.05
#: The features of this many pairs are in memory at once.
SHARD = 1 << 15


def log_odds(context: Context, network: Network, lower: Ints, upper: Ints) -> Floats:
    """Score any number of pairs, a shard at a time."""
    shards = (slice(start, start + SHARD) for start in range(0, len(lower), SHARD))
    scores = (network.log_odds(pair_features(context, lower[x], upper[x])) for x in shards)
    return np.concatenate([np.empty(0), *scores])


def pair_features(context: Context, lower: Ints, upper: Ints) -> dict[str, Floats]:
    """Describe pairs by named numbers, most of them from 0 to 1."""
    features = {
        **context.evidence.extensions.features(lower, upper),
        **context.evidence.names.features(lower, upper),
        **context.evidence.profiles.features(lower, upper),
        **_profile_features(context, lower, upper),
        **_meaning_features(context, lower, upper),
        **_vote_features(context, lower, upper),
        **_relatives_features(context, lower, upper),
        **_structure_features(context, lower, upper),
        **_habit_features(context, lower, upper),
    }
    return {name: values.astype(np.float32) for name, values in features.items()}


def are_alien(features: Mapping[str, Floats]) -> Bools:
    """Tell where two subtrees have many roles each, and next to none in common."""
    observed = np.minimum(features["subclass_roles"], features["superclass_roles"])
    alien = (observed >= log_count(MIN_ALIEN_ROLES)) & (features["roles_cosine"] < MAX_ALIEN_COSINE)
    return np.asarray(alien)


def likeness(context: Context, lower: Ints, upper: Ints) -> Floats:
    """Give the cosine of the roles of the two subtrees' members, or NaN if either has none."""
    classes, (first, second) = np.unique(np.stack([lower, upper]), return_inverse=True)
    roles = unit_rows(_averaging(context, classes) @ context.evidence.profiles.views["roles"])
    known = np.asarray(roles.any(axis=1))
    cosine = row_products(roles, first, roles, second).clip(0, 1)
    return np.where(known[first] & known[second], cosine, np.nan)


def _averaging(context: Context, classes: Ints) -> Sparse:
    """Give the weights of the profiles in some subtrees, where a class weighs √members."""
    sizes = context.evidence.extensions.sizes[: len(context.evidence.profiles.role_rates)]
    return row_shares(
        csr_array(context.subtrees[classes][:, : len(sizes)].multiply(np.sqrt(sizes)))
    )


def _profile_features(context: Context, lower: Ints, upper: Ints) -> dict[str, Floats]:
    """Compare the two subtrees' profiles."""
    profiles, sizes = context.evidence.profiles, context.evidence.extensions.sizes
    classes, (first, second) = np.unique(np.stack([lower, upper]), return_inverse=True)
    averaging = _averaging(context, classes)
    features = {}
    for view, rows in profiles.views.items():
        vectors = unit_rows(averaging @ rows)
        features[f"{view}_cosine"] = row_products(vectors, first, vectors, second)

    # Being unlike a subtree says more where its classes are many, and alike.
    mean = averaging @ unit_rows(profiles.views["roles"])
    cohesion = (np.square(mean).sum(axis=1) - averaging.power(2).sum(axis=1)).clip(0)[second]
    features["superclass_cohesion"] = cohesion
    outlying = (cohesion - features["roles_cosine"]).clip(0)
    features["roles_outlier"] = outlying * np.asarray(mean.any(axis=1))[first]

    # How much better than the whole graph does one subtree predict the other's roles? And does one
    # lack (exp(−10 rate) is near 1) what is typical of the other?
    rates, overall = averaging @ profiles.role_rates, profiles.role_rates.mean(axis=0)
    totals = rates.sum(axis=1)
    surprise = np.log((rates / overall + SMOOTHING) / (1 + SMOOTHING)) / 3 * (totals > 0)[:, None]
    shares = rates / (totals[:, None] + 1e-9)
    typical = np.square(rates) / (np.square(rates).sum(axis=1, keepdims=True) + 0.1)
    lacking = np.exp(-10 * rates) * (totals > 0)[:, None]
    members = context.subtrees[classes] @ sizes
    return features | {
        "roles_expected": row_products(shares, first, surprise, second),
        "roles_expected_converse": row_products(surprise, first, shares, second),
        "roles_lacking": row_products(lacking, first, typical, second),
        "roles_foreign": row_products(typical, first, lacking, second),
        "subclass_roles": log_count(totals * members)[first],
        "superclass_roles": log_count(totals * members)[second],
        "subclass_subtree_size": log_count(members)[first],
        "superclass_subtree_size": log_count(members)[second],
    }


def _meaning_features(context: Context, lower: Ints, upper: Ints) -> dict[str, Floats]:
    """Compare the meanings of the two names, and of the names below and above them."""
    meanings = context.evidence.meanings
    classes, (first, second) = np.unique(np.stack([lower, upper]), return_inverse=True)
    below = unit_rows(context.subtrees[classes] @ meanings)
    above = unit_rows(context.specific_ancestors[classes] @ meanings)
    return {
        "meaning_cosine": row_products(meanings, lower, meanings, upper),
        "meaning_below_cosine": row_products(below, first, below, second),
        "meaning_above_cosine": row_products(below, first, above, second),
    }


def _vote_features(context: Context, lower: Ints, upper: Ints) -> dict[str, Floats]:
    """Let the subclass's neighbours vote for their parents and ancestors, and for those names."""
    evidence, parents, ancestors = context.evidence, context.parents, context.ancestors
    classes, rows = np.unique(lower, return_inverse=True)
    above, names = context.specific_ancestors[upper], evidence.names
    features = {"ancestors_expected": _sums_at(ancestors[classes], rows, above)}
    for kind, named in ("named", names.ends_with), ("hyponym", names.hyponym_of):
        below = named[classes] @ parents @ ancestors
        features[f"{kind}_below"] = entries_at(below, rows, upper).clip(max=1)
    for kind, neighbors in evidence.neighbors.items():
        weights = row_shares(neighbors[classes].power(1 if kind == "overlap" else SHARPNESS), 1e-3)
        as_parent, as_ancestor = weights @ parents, weights @ ancestors
        features[f"{kind}_parent_share"] = np.sqrt(entries_at(as_parent, rows, upper))
        features[f"{kind}_ancestor_share"] = np.sqrt(entries_at(as_ancestor, rows, upper))
        features[f"{kind}_ancestors_expected"] = np.sqrt(_sums_at(as_ancestor, rows, above))
        if kind in ("members", "name"):
            # Counties of Ohio lie under "division of Ohio", so those of Utah may under "… of Utah".
            words = (as_parent @ names.words).sqrt().maximum(names.words[classes])
            heads = (as_parent @ names.heads).sqrt()
            features[f"{kind}_words_share"] = _sums_at(words, rows, names.word_shares[upper])
            features[f"{kind}_head_share"] = _sums_at(heads, rows, names.heads[upper])
    return features


def _relatives_features(context: Context, lower: Ints, upper: Ints) -> dict[str, Floats]:
    """Look for the words of each class's name in the names of the other's relatives."""
    names = context.evidence.names
    (lowers, first), (uppers, second) = (np.unique(x, return_inverse=True) for x in (lower, upper))
    children, head = context.child_shares[uppers], names.heads[lower]
    tallies = {
        "children_words": ((children @ names.words).sqrt(), second, names.word_shares[lower]),
        "children_head": ((children @ names.heads).sqrt(), second, head),
        "ancestors_imply_head": (context.ancestors[uppers] @ names.implied, second, head),
        "ancestors_words": (
            (context.ancestors[lowers] @ names.words).sign(),
            first,
            names.word_shares[upper],
        ),
        "parents_head": (context.parents[lowers] @ names.heads, first, names.heads[upper]),
    }
    return {name: _sums_at(*parts).clip(max=1) for name, parts in tallies.items()}


def _sums_at(tally: Sparse, rows: Ints, weights: Sparse) -> Floats:
    """Give the inner product of ``tally[rows[i]]`` and ``weights[i]``, whose rows are short."""
    short = weights.tocoo()
    values = short.data * entries_at(tally, rows[short.row], short.col)
    return np.bincount(short.row, values, len(rows)).astype(float)


def _structure_features(context: Context, lower: Ints, upper: Ints) -> dict[str, Floats]:
    """Describe where the two classes stand in the context."""
    parents, ancestors = context.parents, context.ancestors
    depth, descendants = np.diff(ancestors.indptr) - 1, np.diff(context.subtrees.indptr) - 1
    classes, rows = np.unique(lower, return_inverse=True)
    own_parents, other_ancestors = parents[lower], ancestors[upper]
    common = sparse_products(ancestors[lower], other_ancestors)
    fanout = parents.sum(axis=0)
    beside = parents[classes] @ context.co_parents
    return {
        "direct": entries_at(parents, lower, upper),
        "entailed": context.entails(lower, upper),
        "entailed_converse": context.entails(upper, lower),
        "siblings": sparse_products(own_parents, parents[upper]).clip(max=1),
        "beside_parent": np.tanh(sparse_products(own_parents @ parents, parents[upper])),
        "under_parent": np.tanh(sparse_products(own_parents, other_ancestors)),
        "parents_co_occur": np.tanh(3 * entries_at(beside, rows, upper)),
        "superclass_ancestors_shared": common / (depth[upper] + 0.5),
        "subclass_ancestors_shared": common / (depth[lower] + 0.5),
        "subclass_has_parent": depth[lower] > 0,
        "subclass_parents": log_count(np.diff(parents.indptr)[lower]),
        "subclass_descendants": log_count(descendants[lower]),
        "superclass_ancestors": log_count(depth[upper]),
        "superclass_children": log_count(fanout[upper]),
        "superclass_has_children": fanout[upper] > 0,
        "superclass_is_unused": context.is_unused[upper],
        "superclass_descendants": log_count(descendants[upper]),
    }


def _habit_features(context: Context, lower: Ints, upper: Ints) -> dict[str, Floats]:
    """Tell how far the other edges at either class are asserted of their members."""
    extensions, count = context.evidence.extensions, len(context.evidence)
    children, parents = context.parents.nonzero()
    weight = np.sqrt(extensions.sizes.clip(max=100))
    held = weight[children] * extensions.inclusion(children, parents)
    own_weight = weight[lower] * entries_at(context.parents, lower, upper)
    own_held = own_weight * extensions.inclusion(lower, upper)
    features = {}
    for name, ends, classes in ("subclass", children, lower), ("superclass", parents, upper):
        total = np.bincount(ends, weight[children], count)[classes] - own_weight
        asserted = np.bincount(ends, held, count)[classes] - own_held
        features[f"{name}_asserted"] = asserted / (total + 3)
        features[f"{name}_not_asserted"] = (total - asserted) / (total + 3)
    return features
