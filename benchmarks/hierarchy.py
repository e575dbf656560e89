"""Measure the induced hierarchy, the missing parents and the verdicts, and print one table.

    python benchmarks/hierarchy.py [--learn] [--weights FOLDER] [ROW...]

``EXTENSA_DATA`` names the data. Each graph is scored by networks that were trained without its
source. The edges that need a judgement are listed below the table.
"""

import argparse
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import declared_graphs as graphs
import numpy as np
from fit_subsumption import all_examples, to_json, train
from taxonomies import Taxonomy

from extensa import InputWarning, KnowledgeGraph, enrich
from extensa.kg._base.arrays import Bools, Ints
from extensa.kg._base.pairs import pack
from extensa.kg.memberships import Memberships
from extensa.reasoning.closure import Reachability
from extensa.reasoning.induction.induce import induce
from extensa.reasoning.scoring.network import Networks
from extensa.reasoning.scoring.scorer import Scorer
from extensa.reasoning.validation.compare import compare
from extensa.reasoning.validation.comparison import PASSING, Verdict
from extensa.reasoning.validation.missing_parents import MissingParents

#: The defaults were chosen with other seeds.
SEEDS = (7, 8, 9, 20, 21, 22, 23, 24, 25)
#: Only subclasses with this many members are measured.
MIN_MEMBERS = 5
#: This many false axioms are planted in Wikidata at a time.
PLANTED = 40
ABSURD = [
    ("City", "Human"),
    ("Woman", "City"),
    ("Man", "GeographicArea"),
    ("StateOrProvince", "Woman"),
    ("EthnicGroup", "WaterArea"),
    ("Island", "Organization"),
]
Rows = Iterator[tuple[str, str]]

options = argparse.Namespace(learn=False, weights=None)
to_judge: list[str] = []


@cache
def networks(without: str) -> Networks:
    """Train on the other sources, or read what an earlier run trained."""
    path = options.weights and options.weights / f"without-{without}.json"
    if path and path.exists():
        return Networks.from_json(path.read_bytes())
    trained = train(all_examples(), without)
    if path:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(to_json(trained))
    return trained


class Run:
    """Induction and the verdicts on one graph."""

    def __init__(self, graph: KnowledgeGraph, source: str, *, verdicts: bool = True) -> None:
        asserted = Memberships.from_asserted(graph.facts.types)
        learned = enrich(graph).result.learned if options.learn else asserted
        self.scorer = scorer = Scorer(graph, networks=networks(source))
        self.hierarchy = induce(graph, learned, scorer=scorer)
        if verdicts:
            self.comparison = compare(graph, learned, self.hierarchy, scorer=scorer)
            self.new = self.comparison.edges[self.comparison.verdicts == Verdict.NEW]

    def doubted(self, axioms: Ints) -> Bools:
        """Tell which axioms are unsupported or reversed."""
        passing = np.isin(self.comparison.verdicts, PASSING)
        return ~np.isin(pack(*axioms.T), self.comparison.edges.keys[passing])

    def list_new(self, title: str, rows: Ints) -> None:
        """Note some of the new axioms, to be judged."""
        labels = self.scorer.graph.class_labels
        to_judge.append(f"\n{title}")
        to_judge.extend(f"  {labels[a]} under {labels[b]}" for a, b in self.new.pairs[rows])


def large_classes(graph: KnowledgeGraph) -> Ints:
    """List the classes that are measured."""
    return np.flatnonzero(graph.facts.types.sum(axis=0) >= MIN_MEMBERS)


def no_axioms() -> Rows:
    """Induce Wikidata's hierarchy, which is the same with and without its axioms."""
    graph = graphs.WIKIDATA()
    hierarchy = Run(graph, "wikidata", verdicts=False).hierarchy
    real, large = Reachability.from_edges(*graph.schema.subclass_of.T), large_classes(graph)
    edges = hierarchy.edges[hierarchy.proposed & (hierarchy.edges.members >= MIN_MEMBERS)]
    right = real.holds(*edges.pairs.T)
    rows, _ = real.pairs(large, np.arange(len(graph.facts.classes)))
    placeable, placed = (np.bincount(rows) > 1).sum(), len(np.unique(edges.subclasses[right]))
    yield (
        "Wikidata, no axioms: proposed edges that are entailed",
        f"{right.mean():.0%} of {len(right)}",
    )
    yield "The same: classes under a true ancestor", f"{placed / placeable:.0%} of {placeable}"


def hidden() -> Rows:
    """Hide a fifth of the axioms, and rank the parents that the rest no longer entails."""
    for source, graph in ("wikidata", graphs.WIKIDATA()), ("dbpedia", graphs.DBPEDIA()):
        axioms, large = graph.schema.subclass_of, large_classes(graph)
        real, ranks, right, probability = Reachability.from_edges(*axioms.T), [], [], []
        for seed in SEEDS:
            hide = np.random.default_rng(seed).random(len(axioms)) < 0.2
            run = Run(graph.amended(remove_axioms=axioms[hide]), source)
            rest = axioms[~hide]
            wanted = axioms[hide & np.isin(axioms[:, 0], large)]
            wanted = wanted[~Reachability.from_edges(*rest.T).holds(*wanted.T)]
            network, trusted = run.comparison.network, rest[~run.doubted(rest)]
            search = MissingParents(run.scorer, network, run.hierarchy, trusted, rest[:0])
            lower, upper, _ = search.ranked(np.unique(wanted[:, 0]), 1000)
            filters = real.holds(lower, upper), np.isin(pack(lower, upper), pack(*wanted.T))
            for subclass, parent in wanted:
                own = np.flatnonzero(lower == subclass)
                place = np.flatnonzero(upper[own] == parent)
                ranks.append(
                    [1 + np.sum(~x[own[: place[0]]]) if len(place) else np.inf for x in filters]
                )
            new = run.new[run.new.members >= MIN_MEMBERS]
            right += real.holds(*new.pairs.T).tolist()
            probability += new.probability.tolist()
        filtered, raw = np.mean(1 / np.array(ranks), axis=0)
        yield (
            f"{source}, a fifth hidden: MRR; counting true ancestors as errors",
            f"{filtered:.2f}; {raw:.2f}",
        )
        yield (
            "The same: new edges that are entailed; their mean probability",
            f"{np.mean(right):.0%} of {len(right)}; {np.mean(probability):.2f}",
        )


def planted() -> Rows:
    """Add false axioms to Wikidata, half to any class and half to one with members."""
    graph, caught, lost = graphs.WIKIDATA(), [], []
    axioms, large = graph.schema.subclass_of, large_classes(graph)
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        upper = [random.choice(pool, PLANTED // 2) for pool in (len(graph.classes), large)]
        false = np.column_stack([random.choice(large, PLANTED), np.concatenate(upper)])
        false = false[
            ~Reachability.from_edges(*axioms.T).holds(*false.T) & (false[:, 0] != false[:, 1])
        ]
        run = Run(graph.amended(add_axioms=false), "wikidata")
        caught += run.doubted(false).tolist()
        lost += run.doubted(axioms[np.isin(axioms[:, 0], large)]).tolist()
    yield (
        "Wikidata: planted axioms doubted; real ones",
        f"{np.mean(caught):.0%}; {np.mean(lost):.1%}",
    )

    graph = graphs.NEW_TESTAMENT()
    names = {name.rpartition("#")[2]: index for index, name in enumerate(graph.classes)}
    false = np.array([[names[name] for name in pair] for pair in ABSURD])
    run = Run(graph.amended(add_axioms=false), "new-testament")
    caught, lost = (run.doubted(each).sum() for each in (false, graph.schema.subclass_of))
    yield "New Testament names: planted axioms doubted; real ones", f"{caught} of 6; {lost}"


def declared() -> Rows:
    """Judge HPO and Freebase as they are."""
    for source, graph in ("hpo", graphs.HPO()), ("freebase", graphs.FREEBASE()):
        run, axioms = Run(graph, source), graph.schema.subclass_of
        order = np.random.default_rng(SEEDS[0]).permutation(len(run.new))
        run.list_new(source, np.sort(order)[:20] if source == "hpo" else order[:50])
        counts = run.doubted(axioms).sum(), run.comparison.counts()[Verdict.CONFIRMED]
        yield (
            f"{source}: declared axioms doubted; confirmed; new",
            f"{counts[0]}; {counts[1]:,} of {len(axioms):,}; {len(run.new)}",
        )


def opaque() -> Rows:
    """Give the F1 of the direct edges, and in brackets that of the best threshold in hindsight."""
    for name in ("dbpedia", "life", "deep"):
        folder = graphs.DATA / "taxonomies" / name
        whole = Taxonomy.from_wordnet(SEEDS[0]) if name == "deep" else Taxonomy.from_folder(folder)
        scores = []
        for taxonomy in (whole, whole.without(0.3, SEEDS[0])):
            graph = graphs.opaque(taxonomy, axioms=False)
            numbers = graphs.opaque_names(taxonomy).argsort()[[int(x[1:]) for x in graph.classes]]
            found = numbers[Run(graph, name, verdicts=False).hierarchy.edges.pairs]
            peer = max(
                taxonomy.f1(taxonomy.smallest_superclasses(t)) for t in (0.3, 0.5, 0.7, 0.99)
            )
            scores.append(f"{taxonomy.f1(found):.3f} ({peer:.3f})")
        yield f"{name}, opaque names: edge F1, whole; 30% deleted", "; ".join(scores)


ROWS = {each.__name__: each for each in (no_axioms, hidden, planted, declared, opaque)}


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--learn", action="store_true", help="add the model's predicted types")
    parser.add_argument("--weights", type=Path, help="keep the trained networks in this folder")
    parser.parse_args(namespace=options)
    warnings.simplefilter("ignore", InputWarning)
    print("| Measure | Result |\n|---|---|")
    for name in options.rows or ROWS:
        for measure, result in ROWS[name]():
            print(f"| {measure} | {result} |", flush=True)
    print(*to_judge, sep="\n")


if __name__ == "__main__":
    main()
