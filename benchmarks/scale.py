"""How the time and memory of ``extensa enrich``, as a whole process, grow with the graph.

python benchmarks/scale.py real                 four real graphs, and new entities on Freebase
python benchmarks/scale.py copies               Freebase once, and ten joined copies of it
python benchmarks/scale.py generated [ENTITIES] a graph with hubs; a million by default

R is the time in which rdflib parses the Freebase sample, in the same run.
"""

import argparse
import gzip
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from commands import run
from loading import rdflib_seconds

import extensa
from extensa import datasets
from extensa.embeddings.evaluation.metrics import filtered_ranks
from extensa.kg._base.parallel import split
from extensa.kg._base.sparse import indicator

FB = "http://rdf.freebase.com/ns/"
REAL = {
    "Wikidata with its hierarchy": ["wikidata/graph.ttl.gz", "wikidata/ontology.ttl"],
    "HPO": ["hpo/annotations.tsv.gz", "hpo/hp.obo.gz"],
    "Aligned DBpedia": ["leaf-typed/aligned.tsv.gz", "leaf-typed/aligned-ontology.tsv"],
    "Freebase": ["freebase/graph.ttl.gz", "freebase/ontology.ttl"],
}
TEXTS = ["American actor", "city in France", "British rock band", "university in Ohio"]
TEXTS += ["English footballer", "science fiction film", "record label", "television series"]


def real(folder, yardstick):
    """Enrich each real graph, and then type new entities with the last result."""
    data, output = Path(os.environ["EXTENSA_DATA"]), str(folder / "result")
    for name, files in REAL.items():
        cost = run(["enrich", *(str(data / file) for file in files), "-o", output], 1)
        print(f"| {name} | {cost} | {cost.wall / yardstick:.1f} R |", flush=True)
    cost = run(["complete", output, "--text", TEXTS[0]], 3)
    print(f"| A new entity from a cold start | {cost} | R / {yardstick / cost.wall:.1f} |")
    kb = extensa.load(output)
    kb.complete_new(text=TEXTS[0])
    times = []
    for text in TEXTS[1:]:
        start = time.perf_counter()
        kb.complete_new(text=text)
        times.append(1000 * (time.perf_counter() - start))
    print(
        f"| Each later one | median {np.median(times):.0f} ms, at most {max(times):.0f} ms | | | |"
    )


def copies(folder, count):
    """Enrich copies of Freebase, each in a namespace of its own, and rank every fourth one."""
    text = gzip.decompress(datasets.freebase_files()[0].read_bytes()).decode()
    spaces = [f"http://example.org/copy{number}/" for number in range(count)]
    held_out = {name: datasets.freebase_pairs(name) for name in ("validation", "test")}
    names, random = [entity for entity, _ in held_out["test"]], np.random.default_rng(0)
    source, output = folder / f"{count}.ttl", folder / f"{count}"
    with source.open("w", encoding="utf-8") as stream:
        stream.writelines(text.replace(FB, space) for space in spaces)
        for _ in range(100 * (count - 1)):
            ends = [random.choice(names).replace(FB, random.choice(spaces)) for _ in range(2)]
            stream.write(f"<{ends[0]}> <http://example.org/related> <{ends[1]}> .\n")
    cost = run(["enrich", str(source), "-o", str(output)], 1)

    kb = extensa.load(output)
    graph, types = kb.graph, kb.graph.facts.types

    def matrix(pairs):
        moved = [[name.replace(FB, space) for name in pair] for space in ranked for pair in pairs]
        indices = [(graph.find_entity(one), graph.find_class(other)) for one, other in moved]
        return indicator(*np.array(indices).T, types.shape)

    ranked = spaces[::4]
    test = matrix(held_out["test"])
    true = types + matrix(held_out["test"] + held_out["validation"])
    predictions = kb.learning.memberships
    if kb.learning.depth < 100:
        predictions = kb.learning.model.predict(np.unique(test.nonzero()[0]), top=100)
    mrr = np.mean(1 / filtered_ranks(predictions, test, true))
    print(f"| Freebase × {count}, {len(graph.statements):,} triples | {cost} | MRR {mrr:.4f} |")
    return cost.wall


def generate(path, entities):
    """Write a graph of ten triples per entity, with a class for every hundred entities.

    The classes form a tree of three levels, and a tenth of the memberships are left out. An entity
    has a label and links whose relations depend on its class. Classes and neighbours are skewed,
    and three hubs are each linked to a tenth of all entities.
    """
    random, classes = np.random.default_rng(0), entities // 100
    with path.open("w", encoding="utf-8") as stream:
        stream.write("@prefix : <http://example.org/> .\n")
        stream.write("@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n")
        for rows in split(entities, 100_000):
            numbers = np.arange(rows.start, rows.stop)
            leaves = (random.random(len(numbers)) ** 2 * 0.95 * classes).astype(int)
            kept = random.random((len(numbers), 3)) < 0.9
            relations = ((leaves[:, None] // [20, 20, 20, 400, 400, 1]) * 7 + np.arange(6)) % 997
            others = (random.random((len(numbers), 6)) ** 3 * entities).astype(int)
            columns = (column.tolist() for column in (numbers, leaves, kept, relations, others))
            for entity, leaf, keep, roles, ends in zip(*columns, strict=True):
                chain = (f"C{leaf}", f"B{leaf // 20}", f"A{leaf // 400}")
                said = [f'rdfs:label "thing {entity} of sort s{leaf // 5}"']
                said += [f"a :{name}" for name, shown in zip(chain, keep, strict=True) if shown]
                said += [f":p{role} :e{end}" for role, end in zip(roles, ends, strict=True)]
                said += [f":hub :e{entity % 10}"] if entity % 10 < 3 else []
                stream.write(f":e{entity} {' ; '.join(said)} .\n")


def generated(folder, entities, yardstick):
    """Enrich such a graph."""
    source, output = folder / "generated.ttl", folder / "generated"
    generate(source, entities)
    cost = run(["enrich", str(source), "-o", str(output)], 1)
    manifest = extensa.load(output).manifest
    counts = [f"{manifest.counts[key]:,} {key}" for key in ("entities", "classes", "triples")]
    size = sum(path.stat().st_size for path in output.rglob("*")) / 1e9
    quality = f"held-out MRR {manifest.quality.mrr:.3f}"
    result = f"{cost.wall / yardstick:.1f} R, {quality}, {size:.1f} GB saved"
    print(f"| {', '.join(counts)} | {cost} | {result} |")


def main():
    """Print the rows of the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", choices=["real", "copies", "generated"])
    parser.add_argument("entities", nargs="?", type=int, default=1_000_000)
    arguments = parser.parse_args()
    yardstick = rdflib_seconds()
    print("| Graph | Clock | CPU | Peak memory | Result |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        if arguments.graph == "real":
            real(Path(folder), yardstick)
        elif arguments.graph == "generated":
            generated(Path(folder), arguments.entities, yardstick)
        else:
            one, ten = (copies(Path(folder), count) for count in (1, 10))
            print(f"\nTen copies take {ten / one:.1f} times as long as one.")


if __name__ == "__main__":
    main()
