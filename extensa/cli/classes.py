"""The commands about classes: their missing superclasses, and their members."""

from typing import Annotated

import extensa
from extensa.cli.console import print_table
from extensa.cli.options import NAMES, Format, ResultFolder, Top, argument
from extensa.kg._base.errors import InputError
from extensa.kg._base.options import option

_EXPRESSION = (
    "Classes by IRI, prefixed name or label, with and, or, not, brackets, and restrictions such as "
    "'RELATION some CLASS', 'RELATION only CLASS', 'RELATION min 2', 'RELATION max 1 CLASS' and "
    "'inverse RELATION value ENTITY'."
)


def parents(
    folder: ResultFolder,
    classes: Annotated[list[str] | None, argument("CLASS", NAMES)] = None,
    everything: bool = option(False, None, "Rank the parents of every class.", flag="--all"),
    top: Top = 5,
    format: Format = "table",
) -> None:
    """List the most probable superclasses that the ontology does not entail, with reasons."""
    if bool(classes) == everything:
        raise InputError("Say whose parents to list, in one way: name classes, or give --all.")
    table = extensa.load(folder).parents(None if everything else classes, top=top)
    print_table(table, format, if_empty="No further superclass was found.")


def members(
    folder: ResultFolder,
    expression: Annotated[str, argument("EXPRESSION", _EXPRESSION)],
    top: int | None = option(None, "K", "How many of the best to list, if not all.", min=1),
    logic: str = option("minimum", "NAME", "The t-norm: minimum, product or lukasiewicz."),
    format: Format = "table",
) -> None:
    """List the members of a class or a class expression, by falling degree."""
    table = extensa.load(folder).members(expression, top=top, logic=logic)
    print_table(table, format, if_empty="No entity has a degree above 0.")
