"""Train the networks that ship in ``reasoning/scoring/weights.json``.

Run ``python benchmarks/fit_subsumption.py -o FILE [--without SOURCE]`` with ``EXTENSA_DATA`` set.
"""

import argparse
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from declared_graphs import SOURCES

from extensa import KnowledgeGraph
from extensa.reasoning.closure import Reachability
from extensa.reasoning.induction.induce import candidate_edges, first_guess
from extensa.reasoning.induction.nesting import nested_edges
from extensa.reasoning.scoring.extensions import NESTED
from extensa.reasoning.scoring.features import pair_features
from extensa.reasoning.scoring.network import Network, Networks
from extensa.reasoning.scoring.scorer import Scorer
from extensa.reasoning.scoring.training import Examples, fit

#: A graph gives each network at most this many examples of each label.
MAX_EXAMPLES = 30_000
#: Of the nested pairs that Freebase does not declare, many are true, so each weighs this much.
UNSURE_WEIGHT = 0.2
#: The weights of a source's graphs add up to at most 40, or to this where they are simplistic.
SOURCE_WEIGHTS = {"unlinked": 15, "wordnet": 30}
#: No graph tunes the network for induction, so it is an average of this many.
ENSEMBLE = 5
#: It does without these features. Votes on a mere first guess carry over badly to other graphs.
VOTES = re.compile("_share$|ancestors_|^children_|^parents_head|(beside|under)_parent")
HIDDEN, PENALTY, STEPS = 48, 1e-3, 1500


def induction_examples(scorer: Scorer) -> Examples:
    """Label candidate edges by the declared hierarchy, for the classes that occur in it."""
    types, axioms = scorer.graph.facts.types, scorer.graph.schema.subclass_of
    nested = nested_edges(scorer.populated.extensions, types)
    context = first_guess(scorer.populated, *nested)
    lower, upper = candidate_edges(context, *nested)
    known = np.isin(lower, axioms)
    lower, upper = lower[known], upper[known]
    labels = Reachability.from_edges(*axioms.T).holds(lower, upper)
    return Examples(pair_features(context, lower, upper), labels, labels, np.ones(len(labels)))


def thinned(examples: Examples) -> Examples:
    """Sample each label down to ``MAX_EXAMPLES``, and keep its total weight."""
    labels = examples.labels
    share = np.minimum(1, MAX_EXAMPLES / np.bincount(labels).clip(1))[labels.astype(int)]
    kept = np.random.default_rng(0).random(len(labels)) < share
    features = {name: values[kept] for name, values in examples.features.items()}
    return Examples(features, labels[kept], examples.truths[kept], (examples.weights / share)[kept])


def with_unsure_negatives(examples: Examples) -> Examples:
    """Weigh down the nested pairs that are not entailed, for an ontology that declares few."""
    unsure = ~examples.truths & (examples.features["inclusion"] >= NESTED)
    return replace(examples, weights=examples.weights * np.where(unsure, UNSURE_WEIGHT, 1))


def examples_of(graph: KnowledgeGraph) -> dict[str, Examples]:
    """Give the examples for each network."""
    scorer = Scorer(graph)
    folds = scorer.folds
    return {
        "induction": thinned(induction_examples(scorer)),
        "parents": thinned(Examples.concatenate([fold.parent_examples() for fold in folds])),
        "axioms": Examples.concatenate([fold.axiom_examples() for fold in folds]),
    }


@cache
def all_examples() -> dict[str, list[dict[str, Examples]]]:
    """Give the examples of each graph, by source."""
    return {name: [examples_of(read()) for read in reads] for name, reads in SOURCES.items()}


def untrained(examples: Examples, seed: int = 0) -> Network:
    """Make a network of small random weights, for inputs like these with labels balanced."""
    random, values = np.random.default_rng(seed), np.stack(list(examples.features.values()))
    sides = examples.weights * examples.labels, examples.weights * ~examples.labels
    weights = sum(side / (2 * side.sum()) for side in sides)
    center = values @ weights
    spread = np.sqrt(np.square(values - center[:, None]) @ weights)
    first = random.normal(0, 0.05, (len(values) + 1, HIDDEN + 1))
    arrays = center, 3 * spread + 0.1, first, random.normal(0, 0.05, HIDDEN)
    return Network(tuple(examples.features), *(each.astype(np.float32) for each in arrays))


def average(members: list[Network]) -> Network:
    """Join networks on the same inputs into a wider one, whose log odds are their mean."""
    linear = np.mean([each.first[:, -1] for each in members], axis=0)
    first = np.column_stack([*(each.first[:, :-1] for each in members), linear])
    second = np.concatenate([each.second for each in members]) / len(members)
    return replace(members[0], first=first, second=second)


def to_json(networks: Networks) -> bytes:
    """Give the weights to three decimal places."""
    return msgspec.json.encode(networks, enc_hook=lambda x: x.astype(float).round(3).tolist())


def trained(examples: Examples, seed: int) -> Network:
    """Train a network. A short first run shrinks the random weights and finds hard examples."""
    pilot = fit(untrained(examples, seed), examples, penalty=30 * PENALTY, steps=STEPS // 10)
    return fit(pilot, examples, penalty=PENALTY, steps=STEPS, seed=seed)


def train(examples: Mapping[str, list[dict[str, Examples]]], without: str = "") -> Networks:
    """Train on all sources but one. A graph weighs the root of its positives, up to 1,000."""
    networks = {}
    for task in ("induction", "parents", "axioms"):
        parts = []
        for source in examples.keys() - {without}:
            own = [graph[task] for graph in examples[source]]
            if source == "freebase":
                own = list(map(with_unsure_negatives, own))
            positives = np.array([part.weights[part.labels].sum() for part in own]).clip(1)
            shares = np.sqrt(positives.clip(max=1000))
            shares *= min(1, SOURCE_WEIGHTS.get(source, 40) / shares.sum())
            for part, factor in zip(own, shares / positives, strict=True):
                parts.append((source, replace(part, weights=part.weights * factor)))
        joined = Examples.concatenate([part for _, part in sorted(parts, key=lambda x: x[0])])
        if task == "induction":
            kept = {name: x for name, x in joined.features.items() if not VOTES.search(name)}
            joined = replace(joined, features=kept)
        seeds = range(ENSEMBLE if task == "induction" else 1)
        networks[task] = average([trained(joined, seed) for seed in seeds])
    return Networks(**networks)


def main() -> None:
    """Write the weights."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--without", choices=SOURCES, default="")
    arguments = parser.parse_args()
    arguments.output.write_bytes(to_json(train(all_examples(), arguments.without)) + b"\n")


if __name__ == "__main__":
    main()
