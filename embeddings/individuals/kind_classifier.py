"""The probability that an individual is of a kind, judged from its mentions alone.

Grammar tells five coarse types apart: man, woman, place, animal and thing. Any other kind k is a
part of the coarse types t that its noun describes, so that

    P(k) = Σₜ P(t) · fit(k, t) · P(k | t).

P(t) is a multinomial and P(k | t) a binary logistic regression on the features of
:class:`~extensa.embeddings.individuals.kind_features.MentionFeatures`, and fit(k, t) is the chance
that the noun describes t. A kind needs no weights of its own, so any noun can be one.
``benchmarks/fit_kinds.py`` fits the weights.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import expit, softmax

from extensa.embeddings.individuals.kind_features import MentionFeatures
from extensa.embeddings.text import lexicon
from extensa.embeddings.text.lexicon import COARSE_TYPES
from extensa.kg._base.arrays import Floats


@dataclass(frozen=True)
class Weights:
    """The weights of features, by name: one for each coarse type, and one for all kinds."""

    coarse_types: Mapping[str, Sequence[float]]
    kinds: Mapping[str, float]


@cache
def fitted_weights() -> Weights:
    """Give the weights that come with extensa."""
    stored = files("extensa.embeddings.individuals").joinpath("weights.json")
    return Weights(**json.loads(stored.read_text(encoding="utf-8")))


def is_coarse_type(kind: str) -> bool:
    """Tell whether a kind covers whole coarse types, as *person* and *location* do."""
    return any(kind in lexicon.hypernyms_of(coarse_type) for coarse_type in COARSE_TYPES)


def kind_degrees(features: MentionFeatures, kinds: Sequence[str], weights: Weights) -> Floats:
    """Give individual × kind: the probability that the individual is of the kind.

    Kinds may overlap, and need not cover everything, so a row need not sum to 1. A kind is at least
    as likely as any listed under it. *Man* and *woman* take in boys and girls, unless one of the
    kinds is a kind of child.

    :param kinds: nouns, as ``NounModel.resolve`` gives them.
    """
    coarse = features.coarse_features().items()
    logits = sum(values * weights.coarse_types[name] for name, values in coarse)
    within = np.ones((len(features.sizes), len(kinds)))
    if parts := [place for place, kind in enumerate(kinds) if not is_coarse_type(kind)]:
        fine = features.kind_features([kinds[place] for place in parts]).items()
        within[:, parts] = expit(sum(values * weights.kinds[name] for name, values in fine))
    fits = features.nouns.coarse_types(kinds)
    below = features.nouns.is_a(kinds, kinds)
    young = features.nouns.is_a(kinds, ["child"])[:, 0]
    for coarse_type in "man", "woman":
        if coarse_type in kinds:
            grown = kinds.index(coarse_type)
            children = young & (fits[:, COARSE_TYPES.index(coarse_type)] > 0)
            within[:, grown] -= within[:, children].max(axis=1, initial=0)
            below[children, grown] = False
    degrees = within * (softmax(logits, axis=1) @ fits.T)
    return np.column_stack([degrees[:, narrower].max(axis=1) for narrower in below.T])
