"""Loading a graph as a whole process, against rdflib's parser in the same run.

    python benchmarks/loading.py [--triples 10000000]

With ``--triples`` it also loads a generated graph of that size, as N-Triples and as a table.
Each time is the least of a few runs.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from extensa import datasets
from extensa.kg.namespaces import RDF, RDFS

OURS = "import sys, extensa; extensa.KnowledgeGraph.from_files(sys.argv[1])"
RDFLIB = "import sys, gzip, rdflib; rdflib.Graph().parse(gzip.open(sys.argv[1]), format='turtle')"


class Cost(NamedTuple):
    """What a process took: seconds on the clock and on a CPU, and its peak memory in bytes."""

    wall: float
    cpu: float
    memory: int

    def __str__(self) -> str:
        return f"{self.wall:.2f} s | {self.cpu:.2f} s | {self.memory / 1e6:,.0f} MB"


def measure(script: str, path: Path, runs: int) -> Cost:
    """Run a script on a file, each time in a new process."""
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-c", script, path])
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"Loading {path} failed.")
        memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        costs.append(Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, memory))
    return Cost(*map(min, zip(*costs, strict=True)))


def rdflib_seconds() -> float:
    """Give R: the parsing alone, in a new process, without the imports and the exit."""
    script = f"import rdflib, time; t = time.time(); {RDFLIB}; print(time.time() - t)"
    command = [sys.executable, "-c", script, datasets.freebase_files()[0]]
    seconds = float(subprocess.run(command, capture_output=True, check=True).stdout)
    print(f"R = {seconds:.1f} s\n")
    return seconds


def generate(path: Path, triples: int) -> None:
    """Write a label, three types and six links per entity, with skewed classes and neighbours."""
    entities, random = triples // 10, np.random.default_rng(0)
    separator, end = ("\t", "\n") if path.suffix == ".tsv" else (" ", " .\n")

    def line(entity: int, predicate: str, value: str) -> str:
        return separator.join([f"<http://example.org/e{entity}>", f"<{predicate}>", value]) + end

    with path.open("w", encoding="utf-8") as stream:
        for entity in range(entities):
            draws = (random.random(15) ** 4).tolist()
            stream.write(line(entity, RDFS + "label", f'"entity number {entity}"@en'))
            for draw in draws[:3]:
                stream.write(line(entity, RDF + "type", f"<http://example.org/C{int(draw * 1e4)}>"))
            for relation, other in zip(draws[3:9], draws[9:], strict=True):
                value = f"<http://example.org/e{int(other * entities)}>"
                stream.write(line(entity, f"http://example.org/p{int(relation * 500)}", value))


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=0)
    triples = parser.parse_args().triples

    freebase = datasets.freebase_files()[0]
    ours, theirs = measure(OURS, freebase, 5), measure(RDFLIB, freebase, 1)
    print("| Work | Clock | CPU | Peak memory |\n|---|---|---|---|")
    print(f"| rdflib parses Freebase | {theirs} |")
    ratio = f"{theirs.wall / ours.wall:.1f} times as fast; by CPU, {theirs.cpu / ours.cpu:.1f}"
    print(f"| extensa loads Freebase ({ratio}) | {ours} |")
    for name in ("graph.nt", "graph.tsv") if triples else ():
        with TemporaryDirectory() as folder:
            generate(Path(folder, name), triples)
            print(f"| {triples:,} triples, {name} | {measure(OURS, Path(folder, name), 1)} |")


if __name__ == "__main__":
    main()
