"""The command that measures how well hidden types or links are found in a given graph."""

from dataclasses import replace
from typing import Any, Literal

import extensa
from extensa.cli.console import print_table, say
from extensa.cli.options import Format, Sources, Top
from extensa.embeddings.paper.dataset import Filters
from extensa.kg._base.errors import InputError
from extensa.kg._base.options import option
from extensa.kg._base.parallel import Executor
from extensa.kg.readers.options import ReadOptions
from extensa.options import LearningOptions
from extensa.progress import progress_bars

Show = Literal["scores", "thresholds", "calibration", "precision", "entities", "inclusions"]
#: The tables that each protocol has.
_TABLES = {
    "holdout": ("scores", "thresholds", "calibration", "precision"),
    "paper": ("scores", "entities", "inclusions"),
}


def evaluate(
    files: Sources,
    *,
    protocol: Literal["holdout", "paper"] = option(
        "holdout", None, "Hide a fifth of the types, or run Cheung's experiment."
    ),
    show: Show = option(
        "scores",
        None,
        "The table to print. holdout has scores, thresholds, calibration and precision; "
        "paper has scores, each concept's top entities, and the strongest inclusions.",
    ),
    links: bool = option(False, None, "Hide a tenth of the links instead."),
    format: Format = "table",
    root: str | None = option(None, "CLASS", "The class whose members are used.", panel="Paper"),
    top: Top = 10,
    paper: Filters,
    learning: LearningOptions,
    reading: ReadOptions,
) -> None:
    """Measure how well hidden types are found again, beside baselines or the paper's models.

    The paper's protocol measures every model, whatever --model says.
    """
    if show not in _TABLES[protocol]:
        raise InputError(
            f"--protocol {protocol} has no {show}. Show {', '.join(_TABLES[protocol])}."
        )
    if (protocol == "paper") != (root is not None):
        raise InputError("--protocol paper and --root CLASS go together. Give both or neither.")
    if links and root is not None:
        raise InputError("The paper's protocol measures types. Leave out --links.")
    graph = extensa.KnowledgeGraph.from_files(*files, options=reading)
    if root is None:
        print_table(_holdout(graph, learning, show, links=links), format)
    else:
        print_table(_paper(graph, learning, show, root, paper, top), format)


def _holdout(
    graph: "extensa.KnowledgeGraph", learning: LearningOptions, show: str, *, links: bool
) -> Any:
    from extensa.embeddings.evaluation.results import Precision
    from extensa.report.trust import precision_sentences

    measure = extensa.evaluate_links if links else extensa.evaluate
    result = measure(graph, **vars(replace(learning, progress=True)))
    say(f"Measured on {result.held_out:,} hidden {'links' if links else 'types'}.")
    if links:
        say("Only a hidden link counts as right, so these are lower bounds.")
    elif show == "scores":
        by_kind = [Precision(**row) for row in result.precision.to_dicts()]
        say("\n".join(precision_sentences([row for row in by_kind if row.cases])))
        say(
            "Those count only a hidden type as right. The table, at degree ≥ 0.9, also allows for "
            "a gap that the graph's classes share, so its precision is an estimate between low "
            "and high. All of it shows how well random gaps are filled. The graph's own gaps may "
            "differ, and extensa sample measures those."
        )
    return getattr(result, show)


def _paper(
    graph: "extensa.KnowledgeGraph",
    learning: LearningOptions,
    show: str,
    root: str,
    filters: Filters,
    top: int,
) -> Any:
    from extensa.embeddings.paper.experiment import Experiment

    with progress_bars() as progress:
        experiment = Experiment.from_graph(
            graph,
            root,
            sources=learning.sources,
            settings=learning.settings,
            filters=filters,
            executor=Executor(progress),
        )
        listing = experiment.top_entities if show == "entities" else experiment.inclusions
        table = experiment.scores() if show == "scores" else listing(top)
    say(f"{experiment.embedding.coverage}.\n{experiment.dataset}.")
    return table
