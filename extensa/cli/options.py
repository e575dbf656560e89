"""The arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    """How rows are printed."""

    TABLE = "table"
    TSV = "tsv"
    JSON = "json"


LEARNING = "Learning"

ResultFolder = Annotated[
    Path, Argument(metavar="DIR", help="A folder that `extensa enrich` wrote.", show_default=False)
]
FormatOption = Annotated[
    Format, Option("--format", help="A table shows labels; tsv and json give full names too.")
]
Top = Annotated[int, Option("--top", metavar="K", min=1, help="How many of the best to list.")]

Seed = Annotated[
    int,
    Option(
        "--seed",
        metavar="N",
        min=0,
        max=2**32 - 1,
        help="The seed of every random draw.",
        rich_help_panel=LEARNING,
    ),
]
Device = Annotated[
    str,
    Option("--device", metavar="cpu|cuda", help="Where torch runs.", rich_help_panel=LEARNING),
]
VectorsFile = Annotated[
    Path | None,
    Option(
        "--vectors",
        metavar="FILE",
        help="Word or entity vectors: word2vec, GloVe or fastText.",
        rich_help_panel=LEARNING,
    ),
]
Encoder = Annotated[
    str | None,
    Option(
        "--encoder",
        metavar="NAME",
        help="A sentence-transformers model, by name or folder, to embed labels and descriptions.",
        rich_help_panel=LEARNING,
    ),
]
Corpus = Annotated[
    Path | None,
    Option(
        "--corpus",
        metavar="PATH",
        help="A text file, or a folder of them, that mentions the entities.",
        rich_help_panel=LEARNING,
    ),
]
Trials = Annotated[
    int,
    Option(
        "--trials",
        metavar="N",
        min=0,
        help="Trials of Bayesian tuning for the models ds, onto and ontods.",
        rich_help_panel=LEARNING,
    ),
]
