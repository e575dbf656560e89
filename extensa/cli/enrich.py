"""The commands that read a graph: to inspect it, or to enrich it."""

import shlex
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Option, echo

import extensa
from extensa.cli.checks import apply_checks, parse_checks
from extensa.cli.console import print_table, say
from extensa.cli.options import Format, Sources, Top
from extensa.kg._base.errors import InputError
from extensa.kg._base.options import option
from extensa.kg.readers.options import ReadOptions
from extensa.options import EnrichOptions
from extensa.progress import progress_bars

#: The names of the columns of each section that ``inspect`` prints.
_HEADINGS = {
    "size": ("Size", "number", "of which"),
    "text": ("Text", "number", "share"),
    "properties": ("Recognised properties", "statements", "read as"),
    "relations": ("Most used relations", "statements", ""),
    "classes": ("Largest classes", "members", "label"),
    "ignored": ("Kept, but not learned from", "statements", "why"),
}


def demo(
    output: Path = option(Path("demo"), "DIR", "The result folder."),
    freebase: bool = option(
        False, None, "Use a real sample of Freebase, which is downloaded once."
    ),
) -> None:
    """Enrich the bundled example: people, organisations and places, with planted faults."""
    if not freebase:
        say("The example is model-written, with faults planted in it for extensa to find.")
    files = extensa.datasets.freebase_files() if freebase else extensa.datasets.example_files()
    _run([str(path) for path in files], output, ReadOptions(), EnrichOptions())


def inspect(files: Sources, reading: ReadOptions, top: Top = 10, format: Format = "table") -> None:
    """Show what is understood of a graph, and what would be ignored."""
    from extensa.kg.stats import graph_statistics

    graph = extensa.KnowledgeGraph.from_files(*files, options=reading)
    observations = graph_statistics(graph, top)
    if format != "table":
        print_table(observations, format)
    else:
        for section, rows in groupby(observations, key=lambda row: row.section):
            _, *columns = zip(*rows, strict=True)
            named = zip(_HEADINGS[section], columns, strict=True)
            filled = {name: cells for name, cells in named if set(cells) != {""}}
            print_table(extensa.Table.from_columns(filled))
            echo()
    try:
        graph.require_memberships()
    except InputError as error:
        say(f"Warning: {error}")


def enrich(
    files: Sources,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The result folder.")],
    *,
    fail_on: str = option(
        "",
        "VERDICTS",
        "End with status 1 if any axiom gets one of these, such as unsupported,reversed. "
        "With violations, also if a triple breaks an axiom.",
    ),
    completeness: list[str] | None = option(
        None,
        "[CLASS=]SHARE",
        "The share of true memberships that the graph asserts, overall or for one class. "
        "It is estimated unless given. May be repeated.",
        panel="Learning",
    ),
    learning: EnrichOptions,
    reading: ReadOptions,
) -> None:
    """Find missing and wrong types, induce the hierarchy, and judge the declared axioms."""
    failing = parse_checks(fail_on)
    shares = dict(map(_share, completeness or []))
    learning = replace(learning, completeness=shares.pop("", None), class_completeness=shares)
    apply_checks(_run(files, output, reading, learning), failing, output)


def _run(
    files: list[str], output: Path, reading: ReadOptions, learning: EnrichOptions
) -> "extensa.KnowledgeBase":
    """Read, enrich and save, then print the summary and what to run next."""
    from extensa.report.summary import next_steps
    from extensa.storage.destination import check_destination

    check_destination(output, map(Path, files))
    with progress_bars() as progress:
        progress("Reading", 0, 1)
        graph = extensa.KnowledgeGraph.from_files(*files, options=reading)
        progress("Reading", 1, 1)
        kb = extensa.enrich(graph, **vars(replace(learning, progress=progress)))
        progress("Writing", 0, 1)
        kb.save(output)
    echo(f"{kb.summary()}\n\nNext\n  open {output / 'report.html'} to review the findings")
    for command, *arguments in next_steps(kb.result):
        echo(f"  {shlex.join(['extensa', command, str(output), *arguments])}")
    return kb


def _share(text: str) -> tuple[str, float]:
    name, _, share = text.rpartition("=")
    try:
        return name, float(share)
    except ValueError:
        raise InputError(
            f"--completeness {text}: give a share such as 0.8, or CLASS=0.8 for one class."
        ) from None
