"""The pairs that the networks are trained on, and those that are held out to measure them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from extensa.embeddings.evaluation.metrics import thin
from extensa.embeddings.models.default.features.entity import FEATURE_GROUPS
from extensa.embeddings.models.default.features.extractor import FeatureExtractor
from extensa.embeddings.models.default.features.pairs import (
    Examples,
    PairFeatures,
    Pairs,
    Queries,
)
from extensa.embeddings.models.default.partition import Shard
from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import indicator

#: The input dropout of the partial network: whether an entity shows some of its types, its links
#: and its text, and how many entities are shown each way. A small graph shows each one each way.
_MASKS = {
    (False, True, True): 14_000,
    (False, False, True): 1500,
    (False, True, False): 600,
    (True, True, True): 1400,
    (True, False, True): 900,
    (True, False, False): 1100,
}
#: This share of those with text show which part of it is the name, as a new entity can't.
_NAMED_SHARE = 0.7
#: This share of those without links lose some of their words. A new entity's text is often short.
_ABRIDGED_SHARE = 0.15
#: How many held-out entities are also shown untyped. It gives an interval of about ±2%.
_HELD_OUT_UNTYPED = 1000
#: An absent pair is sampled at this multiple of its candidate score, and at least at this rate.
_SAMPLING_FACTOR, _MIN_SAMPLING_RATE = 6, 0.06
#: Of the masked pairs, about as many are kept as this many epochs would draw.
_KEPT_EPOCHS = 2.5


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The pair features from some blocks. Their rows are the graph's entities.

    They stay in the chunks that they were computed in, since joining them would double the memory.

    :param unmasked: for each shard, the pairs of entities as the graph has them.
    :param masked: the pairs of entities with some or all of their types, links or text masked.
        They are thinned at :func:`thinning_rates`.
    :param held_out: the pairs of the held-out entities, shown without their hidden assertions.
    :param held_out_untyped: the pairs of some of them, shown with no types at all.
    :param hidden: the hidden assertions.
    :param held_out_entities: those entities.
    :param other_shards: those that are left to score.
    """

    unmasked: list[list[PairFeatures]]
    masked: list[PairFeatures]
    held_out: list[PairFeatures]
    held_out_untyped: list[PairFeatures]
    hidden: Sparse
    held_out_entities: Ints
    other_shards: list[Shard]


def collect(
    extractor: FeatureExtractor, random: np.random.Generator, executor: Executor, *, top: int
) -> TrainingData:
    """Draw blocks, masks and hidden assertions, and compute their features."""
    config, types = extractor.config, extractor.features.types
    shards, other_shards = _draw_shards(extractor, random)
    typed = np.sort(np.concatenate([_own_typed(extractor, shard) for shard in shards]))
    count = min(int(config.validation_share * len(typed)), config.validation_limit)
    blocks = [shard.block for shard in shards]
    # Held-out figures should speak of the targets, so those are drawn first.
    drawn = random.permutation(typed)
    chosen = np.sort(drawn[np.argsort(~extractor.is_target[drawn], kind="stable")][:count])
    shown = thin(types[chosen], 1 - config.hidden_share, random)
    features = replace(extractor.features[chosen], types=shown)
    held_out = extractor.new_queries(chosen, features, chosen, top=top)
    held_out = replace(held_out, partial=np.diff(shown.indptr) == 0)
    held_out = held_out[np.flatnonzero(np.isin(held_out.blocks, blocks))]
    some = held_out.rows[:: len(held_out) // _HELD_OUT_UNTYPED + 1]
    features = extractor.features[some].scaled(types=np.zeros(len(some)))
    untyped = extractor.new_queries(some, features, some, top=config.candidates)
    shown_otherwise = mask_inputs(extractor, typed, random), held_out, untyped
    seeds = random.integers(2**32, size=len(shards)).tolist()
    jobs = [
        (shard, [each.in_block(shard.block) for each in shown_otherwise], seed)
        for shard, seed in zip(shards, seeds, strict=True)
    ]
    parts = executor.map("Computing features", _features_of_shard, (extractor, top), jobs)
    unmasked, masked, validation, stripped = zip(*parts, strict=True)
    rows, classes = (types[held_out.rows] - held_out.features.types).nonzero()
    return TrainingData(
        other_shards=other_shards,
        unmasked=list(unmasked),
        masked=[pairs for part in masked for pairs in part],
        held_out=[pairs for part in validation for pairs in part],
        held_out_untyped=[pairs for part in stripped for pairs in part],
        hidden=indicator(held_out.rows[rows], classes, types.shape),
        held_out_entities=held_out.rows,
    )


def sampling_rates(examples: Examples | Pairs) -> Floats:
    """Give the chance of each example to be in an epoch. Unlikely candidates teach little."""
    rates = np.clip(_SAMPLING_FACTOR * examples.candidate_score, _MIN_SAMPLING_RATE, 1)
    return np.where(examples.asserted, 1, rates).astype(np.float32)


def thinning_rates(examples: Examples | Pairs) -> Floats:
    """Give the chance of each masked pair to be kept in memory for training."""
    return (_KEPT_EPOCHS * sampling_rates(examples)).clip(max=1)


def _draw_shards(
    extractor: FeatureExtractor, random: np.random.Generator
) -> tuple[list[Shard], list[Shard]]:
    """Give the shards to train on, one each of some random blocks, and all the others."""
    blocks = extractor.partition.shards(extractor.is_target | (extractor.type_counts > 0))
    blocks = [blocks[at] for at in random.permutation(len(blocks))]
    sizes = np.cumsum([len(_own_typed(extractor, shards[0])) for shards in blocks])
    count = int(np.searchsorted(sizes, extractor.config.training_entities)) + 1
    others = [shard for at, shards in enumerate(blocks) for shard in shards[at < count :]]
    return [shards[0] for shards in blocks[:count]], others


def _own_typed(extractor: FeatureExtractor, shard: Shard) -> Ints:
    own = shard.entities[extractor.partition.blocks[shard.entities] == shard.block]
    return np.asarray(own[extractor.type_counts[own] > 0])


def mask_inputs(extractor: FeatureExtractor, typed: Ints, random: np.random.Generator) -> Queries:
    """Show entities as new ones come: mostly without types, and at times without links or text."""
    draws = [random.permutation(typed)[:count] for count in _MASKS.values()]
    entities = np.concatenate(draws)
    features = extractor.features[entities]
    some_types, links, text = np.repeat(list(_MASKS), list(map(len, draws)), axis=0).T
    shown = {"links": links, "text": text, "name": text & (random.random(len(text)) < _NAMED_SHARE)}

    def some_of(part: Sparse, shares: Floats) -> Sparse:
        return thin(part, np.repeat(shares, np.diff(part.indptr)), random)

    types = some_of(features.types, some_types * random.random(len(entities)))
    abridged = ~links & (random.random(len(entities)) < _ABRIDGED_SHARE)
    words = some_of(features.words, np.where(abridged, random.uniform(0.2, 1, len(entities)), 1))
    features = replace(features, types=types, words=words).scaled(
        **{name: shown[group.source] for name, group in FEATURE_GROUPS.items() if name != "types"}
    )
    top = extractor.config.masked_candidates
    return extractor.new_queries(entities, features, entities, top=top)


def _features_of_shard(
    shared: tuple[FeatureExtractor, int], job: tuple[Shard, list[Queries], int]
) -> tuple[list[PairFeatures], ...]:
    (extractor, top), (shard, (masked, held_out, untyped), seed) = shared, job
    block, random = extractor.block(shard.block), np.random.default_rng(seed)

    def thinned(pairs: Pairs) -> Bools:
        kept = random.random(len(pairs)) < thinning_rates(pairs)
        return kept & pairs.is_candidate & ~pairs.in_input

    return (
        list(block.pair_features(extractor.shard_queries(shard, top=top))),
        list(block.pair_features(masked, thinned)),
        list(block.pair_features(held_out)),
        list(block.pair_features(untyped)),
    )
