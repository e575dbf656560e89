"""The multilayer perceptron, shared by all classes, that turns a pair's features into support."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from extensa.embeddings.models.default.features.association_rules import symlog
from extensa.embeddings.models.default.features.pairs import Examples, PairFeatures, PairScores
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.parallel import split

#: A class's own output weights and direct weights count this much, so they learn more slowly.
_CLASS_OUTPUT_SCALE, _CLASS_DIRECT_SCALE = 0.1, 0.25


def forward(
    weights: Mapping[str, Any], inputs: Any, prior: Any, class_ids: Any, library: ModuleType
) -> Any:
    """Give the log-odds that the graph asserts each pair, in numpy or in torch.

    The network corrects a prior log-odds ``z`` that the membership holds. The support is then
    ``σ(c) σ(z)``, where ``σ(c)`` is a learned ceiling: in an incomplete graph even certain members
    are asserted only so often. A frequent class has its own offsets, and its own direct weight for
    each input.
    """

    def silu(values: Any) -> Any:
        if library is np:
            half = 0.5 * values
            return half + half * np.tanh(half)
        return library.nn.functional.silu(values)

    def of_class(table: Any) -> Any:
        return table[class_ids] if library is np else table.index_select(0, class_ids)

    first_bias = of_class(weights["first_bias"] + weights["class_bias"])
    last = of_class(weights["last"] + _CLASS_OUTPUT_SCALE * weights["class_last"])
    ceiling = of_class(weights["ceiling"] + weights["class_ceiling"])
    hidden = silu(inputs @ weights["first"] + first_bias)
    hidden = silu(hidden @ weights["second"] + weights["second_bias"])
    direct = library.linalg.vecdot(inputs, of_class(weights["class_direct"]))
    holds = library.linalg.vecdot(hidden, last) + _CLASS_DIRECT_SCALE * direct
    holds = holds + weights["last_bias"] + prior
    return holds + ceiling - library.logaddexp(library.logaddexp(holds, ceiling), 0 * holds)


def prior_logits(pairs: Examples) -> Floats:
    """Give the network's starting point: about the logarithm of the candidate score."""
    return np.asarray(symlog(pairs.candidate_score, 0.01) + np.log(0.01), np.float32)


@dataclass(frozen=True, eq=False)
class MLP:
    """A network and the scaling of its input.

    :param feature_names: the features that it reads, in the order of the next three.
    :param bounds: the least and the greatest value of each in training, to which it is clipped.
    :param mean: of each in training.
    :param whitening: the matrix that decorrelates them.
    :param class_ids: each class's row in the class weights. Rare classes share row 0.
    :param weights: those of :func:`forward`.
    """

    feature_names: tuple[str, ...]
    bounds: Floats
    mean: Floats
    whitening: Floats
    class_ids: Ints
    weights: dict[str, Floats]

    def inputs(self, pairs: Examples, noise: Floats | float = 0) -> Floats:
        """Give the features as the network takes them, with any noise that training adds."""
        values = pairs.columns(self.feature_names)
        np.minimum(np.maximum(values, self.bounds[0], out=values), self.bounds[1], out=values)
        values -= self.mean - noise
        return np.asarray(values @ self.whitening)

    def logits(self, pairs: Examples) -> Floats:
        """Give the log-odds of each pair's support."""
        class_ids = self.class_ids[pairs.classes]
        return np.asarray(
            forward(self.weights, self.inputs(pairs), prior_logits(pairs), class_ids, np)
        )


@dataclass(frozen=True, eq=False)
class Networks:
    """The network for entities as the graph types them, and the one for unknown types."""

    typed: MLP
    partial: MLP

    def score(self, chunks: Iterable[PairFeatures]) -> PairScores:
        """Score each pair by the network that it is marked for."""
        return PairScores.concatenate([self._score(pairs) for pairs in chunks])

    def _score(self, pairs: PairFeatures) -> PairScores:
        logits = np.empty(len(pairs), np.float32)
        for network, marked in ((self.typed, ~pairs.partial), (self.partial, pairs.partial)):
            rows = np.flatnonzero(marked)
            for chunk in split(len(rows), 1024):
                logits[rows[chunk]] = network.logits(pairs[rows[chunk]])
        return pairs.with_logits(logits)
