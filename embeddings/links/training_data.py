"""Cross-fitting: each fold of the links is hidden in turn, and described by the other folds.

So are some corrupted links, from which a network learns what is suspect.
"""

from dataclasses import dataclass, replace

import numpy as np

from extensa.embeddings.links.config import LinkConfig
from extensa.embeddings.links.features.adjacency import Adjacency
from extensa.embeddings.links.features.entity_text import EntityText
from extensa.embeddings.links.features.extractor import (
    LinkExtractor,
    LinkFeatures,
    RelationFeatures,
)
from extensa.embeddings.links.features.similarity import Similarity, feature_rows
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.pairs import match_triples, pack, rank_in_group
from extensa.kg._base.parallel import Executor
from extensa.kg.facts import Facts

#: An entity that is unlike those with a role is still asked for it with this relative chance.
_UNLIKELY_QUERY = 0.003


@dataclass(frozen=True, eq=False)
class LinkExamples(LinkFeatures):
    """Sampled candidates, by query. One is ``asserted`` if it is a hidden link.

    :param ranks: of each among its query's candidates, from 0. Rank 0 is always sampled.
    :param rates: the probability with which it was sampled within its query.
    :param query_rates: the probability with which its query was sampled.
    """

    ranks: Ints
    rates: Floats
    query_rates: Floats


@dataclass(frozen=True, eq=False)
class _Fold:
    extractor: LinkExtractor
    hidden: Ints
    corrupted: Ints
    config: LinkConfig
    query_rate: float
    seed: int


def fit_extractor(
    facts: Facts, links: Ints, text: EntityText, config: LinkConfig, executor: Executor
) -> LinkExtractor:
    """Give the features of the graph that has only some of its links."""
    adjacency = Adjacency(links, len(facts.entities), len(facts.relations))
    similarity = Similarity.fit(feature_rows(adjacency, facts.types, text.words), config, executor)
    return LinkExtractor(adjacency, similarity, facts.types, text, len(links) / len(facts.links))


def cross_fit(
    facts: Facts,
    text: EntityText,
    config: LinkConfig,
    random: np.random.Generator,
    executor: Executor,
) -> tuple[LinkFeatures, LinkExamples]:
    """Give the features of every asserted link and of some corrupted ones, and training examples.

    Of the first, those that are ``asserted`` are the graph's links.
    """
    links, described, examples = facts.links, [], []
    folds = random.permutation(len(links)) % config.folds
    for number in range(config.folds):
        shown, hidden = links[folds != number], links[folds == number]
        count = min(len(hidden), config.corrupted_links // config.folds)
        corrupted = corrupt(links, facts.types, count, random)
        extractor = fit_extractor(facts, shown, text, config, executor)
        rate = min(1, config.training_queries / (2 * len(hidden) * config.folds))
        fold = _Fold(extractor, hidden, corrupted, config, rate, int(random.integers(2**32)))
        relations = np.unique(hidden[:, 1]).tolist()
        for features, some in executor.local().map("Describing links", _describe, fold, relations):
            described.append(features)
            examples += some
        del extractor, fold  # Its memory is free for the next fold's.
    return LinkFeatures.concatenate(described), LinkExamples.concatenate(examples)


def _describe(fold: _Fold, relation: int) -> tuple[LinkFeatures, list[LinkExamples]]:
    features = RelationFeatures(fold.extractor, relation)
    subjects, _, objects = fold.hidden[fold.hidden[:, 1] == relation].T
    random, config, examples = np.random.default_rng([fold.seed, relation]), fold.config, []
    for inverse, askers, answers in ((False, subjects, objects), (True, objects, subjects)):
        query_rates = _query_rates(fold, features.ends[inverse], askers)
        asked = np.flatnonzero(random.random(len(query_rates)) < query_rates)
        for chunk, batch in features.queries(asked, inverse=inverse):
            queries, candidates = batch.candidates(config.training_candidates)
            entities, ranks = asked[chunk][queries], rank_in_group(queries)
            is_hidden = np.isin(pack(entities, candidates), pack(askers, answers))
            rates = np.where(is_hidden, 1, np.minimum(config.sampled_candidates / (ranks + 1), 1))
            kept = random.random(len(rates)) < rates
            found = batch.features(queries[kept], candidates[kept])
            examples.append(
                LinkExamples(
                    **vars(replace(found, asserted=is_hidden[kept])),
                    ranks=ranks[kept].astype(np.int16),
                    rates=rates[kept].astype(np.float32),
                    query_rates=query_rates[entities[kept]].astype(np.float32),
                )
            )
    wrong = fold.corrupted[fold.corrupted[:, 1] == relation]
    both = features.of_pairs(np.r_[subjects, wrong[:, 0]], np.r_[objects, wrong[:, 2]])
    return replace(both, asserted=np.arange(len(both)) < len(subjects)), examples


def _query_rates(fold: _Fold, end: dict[str, Floats], askers: Ints) -> Floats:
    """Give each entity's chance to be asked for one role.

    Queries with no hidden answer are the great majority, and teach that a link may simply not
    exist. They are sampled by how likely they were to have one.
    """
    weights = np.clip(end["links"] + np.maximum(end["role_ridge"], end["role_knn"]), 0, 1)
    weights += _UNLIKELY_QUERY
    wanted = fold.config.empty_queries * fold.query_rate * len(askers)
    rates = np.minimum(weights * wanted / weights.sum(), 1)
    rates[askers] = fold.query_rate
    return np.asarray(rates)


def corrupt(links: Ints, types: Sparse, count: int, random: np.random.Generator) -> Ints:
    """Draw up to ``count`` absent links, each an asserted one with a plausible other end.

    That is, in equal shares: the same end of another link of the relation, which favours frequent
    entities; any entity at that end of the relation; and a member of a class of the true end.
    """
    wrong, rows = links[random.choice(len(links), count, replace=False)], np.arange(count)
    ends, members = 2 * random.integers(2, size=count), types.T.tocsr()
    for end in (0, 2):
        uses = links[np.argsort(links[:, 1], kind="stable")][:, [1, end]]
        for kind, pool in enumerate((uses, np.unique(uses, axis=0))):
            chosen = rows[(ends == end) & (rows % 3 == kind)]
            starts = np.searchsorted(pool[:, 0], np.arange(links[:, 1].max() + 2))
            wrong[chosen, end] = _draw(starts, pool[:, 1], wrong[chosen, 1], random)
    chosen = rows[(rows % 3 == 2) & (np.diff(types.indptr)[wrong[rows, ends]] > 0)]
    classes = _draw(types.indptr, types.indices, wrong[chosen, ends[chosen]], random)
    wrong[chosen, ends[chosen]] = _draw(members.indptr, members.indices, classes, random)
    return np.asarray(wrong[(match_triples(wrong, links) < 0) & (wrong[:, 0] != wrong[:, 2])])


def _draw(starts: Ints, values: Ints, groups: Ints, random: np.random.Generator) -> Ints:
    """Draw one value from each of some groups, which begin at ``starts``."""
    return values[random.integers(starts[groups], starts[groups + 1])]
