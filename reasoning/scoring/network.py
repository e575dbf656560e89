"""A small neural network that turns the features of a class pair into log odds.

z(x) = b + u·x + v·relu(W x + c)
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

import msgspec
import numpy as np

from extensa.kg._base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Network:
    """The weights, and the names of the features in their order.

    :param center: what is subtracted from each feature.
    :param scale: what it is then divided by.
    :param first: the columns of W and then u, over the features and last a constant 1.
    :param second: v.
    """

    features: tuple[str, ...]
    center: Floats
    scale: Floats
    first: Floats
    second: Floats

    def log_odds(self, features: Mapping[str, Floats]) -> Floats:
        """Score pairs."""
        return self.forward(self.inputs(features))

    def inputs(self, features: Mapping[str, Floats]) -> Floats:
        """Give the rows x of some pairs."""
        inputs = np.ones((len(self.first), len(features[self.features[0]])), np.float32)
        for row, name, center, scale in zip(
            inputs, self.features, self.center, self.scale, strict=False
        ):
            row[:] = (features[name] - center) / scale
        return inputs.T

    def forward(self, inputs: Floats) -> Floats:
        """Give z for each row x."""
        units = inputs @ self.first
        return np.asarray(units[:, -1] + units[:, :-1].clip(0) @ self.second, float)


@dataclass(frozen=True, eq=False)
class Networks:
    """A network for each question. ``benchmarks/fit_subsumption.py`` trains the shipped ones.

    :param induction: is this edge true, when no axiom is known?
    :param parents: is this an axiom that the ontology lacks?
    :param axioms: is this a real axiom, or a decoy? It gives a log likelihood ratio.
    """

    induction: Network
    parents: Network
    axioms: Network

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        """Read the weights from nested lists."""
        return msgspec.json.decode(text, type=cls, dec_hook=lambda _, x: np.array(x, np.float32))


@cache
def shipped_networks() -> Networks:
    """Give the networks that were trained on other graphs."""
    return Networks.from_json((files(__package__) / "weights.json").read_bytes())
