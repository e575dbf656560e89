"""The command that finds the individuals of a text."""

from pathlib import Path
from typing import Annotated, Any, Literal

import extensa
from extensa.cli.console import print_table, say
from extensa.cli.options import Format, Top, argument
from extensa.kg._base.errors import InputError
from extensa.kg._base.options import option
from extensa.progress import progress_bars

_NAMES, _VECTORS = "Who is who", "Vectors"


def individuals(
    texts: Annotated[
        list[Path], argument("TEXT", "English text files, plain or compressed, or folders of them.")
    ],
    kinds: str = option("man,woman,place,animal", "a,b", "Any nouns, or classes of the graph."),
    background: Path | None = option(
        None, "PATH", "Much text, or a saved space. Otherwise TEXT is its own."
    ),
    save_background: Path | None = option(None, "FILE", "Save the space, to give next time."),
    show: Literal["kinds", "forms", "contexts", "tests"] = option(
        "kinds", None, "Each name's kinds, its forms, its strongest contexts, or Herbelot's tests."
    ),
    output: Path | None = option(None, "DIR", "Write the degrees as a result to query."),
    format: Format = "table",
    encoding: str | None = option(None, "NAME", "The encoding of TEXT, if it is not UTF-8."),
    names: str | None = option(None, "A,B", "Only these. Otherwise they are found.", panel=_NAMES),
    graph: list[Path] | None = option(
        None, "FILE", "Take names from a graph's labels and aliases.", panel=_NAMES
    ),
    aliases: Path | None = option(
        None, "FILE", "Corrections, as lines of 'Name: alias, alias'.", panel=_NAMES
    ),
    min_mentions: int | None = option(None, "N", "Leave out rarer names.", panel=_NAMES, min=1),
    plot: Path | None = option(
        None, "FILE", "Plot individuals and kinds, as .svg, .png or .pdf.", panel=_VECTORS
    ),
    m: int = option(
        20, "N", "How many contexts reweight the kind.", flag="-m", panel=_VECTORS, min=1
    ),
    p: float = option(
        6, "POWER", "Higher is more distinct, and less like the kind.", flag="-p", panel=_VECTORS
    ),
    top: Top = 10,
) -> None:
    """Find the individuals that a text names, and the probability that each is of each kind."""
    from extensa.storage.destination import check_destination

    inputs = [*texts, *(graph or []), *filter(None, [background, aliases])]
    if output:
        check_destination(output, inputs)
    if save_background:
        _check_replaceable(save_background)
    asked = kinds.split(",")
    with progress_bars() as progress:
        progress("Reading", 0, 1)
        found = extensa.Individuals.from_files(
            *texts,
            background=background,
            names=None if names is None else names.split(","),
            aliases=aliases,
            graph=extensa.KnowledgeGraph.from_files(*graph) if graph else None,
            min_mentions=min_mentions,
            encoding=encoding,
        )
        progress("Reading", 1, 1)
    if save_background:
        found.background.save(save_background)
        say(f"Saved the background. Next time, give --background {save_background}")
    table = _table(found, show, asked, m=m, p=p, top=top)
    if plot:
        found.plot(asked, path=plot, m=m, p=p)
    if output:
        found.to_knowledge_base(asked).save(output)
        say(f"Wrote {output}, which `extensa query` and `extensa members` read.")
    print_table(table, format)


def _check_replaceable(path: Path) -> None:
    from extensa.embeddings.individuals.count_space import is_saved_space

    if path.exists() and not is_saved_space(path):
        raise InputError(f"{path} exists and is not a saved space. Name a new file for the space.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}. Make it, or name another.")


def _table(
    found: "extensa.Individuals", show: str, kinds: list[str], *, m: int, p: float, top: int
) -> "extensa.Table[Any]":
    if show == "kinds":
        return found.kinds(kinds)
    if show == "forms":
        return found.forms()
    from extensa.embeddings.individuals.individual_vectors import ContextRow, TestRow

    portraits, from_rows = found.portraits(kinds, m=m, p=p), extensa.Table.from_rows
    if show == "contexts":
        return from_rows(ContextRow, (row for one in portraits for row in one.contexts(top)))
    say("A contextualised vector passes these tests with any kind, so they are no evidence of one.")
    return from_rows(TestRow, (row for one in portraits for row in one.tests()))
