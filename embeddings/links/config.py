"""The hyperparameters of link prediction, in one place."""

from dataclasses import dataclass

from extensa.embeddings.models.default.config import Config

_NETWORK = Config(widths=(96, 64), learning_rate=0.02, weight_decay=0.01)


@dataclass(frozen=True, kw_only=True)
class LinkConfig:
    """One set of defaults for all graphs, chosen on validation data. It is stored with the model.

    :param block_size: how many entities one ridge regression covers. Solving it is cubic in this.
    :param penalty: λ of that regression.
    :param ridge_weights: how many of each entity's ridge weights are kept, the largest in size.
    :param neighbours: how many nearest neighbours vote for an entity.
    :param dimensions: of the entities' embedding.
    :param candidates: how many objects are scored for one subject and relation, and conversely.
    :param training_candidates: the same in training.
    :param folds: into how many parts the links are cut, to judge each part by the others.
    :param training_queries: the most queries with a hidden answer that the network learns from.
    :param empty_queries: how many queries with none it sees for each of those.
    :param sampled_candidates: it sees a candidate of rank ``k`` with probability this ``/ k``.
    :param corrupted_links: the most wrong links that are generated, to learn what is suspect.
    :param epochs: passes over the queries.
    :param suspicion_epochs: passes over the asserted and the corrupted links.
    :param batch_size: queries per step.
    :param network: the widths and the optimiser's settings, as for types.
    """

    block_size: int = 2600
    penalty: float = 2
    ridge_weights: int = 200
    neighbours: int = 100
    dimensions: int = 96
    candidates: int = 400
    training_candidates: int = 200
    folds: int = 5
    training_queries: int = 200_000
    empty_queries: float = 0.15
    sampled_candidates: int = 10
    corrupted_links: int = 100_000
    epochs: int = 3
    suspicion_epochs: int = 8
    batch_size: int = 256
    network: Config = _NETWORK
