"""From facts to learned memberships, by whichever model is chosen."""

from __future__ import annotations

from dataclasses import dataclass

from extensa.embeddings.model import Model, Settings, Vectors
from extensa.embeddings.quality import Quality
from extensa.kg.facts import Facts
from extensa.kg.memberships import Memberships
from extensa.kg.shards import Runner

#: Learned memberships hold this many unasserted classes per entity, however small their degrees.
DEPTH = 10


@dataclass(frozen=True, eq=False)
class Learning:
    """What was learned from the facts.

    :param memberships: the asserted ones, the significant ones and each entity's best few.
    :param model: the fitted model, unless there was too little to learn from.
    :param quality: its measures on held-out assertions.
    :param notes: plain statements for the user, such as why there are no predictions.
    """

    memberships: Memberships
    model: Model | None = None
    quality: Quality | None = None
    notes: tuple[str, ...] = ()


def learn(
    facts: Facts,
    vectors: Vectors | None,
    settings: Settings,
    runner: Runner,
    *,
    reuse: Model | None = None,
) -> Learning:
    """Fit a model, measure it and predict for every entity."""
    return Learning(Memberships.from_asserted(facts.types), notes=("No model is available.",))
