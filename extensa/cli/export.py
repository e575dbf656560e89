"""The commands that hand results to other tools: as files, or to a triple store."""

from pathlib import Path
from typing import Annotated

import extensa
from extensa.cli.checks import check_satisfiability
from extensa.cli.console import say
from extensa.cli.options import ResultFolder, argument
from extensa.kg._base.options import option
from extensa.kg.namespaces import RESULTS_GRAPH

_EXPORTS = (
    "hierarchy (the default), new-axioms, schema, shapes, violations, types, links, graph or "
    "fuzzy-owl."
)
_FORMATS = "rdfxml, turtle, ntriples, nquads, trig, jsonld, graphml, dot, tsv or sparql"


def export(
    folder: ResultFolder,
    what: Annotated[str | None, argument("WHAT", _EXPORTS)] = None,
    output: Path | None = option(None, "FILE", "Where to write, if not stdout."),
    format: str | None = option(None, "FORMAT", f"{_FORMATS}, if the file's name doesn't tell."),
    threshold: float | None = option(
        None, "DEGREE", "The least degree: 0.9 for types and links, 0.05 for fuzzy-owl."
    ),
    imports: list[str] | None = option(
        None, "IRI", "What the new axioms import, if not the source."
    ),
    decisions: Path | None = option(None, "FILE", "Turn the report's decisions into a patch."),
    check: bool = option(
        False, None, "Run HermiT on the declared and new axioms. Fails on a conflict."
    ),
) -> None:
    """Write the hierarchy, new axioms, SHACL shapes, plain types, the graph or Fuzzy OWL 2."""
    kb = extensa.load(folder)
    if not check or what or output or format or imports or decisions or threshold is not None:
        what = what or ("decisions" if decisions else "hierarchy")
        kb.export(
            what, output, format=format, threshold=threshold, imports=imports, decisions=decisions
        )
    if check:
        check_satisfiability(kb, of_schema=what == "schema")


def publish(
    folder: ResultFolder,
    url: Annotated[str, argument("URL", "The store's Graph Store Protocol address.")],
    graph: str = option(RESULTS_GRAPH, "IRI", "The named graph to replace."),
    replace: bool = option(False, None, "Go ahead even if the graph holds other statements."),
) -> None:
    """Replace one named graph of a triple store with the results.

    Credentials come from EXTENSA_SPARQL_USER and EXTENSA_SPARQL_PASSWORD, or EXTENSA_SPARQL_TOKEN.
    """
    extensa.load(folder).publish(url, graph=graph, replace=replace)
    say(f"Published the results as <{graph}>.")
