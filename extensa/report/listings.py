"""The page's lists of statements other than types and edges, each a table of the result.

A row names its statement by the keys of a decisions file, and labels each name. To add a list, give
it a function here, and its columns in ``static/views/listings.js``.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from extensa.completion.sample import sample
from extensa.kg._base.table import Table
from extensa.kg.memberships import Status
from extensa.links.explain import suspect_links
from extensa.links.predictor import link_fit
from extensa.links.rows import link_table, written_links
from extensa.links.sample import sample_links
from extensa.reasoning.schema.results import TYPE
from extensa.reasoning.validation.comparison import Verdict
from extensa.report.columns import REASON_LENGTH, clip
from extensa.report.scope import Scope
from extensa.result import Result

Row: TypeAlias = dict[str, Any]

#: A page on disk holds this many rows of each list, and a served one a few as examples.
MAX_ROWS, MAX_SERVED = 1000, 20
#: About five minutes' work, and what ``extensa sample`` lists.
SAMPLE_SIZE = 50
#: A link is listed as suspect from a likelihood ratio of 20, which counts as strong evidence.
MIN_LINK_SUSPICION = np.log(20)
#: The columns, besides labels, that are cut if they are long.
_TEXTS = ("description", "reason", "supporting", "opposing")


@dataclass(frozen=True, eq=False)
class Listing:
    """A list of statements.

    :param source: the file or the call that gives the whole table.
    :param details: gives further keys for a row and its position. ``stated`` says whether the graph
        makes the statement, and ``fixed`` that it can't be decided on.
    :param group: the column by which the list can be filtered.
    """

    table: Table[Any]
    source: str
    details: Callable[[Row, int], Row] = lambda row, position: {}
    group: str | None = None

    def rows(self, top: int | None = None) -> list[Row]:
        """Give the first rows, ready to show."""
        rows = self.table[:top].to_dicts()
        for position, row in enumerate(rows):
            row |= {"id": position, "group": row.get(self.group or ""), "stated": False}
            row |= self.details(row, position)
            texts = [key for key in row if key.endswith("_label") or key in _TEXTS]
            row |= {key: clip(row[key], REASON_LENGTH) for key in texts}
        return rows


def _sample(result: Result) -> Listing:
    graph = result.graph
    return Listing(
        sample(result, SAMPLE_SIZE),
        "extensa sample DIR",
        lambda row, _: {"description": graph.facts.descriptions[graph.find_entity(row["entity"])]},
    )


def _parents(result: Result) -> Listing:
    return Listing(result.comparison.suggested_parents, "extensa parents DIR --all")


def _axioms(result: Result) -> Listing:
    return Listing(
        result.schema.to_table(),
        "schema.tsv",
        lambda row, _: {"stated": row["verdict"] != str(Verdict.NEW)},
        group="verdict",
    )


def _violations(result: Result) -> Listing:
    found, axioms = result.schema.broken_by, result.schema.to_table()
    axiom_at = cache(lambda row: axioms[row])

    def details(row: Row, position: int) -> Row:
        _, relation, object_ = found.triples[position].tolist()
        axiom = axiom_at(int(found.axioms[position]))
        common = {"stated": True, "breaks": [axiom.kind, axiom.subject_label, axiom.object_label]}
        if relation != TYPE:
            return common | {"fixed": object_ >= len(result.graph.entities)}  # A literal.
        keys = {"entity": "subject", "class": "object"}
        return common | {
            new + end: row[old + end] for new, old in keys.items() for end in ("", "_label")
        }

    return Listing(result.schema.violations, "violations.tsv", details, group="verdict")


def _clashes(result: Result) -> Listing:
    return Listing(
        result.completed.clashes(),
        "kb.completed.clashes()",
        lambda row, _: {"stated": row["status"] == "asserted"},
        group="status",
    )


def _link_sample(result: Result) -> Listing:
    return Listing(sample_links(result, SAMPLE_SIZE), "extensa sample DIR --links")


def _missing_links(result: Result) -> Listing:
    rows = written_links(link_fit(result).rows)
    rows = rows[rows.status != Status.ASSERTED]
    rows = rows[np.lexsort((-rows.degree, rows.status))]
    return Listing(link_table(result.graph, rows), "links.tsv", group="status")


def _suspect_links(result: Result) -> Listing:
    rows, suspicion = suspect_links(result)
    table = link_table(result.graph, rows[suspicion >= MIN_LINK_SUSPICION])
    return Listing(table, "extensa audit DIR --links", lambda row, _: {"stated": True})


def listings_of(result: Result) -> dict[str, Callable[[Result], Listing]]:
    """Give the function for each list that a result has, by the name that the page knows it by."""
    functions = [_sample, _parents, _axioms, _violations, _clashes]
    if result.links and len(result.links.rows):
        functions += [_link_sample, _missing_links, _suspect_links]
    return {function.__name__.removeprefix("_"): function for function in functions}


def held_listings(result: Result, scope: Scope) -> dict[str, Any]:
    """Give the page's part of each list, with the size of each of its groups."""
    held = {}
    for name, make in listings_of(result).items():
        listing = make(result)
        # A sample is whole in any page, which counts the answers.
        top = MAX_SERVED if scope.served and not name.endswith("sample") else MAX_ROWS
        held[name] = {
            "rows": listing.rows(top),
            "total": len(listing.table),
            "groups": list(Counter(listing.table[listing.group] if listing.group else ()).items()),
            "source": listing.source,
        }
    return held
