"""``extensa evaluate --protocol paper``: the experiment of ontological distributional semantics."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from extensa.cli.console import print_table, progress_bars, say

if TYPE_CHECKING:
    from extensa.embeddings.model import Settings
    from extensa.embeddings.vectors.sources import Sources
    from extensa.kg.graph import KnowledgeGraph
    from extensa.kg.table import Table


class Show(StrEnum):
    """Which of the experiment's tables is printed."""

    SCORES = "scores"
    ENTITIES = "entities"
    INCLUSIONS = "inclusions"


_PANEL = "The paper's protocol"

Root = Annotated[
    str | None,
    Option(
        "--root", metavar="CLASS", help="The class whose members are used.", rich_help_panel=_PANEL
    ),
]
ShowOption = Annotated[
    Show,
    Option(
        "--show",
        help="MAP by model, each concept's top entities, or the strongest inclusions.",
        rich_help_panel=_PANEL,
    ),
]
MinConcepts = Annotated[
    int,
    Option(
        "--min-concepts",
        metavar="N",
        min=1,
        help="How many classes an entity needs.",
        rich_help_panel=_PANEL,
    ),
]
MinFrequency = Annotated[
    int,
    Option(
        "--min-frequency",
        metavar="N",
        min=0,
        help="How often an entity's name must occur in --corpus.",
        rich_help_panel=_PANEL,
    ),
]


def run_paper_protocol(
    graph: KnowledgeGraph,
    *,
    root: str,
    sources: Sources,
    settings: Settings,
    show: Show,
    top: int,
    min_concepts: int,
    min_frequency: int,
    output_format: str,
) -> None:
    """Run the experiment on the members of a class, and print one of its tables."""
    from extensa.embeddings.paper.dataset import Filters
    from extensa.embeddings.paper.experiment import Experiment
    from extensa.kg.shards import Runner

    filters = Filters(min_concepts=min_concepts, min_frequency=min_frequency)
    table: Table[Any]
    with progress_bars() as progress:
        experiment = Experiment.from_graph(
            graph,
            root,
            sources=sources,
            settings=settings,
            filters=filters,
            runner=Runner(progress),
        )
        if show is Show.ENTITIES:
            table = experiment.top_entities(top)
        elif show is Show.INCLUSIONS:
            table = experiment.inclusions(top)
        else:
            table = experiment.scores()
    say(f"{experiment.embedding.coverage}.\n{experiment.dataset}.")
    print_table(table, output_format)
