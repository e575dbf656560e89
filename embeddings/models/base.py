"""What every model of memberships takes and offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from extensa.embeddings.evaluation.results import Metrics, Precision
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.errors import InputError
from extensa.kg._base.lazy import Lazy
from extensa.kg._base.parallel import Executor
from extensa.kg.facts import Facts
from extensa.kg.memberships import Memberships, Status


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to learn.

    :param model: a name in :data:`~extensa.embeddings.models.registry.MODELS`.
    :param seed: the seed of every random draw.
    :param device: where torch trains, ``cpu`` or ``cuda``.
    :param completeness: the share of true memberships that the graph asserts, if it is known.
    :param class_completeness: the same for single classes, by name.
    :param trials: how many trials of Bayesian tuning the paper's models get.
    """

    model: str = "default"
    seed: int = 0
    device: str = "cpu"
    completeness: float | None = None
    class_completeness: Mapping[str, float] = field(default_factory=dict)
    trials: int = 0


@dataclass(frozen=True, eq=False)
class Vectors:
    """Distributional vectors, a row per entity or class of the facts. A missing one is all zeros.

    :param names: of each entity's name, which is the paper's input.
    :param texts: of each entity's name and description together.
    :param classes: of the words in each class's IRI, in the same space. Never of its label.
    :param mentions: of each entity's mentions in a corpus, in a space of its own.
    """

    names: Floats
    texts: Floats
    classes: Floats
    mentions: Floats | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class NewEntity:
    """An entity that is not in the graph, described by the graph's indices.

    :param types: the classes that it is known to have.
    :param outgoing: pairs of relation and object.
    :param incoming: pairs of relation and subject.
    :param text: its name, its description or both.
    :param vector: that text in the space of :attr:`Vectors.texts`.
    """

    types: Sequence[int] = ()
    outgoing: Sequence[tuple[int, int]] = ()
    incoming: Sequence[tuple[int, int]] = ()
    text: str = ""
    vector: Floats | None = None


@dataclass(frozen=True, eq=False)
class FitResult:
    """What was learned from the facts alone.

    :param memberships: the asserted ones, the significant ones and each entity's best few.
    :param model: the fitted model, if there is one. A saved result loads it at its first use.
    :param depth: how many those few are. The model gives more on demand.
    :param kind: the name of the model, unless there was too little to learn from.
    :param completeness: the share of each class's true members that the graph is thought to assert.
    :param label_frequency: the same share, counting only the gaps that something corroborates.
    :param quality: the model's measures on held-out assertions.
    :param precision: of the kinds of prediction for which it was measured.
    :param notes: plain statements for the user, such as why there are no predictions.
    :param substitutes: entity × class, the supports of an entity with one type once that is masked.
        They spare refinement a second pass over the graph, and are not stored.
    """

    memberships: Memberships
    model: Lazy[Model | None] = Lazy()
    depth: int = 0
    kind: str | None = None
    completeness: Floats | None = None
    label_frequency: Floats | None = None
    quality: Metrics | None = None
    precision: tuple[Precision, ...] = ()
    notes: tuple[str, ...] = ()
    substitutes: Sparse | None = None


@dataclass(eq=False)
class Model(ABC):
    """A fitted model. Only :meth:`fit` imports torch; everything else runs on numpy.

    A subclass is a dataclass, and all its fields but the facts are what a result stores.
    """

    #: A saved model with another version reads its input differently, and is fitted again.
    VERSION: ClassVar[int] = 0

    facts: Facts

    @classmethod
    @abstractmethod
    def fit(
        cls, facts: Facts, vectors: Vectors | None, settings: Settings, executor: Executor
    ) -> Self:
        """Learn from the facts."""

    @classmethod
    def fit_predict(
        cls,
        facts: Facts,
        vectors: Vectors | None,
        settings: Settings,
        executor: Executor,
        *,
        top: int,
        reuse: Model | None = None,
    ) -> FitResult:
        """Fit, and predict for every entity. A model may do both in one pass.

        :param top: how many unasserted classes to keep for each entity.
        :param reuse: an earlier model to apply to these facts, with no training.
        """
        if reuse:
            raise InputError("Only the default model can be applied to another graph.")
        model = cls.fit(facts, vectors, settings, executor)
        memberships = model.predict(np.arange(len(facts.entities)), top=top)
        return FitResult(memberships, model, top, settings.model)

    @property
    def is_target(self) -> Bools:
        """Which entities get predictions."""
        return self.facts.is_target

    def of_targets(self, rows: Memberships) -> Memberships:
        """Drop the predictions about other entities, and keep their assertions."""
        return rows[self.is_target[rows.entities] | (rows.status == Status.ASSERTED)]

    @abstractmethod
    def predict(self, entities: Ints, *, top: int) -> Memberships:
        """Give the asserted and the ``top`` best other classes of some ascending entities.

        Significant memberships beyond ``top`` come too. The shape is that of the facts' types.
        One call for many entities is much quicker than one for each.
        """

    @abstractmethod
    def predict_new(self, entities: Sequence[NewEntity], *, top: int) -> Memberships:
        """Like :meth:`predict`, with a row for each entity that is not in the graph."""

    @abstractmethod
    def score(self, entities: Ints, classes: Ints) -> Memberships:
        """Give the memberships of any distinct pairs, however small their degrees."""

    @abstractmethod
    def entity_vectors(self) -> Floats:
        """Give the model's representation of each entity."""
