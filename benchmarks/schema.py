"""The schema checks on real graphs: recovered and false bounds, bad links, and SHACL.

    python benchmarks/schema.py [GRAPH...] [--seed N]

Each graph is enriched once, without its domains and ranges and with bad links planted in it.
Learning reads no axiom, so only the schema is judged again for each set of declared axioms.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pyshacl
import rdflib
from schema_graphs import FILES, Case

import extensa
from extensa.export.shapes import shapes_turtle
from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import match_triples
from extensa.kg.namespaces import XT
from extensa.kg.writers.rdflib_graph import to_rdflib
from extensa.reasoning.schema.axioms import SchemaAxiom, edited_schema
from extensa.reasoning.schema.results import SchemaComparison, SchemaReason
from extensa.reasoning.schema.verdicts import compare_schema
from extensa.result import Result

#: Bad links are planted at this rate, within these limits.
PLANTED_SHARE, FEWEST, MOST = 0.01, 10, 200


def share(count: int, total: int) -> str:
    """Word a ratio."""
    return f"{count} of {total} ({count / total:.0%})" if total else ""


def judged(result: Result, axioms: list[SchemaAxiom]) -> SchemaComparison:
    """Judge the schema with further declared axioms."""
    schema = edited_schema(result.graph.schema, set(axioms), set())
    return compare_schema(replace(result.graph, schema=schema), result.learned, result.comparison)


def recovery(case: Case, schema: SchemaComparison) -> list[str]:
    """Count the true bounds that are proposed, or that the ontology puts above a proposal."""
    proposed = defaultdict(list)
    for row in schema.having(SchemaReason.INDUCED):
        proposed[schema.axioms[row][:2]].append(schema.axioms[row].objects)

    def is_under(ours: tuple[int, ...], true: tuple[int, ...]) -> bool:
        return len(set(case.subclasses.pairs(np.array(ours), np.array(true))[0])) == len(ours)

    found = [(proposed[bound[:2]], bound.objects) for bound in case.bounds]
    exact = sum(true in ours for ours, true in found)
    entailed = sum(any(is_under(each, true) for each in ours) for ours, true in found)
    count = sum(len(ours) for ours, _ in found)
    return [share(exact, len(found)), share(entailed, len(found)), str(count)]


def verdicts(case: Case, result: Result, random: np.random.Generator) -> list[str]:
    """Declare the true bounds, and false ones that hold for under half of the nodes."""
    false = defaultdict(list)
    sizes, is_typed = case.types.sum(axis=0), np.diff(case.types.indptr) > 0
    for bound in case.bounds:
        nodes = np.unique(case.ends(bound))
        inclusion = case.types[nodes].sum(axis=0) / is_typed[nodes].sum()
        for name, fits in (
            ("far", inclusion < 0.1),
            ("near", (inclusion >= 0.1) & (inclusion < 0.5)),
        ):
            if len(choices := np.flatnonzero(fits & (sizes >= 10))):
                false[name].append(bound._replace(objects=(int(random.choice(choices)),)))
    cells = []
    for axioms in (false["far"], false["near"], case.bounds):
        schema = judged(result, axioms)
        doubted = {schema.axioms[row] for row in schema.having(SchemaReason.OUTSIDE)}
        cells.append(share(len(doubted.intersection(axioms)), len(set(axioms))))
    return cells


def at_the_top(schema: SchemaComparison, planted: Ints) -> list[str]:
    """Count the planted links among the first violations, and among all."""
    is_planted = match_triples(schema.broken_by.triples, planted) >= 0
    tops = (is_planted[: min(count, len(planted))] for count in (20, len(planted)))
    cells = [share(top.sum(), len(top)) for top in tops]
    return [*cells, share(is_planted.sum(), len(planted)), str(len(is_planted))]


def shacl(case: Case, result: Result) -> list[str]:
    """Validate the source, and compare each constraint's results with its count."""
    schema = compare_schema(case.graph, result.learned, result.comparison)
    shapes = rdflib.Graph().parse(data="".join(shapes_turtle(schema)))
    source = to_rdflib((quad.triple for quad in case.graph.quads()), {}, into=rdflib.Graph())
    report = pyshacl.validate(source, shacl_graph=shapes, meta_shacl=True)[1]
    results = report.objects(None, rdflib.SH.result)
    found = Counter(report.value(each, rdflib.SH.resultMessage) for each in results)
    counted = shapes.subject_objects(rdflib.URIRef(XT + "exceptions"))
    agree = [found[shapes.value(shape, rdflib.SH.message)] == int(n) for shape, n in counted]
    return [share(sum(agree), len(agree)), str(found.total())]


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=FILES, metavar="GRAPH", help=", ".join(FILES))
    parser.add_argument("--seed", type=int, default=0)
    arguments, tables = parser.parse_args(), defaultdict(list)
    for name in arguments.graphs:
        case, random = Case.named(name), np.random.default_rng(arguments.seed)
        count = int(np.clip(PLANTED_SHARE * len(case.graph.links), FEWEST, MOST))
        planted = case.bad_links(count if case.bounds else 0, random)
        result = extensa.enrich(case.disguised(planted), seed=arguments.seed).result
        if case.bounds:
            tables["Exactly | Or narrower | Proposals"].append(
                [name, *recovery(case, result.schema)]
            )
            tables["False, far | False, near | True"].append(
                [name, *verdicts(case, result, random)]
            )
        if len(planted):
            tables["Bounds | Of the first 20 | Of the first n | Planted links listed | Rows"] += [
                [name, "Declared", *at_the_top(judged(result, case.bounds), planted)],
                [name, "Proposed", *at_the_top(result.schema, planted)],
            ]
        if name != "Freebase":  # pySHACL takes minutes on it.
            tables["Constraints that agree | Results"].append([name, *shacl(case, result)])
    for header, rows in tables.items():
        print(f"\n| Graph | {header} |\n{'|---' * len(rows[0])}|")
        for row in rows:
            print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
