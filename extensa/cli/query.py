"""The command that runs SPARQL."""

from __future__ import annotations

import os
import sys
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import extensa
from extensa.cli.console import print_table, say
from extensa.cli.options import ResultFolder, argument
from extensa.kg._base.errors import InputError
from extensa.kg._base.options import option

if TYPE_CHECKING:
    from extensa.kg.sparql.engine import Results
    from extensa.sparql.session import SparqlSession

_SolutionFormat = Literal["csv", "sparql-json", "sparql-xml", "sparql-tsv"]
_GraphFormat = Literal["turtle", "ntriples", "jsonld", "rdfxml"]
QueryFormat = Literal["table", "tsv", "json", _SolutionFormat, _GraphFormat]
_FORMATS = (
    f"One of {', '.join(get_args(QueryFormat))}. Rows come as a table, and triples as Turtle."
)


def query(
    folder: ResultFolder,
    query: Annotated[
        str, argument("QUERY", "The query itself, a file that holds it, or - for standard input.")
    ],
    format: QueryFormat | None = option(None, "NAME", _FORMATS),
) -> None:
    """Run SPARQL over the source and the results. xt: and the source's prefixes are predeclared."""
    from extensa.sparql.session import SparqlSession
    from extensa.storage.layout import CACHE

    text = _read(query)
    sparql = SparqlSession(extensa.load(folder).result, cache=folder / CACHE, indexing=_announce)
    sparql.engine.run(text, partial(_print, sparql, format))


def _read(argument: str) -> str:
    from extensa.kg.sparql.validation import MAX_LENGTH

    is_file = argument.lower().endswith((".rq", ".sparql")) or os.access(argument, os.F_OK)
    if argument != "-" and ("{" in argument or not is_file):
        return argument
    source = sys.stdin.fileno() if argument == "-" else argument
    try:
        with open(source, encoding="utf-8-sig", closefd=argument != "-") as stream:
            return stream.read(MAX_LENGTH + 1)
    except UnicodeDecodeError:
        raise InputError(f"{argument} is not in UTF-8. Save the query in that encoding.") from None


def _announce() -> nullcontext[None]:
    say("Indexing for SPARQL, which later queries skip...")
    return nullcontext()


def _print(sparql: SparqlSession, format: str | None, results: Results) -> None:
    import pyoxigraph as ox

    from extensa.kg.sparql.result_formats import FORMATS
    from extensa.kg.sparql.rows import short_text_of, text_of, value_of

    format = format or ("turtle" if isinstance(results, ox.QueryTriples) else "table")
    if format in FORMATS:
        if not FORMATS[format].suits(results):
            suited = ", ".join(name for name, each in FORMATS.items() if each.suits(results))
            raise InputError(
                f"This form of query has no {format}. Choose table, tsv, json, {suited}."
            )
        FORMATS[format].write(results, sys.stdout.buffer, sparql.engine.prefixes)
        sys.stdout.buffer.flush()
    elif isinstance(results, ox.QueryBoolean):
        sys.stdout.write("true\n" if results else "false\n")
    else:
        shown = partial(short_text_of, sparql.engine.prefixes)
        cell = shown if format == "table" else text_of if format == "tsv" else value_of
        print_table(sparql.to_table(results, cell), format)
