"""What ``extensa enrich`` costs, as a whole process, on small files of awkward shapes.

    python benchmarks/small_files.py [--scale 10] [SHAPE...]

Each shape stands beside 300 ordinary entities, so that a model is trained. R is the time in which
rdflib parses the Freebase sample, in the same run.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import run
from loading import rdflib_seconds

import extensa

PREFIXES = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
ORDINARY = [f":e{n} a :K{n % 3}, :L{n % 6} ; :p{n % 3} :e{n * 7 % 300} ." for n in range(300)]


def _chain(size, predicate):
    return [f":C{n} {predicate} :C{n + 1} ." for n in range(size - 1)]


def _members(count, classes):
    return [f":x{n} a {classes} ." for n in range(count)]


def _classes(size, separator):
    return separator.join(f":C{n}" for n in range(size))


def _one_each(size):
    return [f":x{n} a :C{n} ." for n in range(size)]


#: The usual size of each shape, and its statements for any size.
SHAPES = {
    "types-of-one-entity": (5000, lambda size: _members(1, _classes(size, ", "))),
    "same-extension": (3000, lambda size: _members(5, _classes(size, ", "))),
    "equivalent": (5000, lambda size: _members(5, ":C0") + _chain(size, "owl:equivalentClass")),
    "chain": (2500, lambda size: _members(5, ":C0") + _chain(size, "rdfs:subClassOf")),
    "chain-with-members": (600, lambda size: _one_each(size) + _chain(size, "rdfs:subClassOf")),
    "disjoint": (
        5000,
        lambda size: [
            *_one_each(size),
            f"[] a owl:AllDisjointClasses ; owl:members ({_classes(size, ' ')}) .",
        ],
    ),
}


def write_shape(path, shape, size):
    """Write the Turtle file of a shape."""
    path.write_text(PREFIXES + "\n".join(ORDINARY + SHAPES[shape][1](size)), encoding="utf-8")


def main():
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--scale", type=float, default=1, help="multiply each size by this")
    arguments = parser.parse_args()
    yardstick = rdflib_seconds()
    print("| Shape | Classes | Clock | CPU | Peak memory | Clock in R | Memberships | Result |")
    print("|---" * 8 + "|")
    for shape in arguments.shapes or SHAPES:
        with TemporaryDirectory() as folder:
            source, output = Path(folder, "graph.ttl"), Path(folder, "result")
            write_shape(source, shape, size := round(SHAPES[shape][0] * arguments.scale))
            cost = run(["enrich", str(source), "-o", str(output)], 1)
            rows = len(extensa.load(output).memberships.significant())
            saved = sum(path.stat().st_size for path in output.rglob("*")) / 1e6
            ratio = cost.wall / yardstick
            print(f"| {shape} | {size:,} | {cost} | {ratio:.1f} | {rows:,} | {saved:,.0f} MB |")


if __name__ == "__main__":
    main()
