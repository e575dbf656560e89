"""The routes about one entity, in the graph or new."""

import numpy as np

from extensa.completion.predictor import tabulate
from extensa.kg._base.errors import InputError
from extensa.kg.lookup import nearest
from extensa.kg.memberships import Status
from extensa.knowledge_base import KnowledgeBase
from extensa.server.api.parameters import Data, Parameters, collecting_warnings
from extensa.server.api.search import SearchIndex


class EntityRoutes:
    """Finds entities, and gives their types and the reasons for them."""

    def __init__(self, kb: KnowledgeBase, entities: SearchIndex) -> None:
        self._kb, self._graph, self._entities = kb, kb.graph, entities

    def search(self, parameters: Parameters) -> Data:
        """Find the entities that have all the words of ``q``, or that IRI, or else the nearest."""
        query, top = parameters.text("q"), parameters.top()
        found = self._entities.search(query).tolist()
        found = found or nearest(query, self._graph.entity_labels, top)
        return {"rows": [self._describe(index) for index in found[:top]], "total": len(found)}

    def entity(self, parameters: Parameters) -> Data:
        """Describe an ``entity``, with the types that the graph asserts."""
        index, rows = self._graph.find_entity(parameters.text("entity")), self._kb.memberships
        asserted = np.flatnonzero((rows.entities == index) & (rows.status == Status.ASSERTED))
        types = tabulate(self._kb.completed, asserted).select("class", "support")
        return self._describe(index) | {"types": types.to_dicts()}

    def complete(self, parameters: Parameters) -> Data:
        """List the ``top`` further classes of an ``entity``, or of a new ``text`` and ``types``."""
        top = parameters.top()
        if "text" not in parameters and "types" not in parameters:
            return {"rows": self._kb.complete(parameters.text("entity"), top=top).to_dicts()}
        if "entity" in parameters:
            raise InputError("Give either 'entity', or the 'text' and 'types' of a new one.")
        with collecting_warnings() as messages:
            types, text = parameters.texts("types"), parameters.text("text", "")
            table = self._kb.complete_new(types=types, text=text, top=top)
        return {"rows": table.to_dicts(), "warnings": messages}

    def explain(self, parameters: Parameters) -> Data:
        """List the reasons for an ``entity``'s ``class``, or its ``relation`` to an ``object``."""
        if "relation" in parameters:
            names = map(parameters.text, ("entity", "relation", "object"))
            return {"rows": self._kb.explain_link(*names).to_dicts()}
        table = self._kb.explain(parameters.text("entity"), parameters.text("class"))
        return {"rows": table.to_dicts()}

    def _describe(self, index: int) -> Data:
        return {
            "entity": self._graph.entities[index],
            "label": self._graph.entity_labels[index],
            "description": self._graph.facts.descriptions[index],
        }
