"""SPARQL on a result of the Freebase sample, against rdflib in the same run.

    python benchmarks/queries.py RESULT_FOLDER [--later]

It times first queries, each in a new process with no index, against R: rdflib's time to parse the
Freebase file. With --later it times queries on a loaded store against rdflib's, which is slow.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rdflib
from loading import rdflib_seconds

import extensa
from extensa.export.write_back import result_turtle
from extensa.sparql.session import SparqlSession

QUERIES = {
    "Threshold": """
        SELECT ?e ?c ?d { ?m xt:status xt:Predicted ; xt:degree ?d ; xt:entity ?e ; xt:class ?c
                          FILTER (?d >= 0.5) }""",
    "Join": """
        SELECT ?e ?c ?d {
          ?e fb:people.person.nationality fb:m.0chghy .
          ?m xt:entity ?e ; xt:status xt:Predicted ; xt:class ?c ; xt:degree ?d }""",
    "Top-k": """
        SELECT ?e ?d { ?m xt:class fb:film.actor ; xt:entity ?e ; xt:degree ?d }
        ORDER BY DESC(?d) ?e LIMIT 10""",
    "Fuzzy AND": """
        SELECT ?e (IF(?a < ?b, ?a, ?b) AS ?d) {
          { SELECT ?e ?a { ?m xt:class fb:film.director ; xt:entity ?e ; xt:degree ?a } }
          { SELECT ?e ?b { ?m xt:class fb:film.writer ; xt:entity ?e ; xt:degree ?b } } }""",
}
#: The last two share the index, which the first of them builds.
FURTHER_FIRST_QUERIES = {
    "One entity": "SELECT ?c ?d { ?m xt:entity fb:m.0100mt ; xt:class ?c ; xt:degree ?d }",
    "Any ten triples": "SELECT * { ?s ?p ?o } LIMIT 10",
    "Description": "DESCRIBE fb:m.0100mt",
    "Source only": "SELECT ?e ?name { ?e a fb:film.actor ; rdfs:label ?name }",
    "All asserted types": """
        SELECT ?e ?c ?s { ?m xt:status xt:Asserted ; xt:support ?s ; xt:entity ?e ; xt:class ?c }
        ORDER BY ?s LIMIT 10""",
    "All memberships": """
        SELECT ?e ?c ?d { ?m xt:entity ?e ; xt:class ?c ; xt:degree ?d
                          FILTER (?d > 0.9 && ?d < 1) }""",
    "Every triple, building the index": "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }",
    "Any small query after that": "SELECT ?c { ?m xt:entity fb:m.0100mt ; xt:class ?c }",
}


def timed(work: Callable[[], Any], runs: int = 1) -> tuple[float, Any]:
    """Give the least CPU time of some runs, and what the last one returned."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def rows(engine: Any, query: str) -> list[Any]:
    """Run a query to its end."""
    return list(engine.query(query))


def comparable(found: list[Any]) -> list[tuple[Any, ...]]:
    """Put rows of names that end in a degree into one form and order."""
    return sorted((*map(str, row[:-1]), float(row[-1])) for row in found)


def copy_to_rdflib(kb: extensa.KnowledgeBase) -> rdflib.Graph:
    """Load the same triples into one plain graph, which rdflib queries faster than a dataset."""
    peer = rdflib.Graph()
    for chunk in kb.graph.statements.nquads():
        peer.parse(data=chunk, format="nt")
    return peer.parse(data="".join(result_turtle(kb.result)), format="turtle")


def first_queries(folder: Path) -> None:
    """Print the wall time and the CPU time of `extensa query` on a result without its cache."""
    unit = rdflib_seconds()
    print("| First query | Time | Of R | CPU time |\n|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "out"), ignore=shutil.ignore_patterns("cache"))
        for name, query in (QUERIES | FURTHER_FIRST_QUERIES).items():
            command = [sys.executable, "-m", "extensa", "query", copy, query, "--format", "tsv"]
            start, cpu_before = time.perf_counter(), sum(os.times()[2:4])
            subprocess.run(command, capture_output=True, check=True)
            wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu_before
            print(f"| {name} | {wall:.1f} s | {wall / unit:.2f} | {cpu:.1f} s |", flush=True)


def later_queries(kb: extensa.KnowledgeBase) -> None:
    """Print the least CPU time of a few runs of each query. The rows must agree with rdflib's."""
    with TemporaryDirectory() as cache:
        engines = [kb, SparqlSession(kb.result, cache=Path(cache))]
        loads = [timed(partial(rows, engine, "DESCRIBE xt:results"))[0] for engine in engines]
        measured = {
            name: [timed(partial(rows, engine, query), runs=5) for engine in engines]
            for name, query in QUERIES.items()
        }
    peer_load, peer = timed(partial(copy_to_rdflib, kb))
    print("| Work | Rows | rdflib | `kb.query` | Faster | Cached on disk | Faster |")
    print("|---|---|---|---|---|---|---|")
    report("Loading", len(peer), peer_load, loads)
    for name, query in QUERIES.items():
        peer_time, expected = timed(partial(rows, peer, query))
        if peer_time < 2:
            peer_time = min(peer_time, timed(partial(rows, peer, query), runs=2)[0])
        if any(comparable(found) != comparable(expected) for _, found in measured[name]):
            raise SystemExit(f"{name}: the rows differ from rdflib's.")
        report(name, len(expected), peer_time, [seconds for seconds, _ in measured[name]])


def report(name: str, count: int, peer: float, ours: list[float]) -> None:
    """Print one row."""
    cells = "".join(f" {seconds * 1000:,.0f} ms | {peer / seconds:.0f}× |" for seconds in ours)
    print(f"| {name} | {count:,} | {peer * 1000:,.0f} ms |{cells}", flush=True)


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--later", action="store_true")
    options = parser.parse_args()
    if options.later:
        later_queries(extensa.load(options.folder))
    else:
        first_queries(options.folder)


if __name__ == "__main__":
    main()
