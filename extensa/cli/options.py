"""The arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class Format(StrEnum):
    """How rows are printed."""

    TABLE = "table"
    TSV = "tsv"
    JSON = "json"


class ModelName(StrEnum):
    """The models that can learn the memberships."""

    DEFAULT = "default"
    DS = "ds"
    ONTO = "onto"
    ONTODS = "ontods"


def option(
    flag: str, metavar: str | None, help_: str, panel: str | None = None, **more: Any
) -> Any:
    """Declare an option, in a panel of the help page if one is named."""
    return Option(flag, metavar=metavar, help=help_, rich_help_panel=panel, **more)


LEARNING = "Learning"

ResultFolder = Annotated[
    Path, Argument(metavar="DIR", help="A folder that `extensa enrich` wrote.", show_default=False)
]
FormatOption = Annotated[
    Format, Option("--format", help="A table shows labels; tsv and json give full names too.")
]
Top = Annotated[int, Option("--top", metavar="K", min=1, help="How many of the best to list.")]

Seed = Annotated[
    int, option("--seed", "N", "The seed of every random draw.", LEARNING, min=0, max=2**32 - 1)
]
Model = Annotated[ModelName, option("--model", None, "Our model, or one of Cheung's.", LEARNING)]
Device = Annotated[str, option("--device", "cpu|cuda", "Where torch runs.", LEARNING)]
VectorsFile = Annotated[
    Path | None,
    option("--vectors", "FILE", "Word or entity vectors: word2vec, GloVe or fastText.", LEARNING),
]
Encoder = Annotated[
    str | None,
    option(
        "--encoder",
        "NAME",
        "A sentence-transformers model, by name or folder, to embed labels and descriptions.",
        LEARNING,
    ),
]
Corpus = Annotated[
    Path | None,
    option("--corpus", "PATH", "Text that mentions the entities: a file or a folder.", LEARNING),
]
Trials = Annotated[
    int,
    option(
        "--trials", "N", "Trials of tuning for the models ds, onto and ontods.", LEARNING, min=0
    ),
]
