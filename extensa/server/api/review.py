"""The routes behind the served page: its lists, a part at a time, and its decisions."""

from functools import cache, cached_property
from pathlib import Path

import numpy as np

from extensa.curation.decisions import Decisions
from extensa.curation.patch import write_patch
from extensa.curation.working_file import WorkingFile
from extensa.kg._base.arrays import Bools, Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.pairs import pack
from extensa.report.columns import clip
from extensa.report.edges import SIDES, members_of
from extensa.report.findings import described, result_id
from extensa.report.listings import listings_of
from extensa.report.types import ORIGINS, TypeList, reason_texts
from extensa.result import Result
from extensa.server.api.parameters import Data, Parameters, collecting_warnings
from extensa.server.api.search import ListingIndex, SearchIndex, words_of

#: The most pairs whose reasons one request may ask for.
MAX_REASONS = 2000
_SORT_KEYS = ("entity", "class", "degree", "support")


class ReviewRoutes:
    """Gives the lists of one result, and keeps the decisions on it in a file."""

    def __init__(self, result: Result, entities: SearchIndex, decisions: Path) -> None:
        self._result, self._graph, self._entities = result, result.graph, entities
        self._classes = SearchIndex(self._graph, self._graph.classes, self._graph.class_labels)
        self._file = WorkingFile(decisions, result_id(result), result.decisions)
        self._listing = cache(
            lambda name: ListingIndex(listings_of(result)[name](result), self._graph)
        )

    def types(self, parameters: Parameters) -> Data:
        """Give the ``top`` rows of a ``list`` that pass the page's filters, in its order."""
        rows = self._lists[parameters.choice("list", self._lists)]
        states = self._decision_states(rows)
        passing = self._passing(rows, parameters)
        if decided := parameters.choice("decided", ["", *states]):
            passing &= states[decided]
        positions = np.flatnonzero(passing)
        orders = ["", *_SORT_KEYS, *(f"-{key}" for key in _SORT_KEYS)]
        if order := parameters.choice("sort", orders):
            keys = self._sort_keys(rows, order.removeprefix("-"))[positions]
            positions = positions[np.argsort(-keys if order[0] == "-" else keys, kind="stable")]
        return {
            "rows": rows.columns(self._graph, positions[: parameters.top(least=0)]),
            "total": len(positions),
            "undecided": int(states["open"][positions].sum()),
        }

    def reasons(self, parameters: Parameters) -> Data:
        """Give the reasons for each pair of ``entities`` and ``classes``."""
        entities, classes = parameters.texts("entities"), parameters.texts("classes")
        if not 0 < len(entities) == len(classes) <= MAX_REASONS:
            raise InputError(f"Give as many 'entities' as 'classes', from 1 to {MAX_REASONS:,}.")
        rows = np.array([self._graph.find_entity(name) for name in entities])
        columns = np.array([self._graph.find_class(name) for name in classes])
        return {"rows": reason_texts(self._result, rows, columns)}

    def members(self, parameters: Parameters) -> Data:
        """Give the ``top`` members on one ``side`` of a ``subclass`` under a ``superclass``."""
        graph, side = self._graph, SIDES.index(parameters.choice("side", SIDES))
        lower, upper = (
            graph.find_class(parameters.text(key)) for key in ("subclass", "superclass")
        )
        (sides,) = members_of(self._result, np.array([lower]), np.array([upper]))
        rows = [
            {"entity": graph.entities[index], "label": clip(graph.entity_labels[index])}
            for index in sides[side][: parameters.top()]
        ]
        return {"rows": rows}

    def listing(self, parameters: Parameters) -> Data:
        """Give the ``top`` rows of another ``list`` that pass the page's filters."""
        listed = self._listing(parameters.choice("list", listings_of(self._result)))
        positions = listed.search(parameters.text("q", ""), parameters.text("group", ""))
        if decided := parameters.choice("decided", ["", "open", "accept", "reject"]):
            accepts = self._readable_decisions().accepts
            wanted = {"open": None, "accept": True, "reject": False}[decided]
            positions = [at for at in positions if accepts.get(listed.statements[at]) is wanted]
        rows = [listed.rows[at] for at in positions[: parameters.top(least=0)]]
        return {"rows": rows, "total": len(positions)}

    def decisions(self, parameters: Parameters) -> Data:
        """Write some ``changes`` into the decisions file or, given none, list its decisions."""
        path = self._file.path
        if "changes" in parameters:
            self._file.change(parameters.items("changes"))
            return {"file": str(path)}
        return {
            "file": str(path),
            "exists": path.exists(),
            "result": result_id(self._result),
            "decisions": described(self._file.entries(), self._graph),
        }

    def patch(self, parameters: Parameters) -> Data:
        """Give the SPARQL Update that carries out the decisions, and any warnings about it."""
        with collecting_warnings() as messages:
            patch = write_patch(self._decisions(), self._graph, syntax="sparql")
        return {"patch": patch, "warnings": messages}

    @cached_property
    def _lists(self) -> dict[str, TypeList]:
        result = self._result
        return {"missing": TypeList.of_missing(result), "suspect": TypeList.of_suspect(result)}

    def _decisions(self) -> Decisions:
        return Decisions.from_entries(self._file.entries())

    def _readable_decisions(self) -> Decisions:
        try:
            return self._decisions()
        except InputError:  # The page is told so by the route for decisions, and can still browse.
            return Decisions()

    def _decision_states(self, rows: TypeList) -> dict[str, Bools]:
        decided = self._readable_decisions().resolve(self._graph)
        keys = pack(rows.entities, rows.classes)
        accepted = np.isin(keys, pack(*decided.accepted_types.T))
        rejected = np.isin(keys, pack(*decided.rejected_types.T))
        return {"open": ~(accepted | rejected), "accept": accepted, "reject": rejected}

    def _passing(self, rows: TypeList, parameters: Parameters) -> Bools:
        passing = np.ones(len(rows), bool)
        if query := parameters.text("q", "").strip():
            for word in words_of(query):
                in_entity = self._entities.holding(word)[rows.entities]
                passing &= in_entity | self._classes.holding(word)[rows.classes]
            passing |= self._entities.named(query)[rows.entities]
            passing |= self._classes.named(query)[rows.classes]
        if class_ := parameters.text("class", ""):
            passing &= rows.classes == self._graph.find_class(class_)
        if origin := parameters.choice("origin", ["", *ORIGINS]):
            passing &= rows.origins == ORIGINS.index(origin)
        bounds = ["", *map(str, rows.bounds)]
        return passing & (rows.bands >= bounds.index(parameters.choice("bound", bounds)))

    def _sort_keys(self, rows: TypeList, key: str) -> Ints | Floats:
        if key == "entity":
            return self._entities.ranks[rows.entities]
        if key == "class":
            return self._classes.ranks[rows.classes]
        return rows.degree if key == "degree" else rows.support
