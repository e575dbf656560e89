"""Constraints recovered from Freebase with a fifth of its types hidden, beside sheXer.

    pip install shexer
    python benchmarks/schema_peer.py

The sample lacks FB15kET's validation and test types, which are 19% of all. A constraint is true if
it holds for 95% of at least 20 entities once those are put back.
"""

import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import numpy as np
from pyoxigraph import RdfFormat, serialize
from schema_graphs import WELL_USED, Case
from shexer.shaper import Shaper

import extensa
from extensa.export.shapes import shapes_turtle
from extensa.kg._base.arrays import Sparse
from extensa.kg._base.sparse import indicator
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.namespaces import RDF
from extensa.reasoning.schema.axioms import AxiomKind, SchemaAxiom
from extensa.reasoning.schema.verdicts import compare_schema

#: The share for which each constraint holds. A key is ("domain" or "range", property, class),
#: ("required", class, property), or ("value", class, property, class) for a value in that class.
Shares: TypeAlias = dict[tuple[str | int, ...], float]

TRUE_FROM = 0.95
THRESHOLDS = (0.7, 0.75, 0.8, 0.85, 0.9, 0.95)
KINDS = ("domain", "range", "required", "value")


def role_members(graph: KnowledgeGraph) -> Sparse:
    """Give the subjects of property p in row 2p, and its objects in the next."""
    subjects, properties, objects = graph.links.T
    shape = 2 * len(graph.relations), len(graph.entities)
    return indicator(np.r_[2 * properties, 2 * properties + 1], np.r_[subjects, objects], shape)


def bound_shares(graph: KnowledgeGraph, types: Sparse) -> Shares:
    """Count the share of each class at each end of each property."""
    roles = role_members(graph)
    cells, sizes = (roles @ types).tocoo(), roles.sum(axis=1)
    rows = zip(cells.row, cells.col, cells.data / sizes[cells.row], strict=True)
    return {(KINDS[r % 2], r // 2, c): share for r, c, share in rows if sizes[r] >= WELL_USED}


def true_constraints(case: Case) -> set[tuple[str | int, ...]]:
    """Count in the complete graph."""
    types, links, count = case.types, case.graph.links, len(case.graph.entities)
    sizes = types.sum(axis=0)
    found = {key for key, share in bound_shares(case.graph, types).items() if share >= TRUE_FROM}
    large = np.flatnonzero(sizes >= WELL_USED)
    members = types[:, large].T.tocsr()
    for p in range(len(case.graph.relations)):
        linked = indicator(*links[links[:, 1] == p, ::2].T, (count, count))
        has = 1.0 * (np.diff(linked.indptr) > 0)
        found |= {("required", c, p) for c in large[members @ has >= TRUE_FROM * sizes[large]]}
        cells = (members @ (linked @ types).sign()).tocoo()
        kept = cells.data >= TRUE_FROM * sizes[large[cells.row]]
        found |= {
            ("value", c, p, d) for c, d in zip(large[cells.row[kept]], cells.col[kept], strict=True)
        }
    return found


def ours(axioms: Iterable[SchemaAxiom]) -> Shares:
    """List what some axioms state. A required property also has a value in each of its ranges."""
    found: Shares = {}
    ranges, required = defaultdict(list), []
    for axiom in axioms:
        if axiom.kind is AxiomKind.QUALIFIED:
            found["value", *axiom.terms] = 1
        elif str(axiom.kind) in KINDS and len(axiom.objects) == 1:
            found[str(axiom.kind), *axiom.terms] = 1
            if axiom.kind is AxiomKind.RANGE:
                ranges[axiom.subject] += axiom.objects
            elif axiom.kind is AxiomKind.REQUIRED:
                required.append(axiom.terms)
    return found | {("value", c, p, d): 1 for c, p in required for d in ranges[p]}


def theirs(graph: KnowledgeGraph) -> tuple[Shares, float]:
    """Run sheXer on the types and links, and give all its statistics and its CPU time.

    It states no domains or ranges, so it is credited with those that its way of counting gives.
    """
    wanted = {*graph.relations, RDF + "type"}
    with TemporaryDirectory() as folder:
        triples = (quad.triple for quad in graph.quads() if quad.predicate.value in wanted)
        serialize(triples, path := Path(folder, "graph.nt"), RdfFormat.N_TRIPLES)
        start, shaper = (
            time.process_time(),
            Shaper(graph_file_input=str(path), all_classes_mode=True),
        )
        shaper.shex_graph(string_output=True, acceptance_threshold=min(THRESHOLDS))
        seconds = time.process_time() - start
    shapes = {
        f"%<http://weso.es/shapes/{name.rpartition('/')[2]}>": c
        for c, name in enumerate(graph.classes)
    }
    relations = {name: p for p, name in enumerate(graph.relations)}
    found = bound_shares(graph, graph.facts.types)
    for c, name in enumerate(graph.classes):
        size = shaper._class_counts[name]
        for relation in shaper._profile[name].keys() & relations.keys():
            p, counts = relations[relation], shaper._profile[name][relation]
            found["required", c, p] = counts["IRI"]["+"] / size
            for shape in counts.keys() & shapes.keys():
                if (ratio := counts[shape]["+"] / size) >= min(THRESHOLDS):
                    found["value", c, p, shapes[shape]] = ratio
    return found, seconds


def print_rows(case: Case, methods: dict[str, Shares]) -> None:
    """Count the true ones among the constraints that each method states."""
    truth, roles = true_constraints(case), role_members(case.graph).sum(axis=1)
    classes = case.types.sum(axis=0)
    sizes = dict(zip(KINDS, (roles[::2], roles[1::2], classes, classes), strict=True))

    def listed(name: str, kind: str, threshold: float) -> set[tuple[str | int, ...]]:
        shares = methods[name]
        chosen = (key for key in shares if key[0] == kind and shares[key] >= threshold)
        return {key for key in chosen if sizes[kind][key[1]] >= WELL_USED}

    true = [{key for key in truth if key[0] == kind} for kind in KINDS]
    rows = {"True": true} | {name: [listed(name, k, TRUE_FROM) for k in KINDS] for name in methods}
    rows["sheXer, at its best thresholds"] = [
        max(
            (listed("sheXer", kind, threshold) for threshold in THRESHOLDS),
            key=lambda found, wanted=wanted: len(found & wanted) / (len(found) + len(wanted)),
        )
        for kind, wanted in zip(KINDS, true, strict=True)
    ]
    print("| | Domains | Ranges | Required | Required, with a class | All |")
    print("|---" * 6 + "|")
    for name, sets in rows.items():
        cells = (f"{len(each & truth):,} of {len(each):,}" for each in (*sets, set().union(*sets)))
        print(f"| {name} | {' | '.join(cells)} |")


def main() -> None:
    """Print the tables."""
    case, start = Case.named("Freebase"), time.process_time()
    result = extensa.enrich(case.graph).result
    middle = time.process_time()
    "".join(shapes_turtle(compare_schema(result.graph, result.learned, result.comparison)))
    whole, schema = middle - start, time.process_time() - middle
    shares, peer = theirs(case.graph)
    axioms, further = result.schema.axioms, result.schema.further
    others = [
        axioms[row].with_class(c) for row, c in zip(further.axioms, further.classes, strict=True)
    ]
    methods = {"extensa": ours([*axioms, *others]), "extensa, without `also`": ours(axioms)}
    print_rows(case, methods | {"sheXer": shares})
    print(f"\nschema.tsv has {len(axioms):,} rows, and {len(others):,} classes in `also`.")
    print("\n| CPU time | Seconds | Times the schema's |\n|---|---|---|")
    for name, seconds in (
        ("The schema and its shapes", schema),
        ("sheXer, reading included", peer),
        ("`enrich`, which completes the types first", whole),
    ):
        print(f"| {name} | {seconds:.1f} | {seconds / schema:.0f} |")


if __name__ == "__main__":
    main()
