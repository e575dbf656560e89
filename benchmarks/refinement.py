"""Refinement: retype some entities to a more general class, and see how many are found again.

EXTENSA_DATA=... python benchmarks/refinement.py [soda_hall] [wikidata] [dbpedia] [--seed N]

Seeds 0 to 2 were used for tuning. The default is another.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

import extensa
from extensa.kg._base.pairs import join, pack, rank_in_group
from extensa.kg.memberships import Status
from extensa.reasoning.closure import Reachability

SEED = 2027
FILES = {
    "soda_hall": ["brick/soda_brick.ttl", "brick/Brick.ttl.gz"],
    "wikidata": ["wikidata/graph.ttl.gz", "wikidata/ontology.ttl"],
    "dbpedia": ["leaf-typed/aligned.tsv.gz", "leaf-typed/aligned-ontology.tsv"],
}
TITLES = {
    "soda_hall": "Soda Hall, a fifth of the points retyped `brick:Point`",
    "wikidata": "Wikidata, a fifth of each class (25 at most) retyped to a parent",
    "dbpedia": "Aligned DBpedia, retyped likewise",
}


def read(name):
    """Read one of the graphs with its ontology."""
    paths = [Path(os.environ["EXTENSA_DATA"], file) for file in FILES[name]]
    return extensa.KnowledgeGraph.from_files(*paths)


def points_retyped(graph, random):
    """Choose a fifth of the points, as rows of entity, class and ``brick:Point``."""
    pairs, point = graph.type_pairs, graph.find_class("brick:Point")
    above = Reachability.from_edges(*graph.schema.subclass_of.T)
    points = random.permutation(pairs[above.holds(pairs[:, 1], np.full(len(pairs), point))])
    chosen = points[: len(points) // 5]
    return np.column_stack([chosen, np.full(len(chosen), point)])


def classes_retyped(graph, random):
    """Choose a fifth of each class, 25 at most, as rows of entity, class and one of its parents."""
    pairs, axioms = map(random.permutation, (graph.type_pairs, graph.schema.subclass_of))
    pairs = pairs[np.argsort(pairs[:, 1], kind="stable")]
    quota = np.minimum(np.bincount(pairs[:, 1]) // 5, 25)
    parent = np.full(len(graph.classes), -1)
    parent[axioms[:, 0]] = axioms[:, 1]
    chosen = pairs[(rank_in_group(pairs[:, 1]) < quota[pairs[:, 1]]) & (parent[pairs[:, 1]] >= 0)]
    return np.column_stack([chosen, parent[chosen[:, 1]]])


def retyped(name, seed):
    """Give a graph, rows of entity, class and general class to change, and the changed graph."""
    graph, choose = read(name), points_retyped if name == "soda_hall" else classes_retyped
    changes = choose(graph, np.random.default_rng(seed))
    return graph, changes, graph.amended(add_types=changes[:, [0, 2]], remove_types=changes[:, :2])


def score(graph, changes, changed, rows, degree=0.5):
    """Give the recall of the replaced types, and the precision of the predictions under the new.

    A prediction is right if the original graph asserts its class, or one under it, of the entity.
    """
    rows = rows[(rows.degree >= degree) & (rows.status != Status.ASSERTED)]
    entities, classes = (
        np.array([index[name] for name in names])[column]
        for index, names, column in (
            ({name: at for at, name in enumerate(graph.entities)}, changed.entities, rows.entities),
            ({name: at for at, name in enumerate(graph.classes)}, changed.classes, rows.classes),
        )
    )
    recall = np.isin(pack(*changes.T[:2]), pack(entities, classes)).mean()
    above, types = Reachability.from_edges(*graph.schema.subclass_of.T), graph.type_pairs
    cases, found = join(changes[:, 0], entities)
    pair = classes[found], changes[cases, 2]
    found = np.unique(found[above.holds(*pair) & ~above.holds(*pair[::-1])])
    found = found[rows.status[found] == Status.PREDICTED]
    rows, held = join(entities[found], types[:, 0])
    pair = types[held, 1], classes[found][rows]
    right = np.unique(rows[(pair[0] == pair[1]) | above.holds(*pair)])
    return recall, len(right) / max(len(found), 1)


def measure(name, seed=SEED):
    """Yield a graph's rows of the table: for all retyped entities, and for other readings."""
    graph, changes, changed = retyped(name, seed)
    kb = extensa.enrich(changed)
    parts = {"": (graph, changes)}
    if (single := np.bincount(graph.type_pairs[:, 0])[changes[:, 0]] == 1).mean() < 0.95:
        parts[", those with one type"] = graph, changes[single]
    if np.isin(changes[:, 1], graph.schema.deprecated).any():
        parts[", a deprecated class read as its replacement"] = updated(graph, changes)
    for which, truth in parts.items():
        recall, precision = score(*truth, kb.graph, kb.memberships)
        title = f"{TITLES[name]}{which}: recall and precision at 0.5"
        yield title, f"{recall:.3f}, {precision:.3f}"


def updated(graph, changes):
    """Put each deprecated class's replacement in its place, in the true types and the changes."""
    current = np.arange(len(graph.classes))
    current[graph.schema.replaced_by[:, 0]] = graph.schema.replaced_by[:, 1]
    pairs, changes = graph.type_pairs.copy(), changes.copy()
    pairs[:, 1], changes[:, 1] = current[pairs[:, 1]], current[changes[:, 1]]
    return replace(graph, type_pairs=pairs), changes


def headline():
    """Yield the rows of the table of real graphs."""
    for name in ("soda_hall", "wikidata"):
        yield from measure(name)


def main():
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=["soda_hall", "wikidata"])
    parser.add_argument("--seed", type=int, default=SEED)
    arguments = parser.parse_args()
    for name in arguments.graphs:
        for title, result in measure(name, arguments.seed):
            print(f"| {title} | {result} |", flush=True)


if __name__ == "__main__":
    main()
