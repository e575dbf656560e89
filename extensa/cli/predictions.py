"""The commands about missing and wrong types and links."""

from typing import Annotated, Any

from typer import Option, echo

import extensa
from extensa.cli.console import print_table, say
from extensa.cli.options import NAMES, Format, ResultFolder, Top, argument
from extensa.kg._base.errors import InputError
from extensa.kg._base.escaping import terminal_cell
from extensa.kg._base.options import option

Links = Annotated[bool, Option("--links", help="Links instead of types. It needs enrich --links.")]
_NEW = "An entity that is not in the graph"


def complete(
    folder: ResultFolder,
    entities: Annotated[list[str] | None, argument("ENTITY", NAMES)] = None,
    everything: bool = option(False, None, "Complete every entity.", flag="--all"),
    text: str | None = option(None, "TEXT", "Its name or description.", panel=_NEW),
    type: list[str] | None = option(None, "CLASS", "A class that it has.", panel=_NEW),
    relation: list[str] | None = option(
        None,
        "RELATION=ENTITY",
        "A link that it has. ^RELATION leads from that entity to it.",
        panel=_NEW,
    ),
    top: Top = 10,
    format: Format = "table",
) -> None:
    """List the most likely classes that the graph does not assert, best first."""
    new = bool(text is not None or type or relation)
    if bool(entities) + everything + new != 1:
        raise InputError(
            "Say what to complete, in one way: name entities, or give --all or --text."
        )
    relations, kb = list(map(_link, relation or [])), extensa.load(folder)
    table: extensa.Table[Any]
    if new:
        table = kb.complete_new(types=type or (), relations=relations, text=text or "", top=top)
    else:
        table = kb.complete(None if everything else entities, top=top)
    print_table(table, format)
    if not table:
        say(" ".join(["There is nothing to add.", *kb.learning.notes]))


def links(
    folder: ResultFolder,
    entities: Annotated[list[str], argument("ENTITY", NAMES)],
    relation: str | None = option(
        None, "R", "List only objects of this relation, or with ^R its subjects."
    ),
    top: Top = 10,
    format: Format = "table",
) -> None:
    """List the most likely links that the graph does not assert. It needs enrich --links."""
    none = "There is nothing to add: no absent link has any evidence, or the schema allows none."
    table = extensa.load(folder).complete_links(entities, relation, top=top)
    print_table(table, format, if_empty=none)


def explain(
    folder: ResultFolder,
    entity: Annotated[str, argument("ENTITY", "An IRI, a prefixed name or a label.")],
    class_: Annotated[str, argument("CLASS", "Or the relation of a link.")],
    object_: Annotated[str | None, argument("[OBJECT]", "That link's object.")] = None,
    top: Top = 5,
    sparql: bool = option(
        False, None, "Also show the query behind each count, as tsv and json do."
    ),
    format: Format = "table",
) -> None:
    """Show the evidence that moved a degree most, with counts that you can check."""
    kb = extensa.load(folder)
    if object_ is None:
        reasons = kb.explain(entity, class_, top=top)
    else:
        reasons = kb.explain_link(entity, class_, object_, top=top)
    if format != "table":
        print_table(reasons, format)
        return
    row: Any
    if object_ is None:
        row = kb.membership(entity, class_)
        about = f"{row.entity_label} in {row.class_label}"
    else:
        row = kb.link_degrees([(entity, class_, object_)])[0]
        about = f"{row.subject_label} “{row.relation_label}” {row.object_label}"
    numbers = f"degree {row.degree:.4f}, support {row.support:.4f}"
    echo(f"{terminal_cell(about)}: {row.status}, {numbers}\n")
    print_table(reasons.select("weight", "reason"))
    for reason in reasons:
        if sparql and reason.sparql:
            lines = ["", f"# {reason.reason}", *reason.sparql.split("\n")]
            echo("\n".join(map(terminal_cell, lines)))


def audit(
    folder: ResultFolder, top: Top = 20, links: Links = False, format: Format = "table"
) -> None:
    """List asserted types or links, those most likely wrong first, with reasons."""
    from extensa.completion.suspects import likely_wrong

    kb = extensa.load(folder)
    rows = kb.audit_links(top=top) if links else kb.audit(top=top)
    print_table(rows, format)
    if format == "table" and not links and (count := len(likely_wrong(kb.result))) < len(rows):
        first = f"Only the first {count}" if count else "None"
        say(f"{first} of these would count as suspect. Below that, a type is merely unusual.")


def sample(
    folder: ResultFolder,
    size: int = option(50, "N", "How many pairs to list."),
    links: Links = False,
    format: Format = "table",
) -> None:
    """List a random sample of the predictions, whose answers calibrate all the others."""
    kb = extensa.load(folder)
    pairs = kb.sample_links(size) if links else kb.sample(size)
    none = f"No absent {'link' if links else 'type'} has enough support to be worth judging."
    print_table(pairs.hiding("decision"), format, if_empty=none)
    if pairs and format == "table":
        say(
            "Judge every pair in the report, or save them with --format tsv and write yes or no "
            "under decision. Then run enrich with --decisions FILE and --reuse."
        )


def _link(text: str) -> tuple[str, str]:
    relation, equals, entity = text.partition("=")
    if not equals:
        raise InputError(f"--relation {text}: write RELATION=ENTITY.")
    return relation, entity
