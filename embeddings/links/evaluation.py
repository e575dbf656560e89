"""Measuring how well hidden links are found again."""

from dataclasses import replace
from typing import Any

import numpy as np

from extensa.embeddings.evaluation.metrics import filtered_ranks, measure
from extensa.embeddings.evaluation.results import Metrics
from extensa.embeddings.links.model import LinkModel
from extensa.embeddings.links.results import WeightedLinks
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import pack
from extensa.kg._base.sparse import indicator, places_in
from extensa.kg.memberships import Memberships


def link_ranks(model: LinkModel, hidden: Ints, true: Ints) -> Floats:
    """Rank the object and the subject of each hidden link among all entities.

    These are the filtered ranks of Bordes et al. (2013): other true answers don't count.

    :param true: every link that is known to hold, shown or hidden.
    """
    ranks, count = [], len(model.facts.entities)
    for relation in np.unique(hidden[:, 1]).tolist():
        wanted, known = (links[links[:, 1] == relation] for links in (hidden, true))
        for inverse in 0, 1:
            parts = model.candidates(np.unique(wanted[:, 2 * inverse]), 2 * relation + inverse)
            found = WeightedLinks.concatenate([links for _, links in parts])
            ranks.append(filtered_ranks(*_as_memberships(found, wanted, known, count, inverse)))
    return np.concatenate(ranks)


def measure_links(
    model: LinkModel, predicted: WeightedLinks, hidden: Ints, ranked: Ints
) -> Metrics:
    """Measure the degrees of all predicted links. Only a hidden one counts as right.

    :param ranked: those of the hidden links whose ranks are measured.
    """
    shown, count = model.facts.links, len(model.facts.entities)
    ranks = link_ranks(model, ranked, np.r_[shown, hidden])
    hits: dict[str, Any] = {f"hits_at_{top}": float(np.mean(ranks <= top)) for top in (1, 3, 10)}
    metrics = measure(*_as_memberships(predicted, hidden, shown, count))
    return replace(metrics, mrr=float(np.mean(1 / ranks)), **hits)


def _as_memberships(
    predicted: WeightedLinks, hidden: Ints, known: Ints, entities: int, inverse: int = 0
) -> tuple[Memberships, Sparse, Sparse]:
    """Restate links for the metrics of types: a row is a slot, and a column is its filler.

    :param inverse: 1 if the slots are those of the objects.
    """
    triples = [each[:, ::-1] if inverse else each for each in (predicted.triples, hidden, known)]
    keys = [pack(each[:, 0], each[:, 1]) for each in triples]
    slots = np.unique(np.concatenate(keys[:2]))
    shape, rows = (len(slots), entities), [places_in(slots, each) for each in keys]
    scores = {"degree": predicted.degree, "support": predicted.support, "score": predicted.support}
    return (
        Memberships.from_pairs(shape, rows[0], triples[0][:, 2], status=predicted.status, **scores),
        indicator(rows[1], triples[1][:, 2], shape),
        indicator(rows[2][rows[2] >= 0], triples[2][rows[2] >= 0, 2], shape),
    )
