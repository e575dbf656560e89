"""DS, ONTO and ONTODS as models of all the memberships of a graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from extensa.embeddings.models.base import Model, NewEntity, Settings, Vectors
from extensa.embeddings.models.ontods.network import Inputs, Network, Variant, sigmoid
from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.parallel import Executor, split
from extensa.kg._base.sparse import rows_of
from extensa.kg.facts import Facts
from extensa.kg.memberships import MIN_DEGREE, Memberships, Status

#: At most this many scores are dense at a time.
_SHARD_CELLS = 1 << 22
#: The share of the typed entities on which tuning is judged.
_DEVELOPMENT_SHARE = 0.2


@dataclass(eq=False)
class OntoDSModel(Model):
    """The paper's network, with an output for every class.

    The support of a membership is the network's all-but-one output, and so is its degree unless it
    is asserted. Neither is calibrated or corrected for incompleteness.

    :param vectors: the distributional input of each entity, with no columns in ONTO.
    """

    network: Network
    vectors: Floats

    @property
    def _inputs(self) -> Inputs:
        return Inputs(self.vectors, self.facts.types)

    @classmethod
    def fit(
        cls, facts: Facts, vectors: Vectors | None, settings: Settings, executor: Executor
    ) -> Self:
        """Train ``settings.model`` on the entities that have a type.

        Given no vectors, DS and ONTODS train some on the graph's own text and links.

        :raises InputError: if the settings state a completeness, which these models cannot use.
        """
        from extensa.embeddings.models.ontods.training import Hyperparameters, train
        from extensa.embeddings.models.ontods.tuning import tune
        from extensa.embeddings.vectors.sources import Sources, embed

        if settings.completeness is not None or settings.class_completeness:
            raise InputError(
                f"The model {settings.model} does not correct for completeness. "
                "Leave that out, or use the default model."
            )
        if Variant(settings.model) is Variant.ONTO:
            names: Floats = np.zeros((len(facts.entities), 0), np.float32)
        else:
            names = (vectors or embed(facts, Sources(), settings, executor).vectors).names
        inputs, outputs = Inputs(names, facts.types), len(facts.classes)

        typed = np.flatnonzero(np.diff(facts.types.indptr))
        chosen = Hyperparameters()
        if settings.trials:
            order = np.random.default_rng(settings.seed).permutation(typed)
            development, rest = np.split(order, [int(_DEVELOPMENT_SHARE * len(order))])
            chosen = tune(inputs[rest], inputs[development], outputs, chosen, settings, executor)
        return cls(facts, train(inputs[typed], outputs, chosen, settings, executor), names)

    def predict(self, entities: Ints, *, top: int) -> Memberships:
        """Give the asserted, the significant and the best classes of some ascending entities."""
        return self.of_targets(
            self._predict(self._inputs[entities], entities, len(self._inputs), top)
        )

    def predict_new(self, entities: Sequence[NewEntity], *, top: int) -> Memberships:
        """Predict from the types and vectors of new entities. The network reads no relations."""
        vectors = np.zeros((len(entities), self.vectors.shape[1]), np.float32)
        for row, entity in enumerate(entities):
            if entity.vector is not None and vectors.size:
                vectors[row] = entity.vector
        types = rows_of([entity.types for entity in entities], len(self.facts.classes))
        return self._predict(Inputs(vectors, types), np.arange(len(entities)), len(entities), top)

    def score(self, entities: Ints, classes: Ints) -> Memberships:
        """Give the memberships of any distinct pairs, however small their degrees."""
        logits, asserted = np.empty(len(entities), np.float32), np.empty(len(entities), bool)
        for shard in split(len(entities), self._rows_per_shard(self.network.width)):
            inputs = self._inputs[entities[shard]]
            logits[shard] = self.network.all_but_one_pairs(inputs, classes[shard])
            asserted[shard] = inputs.has(classes[shard])
        return self.of_targets(
            _memberships(self.facts.types.shape, entities, classes, logits, asserted)
        )

    def entity_vectors(self) -> Floats:
        """Give the hidden layer of each entity."""
        shards = split(len(self._inputs), self._rows_per_shard(self.network.width))
        return np.concatenate([self.network.hidden(self._inputs[shard]) for shard in shards])

    def _predict(self, inputs: Inputs, rows: Ints, count: int, top: int) -> Memberships:
        shape = (count, len(self.facts.classes))
        parts = []
        for shard in split(len(rows), self._rows_per_shard(shape[1])) or [slice(0)]:
            logits = self.network.all_but_one(inputs[shard])
            asserted = inputs.types[shard].astype(bool).toarray()
            kept = asserted | (logits >= np.log(MIN_DEGREE / (1 - MIN_DEGREE)))
            if top:
                best = np.argpartition(np.where(asserted, np.inf, -logits), min(top, shape[1]) - 1)
                np.put_along_axis(kept, best[:, :top], True, axis=1)
            entities, classes = kept.nonzero()
            parts.append(
                _memberships(shape, rows[shard][entities], classes, logits[kept], asserted[kept])
            )
        return Memberships.concatenate(parts)

    @staticmethod
    def _rows_per_shard(columns: int) -> int:
        return max(_SHARD_CELLS // columns, 1)


def _memberships(
    shape: tuple[int, int], entities: Ints, classes: Ints, logits: Floats, asserted: Bools
) -> Memberships:
    output = sigmoid(logits)
    degree = np.where(asserted, 1, output)
    status = np.where(asserted, Status.ASSERTED, Status.PREDICTED)
    return Memberships.from_pairs(
        shape, entities, classes, degree=degree, support=output, score=degree, status=status
    )
