"""The paper's experiment on a user's graph: its table of scores, and what its figures show."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from extensa.embeddings.models.base import Settings
from extensa.embeddings.models.ontods.network import Variant, sigmoid
from extensa.embeddings.paper.dataset import Dataset, Filters, select
from extensa.embeddings.paper.protocol import Result, fit_network, run_protocol
from extensa.embeddings.vectors.sources import Embedding, Sources, embed
from extensa.embeddings.vectors.training import name_frequencies
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.parallel import Executor
from extensa.kg._base.table import Categorical, Table
from extensa.kg.graph import KnowledgeGraph


class TopEntity(NamedTuple):
    """A test entity that ranks high for a concept, and whether the graph says that it belongs."""

    class_: str
    entity: str
    degree: float
    asserted: bool
    class_label: str
    entity_label: str


class Inclusion(NamedTuple):
    """How far one concept's fuzzy set lies within another's, the converse, and their fuzzyJ."""

    subclass: str
    superclass: str
    degree: float
    converse: float
    similarity: float
    subclass_label: str
    superclass_label: str


@dataclass(frozen=True, eq=False)
class Experiment:
    """The paper's data set for one root class. Each method trains the models that it needs."""

    graph: KnowledgeGraph
    embedding: Embedding
    dataset: Dataset
    settings: Settings
    executor: Executor

    @classmethod
    def from_graph(
        cls,
        graph: KnowledgeGraph,
        root: str,
        *,
        sources: Sources | None = None,
        settings: Settings | None = None,
        filters: Filters | None = None,
        executor: Executor | None = None,
    ) -> Self:
        """Give the entities their vectors, then filter and split the members of the root class.

        :param root: the class, as an IRI, a prefixed name or a label.
        :raises InputError: if there is no such class, or the filters leave too little of it.
        """
        sources, settings = sources or Sources(), settings or Settings()
        executor = executor or Executor()
        facts, root_index = graph.facts, graph.find_class(root)
        if root_index >= len(facts.classes):
            raise InputError(f"{root}: this class has no asserted member. Choose another root.")
        embedding = embed(facts, sources, settings, executor, prefixes=graph.prefixes)
        dataset = select(
            facts,
            root_index,
            embedding.vectors.names,
            seed=settings.seed,
            filters=filters or Filters(),
            frequencies=name_frequencies(facts, sources.corpus) if sources.corpus else None,
        )
        return cls(graph, embedding, dataset, settings, executor)

    def scores(self) -> Table[Result]:
        """Give the MAP of each model under each condition."""
        facts, vectors = self.graph.facts, self.embedding.vectors
        results = run_protocol(facts, vectors, self.dataset, self.settings, self.executor)
        return Table.from_rows(Result, results)

    def top_entities(self, top: int) -> Table[TopEntity]:
        """List for each output the test entities that ONTODS ranks highest, under all-but-one."""
        dataset, graph = self.dataset, self.graph
        best = dataset.test[np.argsort(-self._degrees[dataset.test].T, kind="stable")[:, :top]]
        rows, outputs = best.ravel(), np.repeat(dataset.outputs, best.shape[1])
        return Table(
            TopEntity,
            **self._class_columns("class_", outputs),
            entity=Categorical(graph.entities, dataset.entities[rows]),
            entity_label=Categorical(graph.entity_labels, dataset.entities[rows]),
            degree=self._degrees[rows, outputs],
            asserted=dataset.inputs[rows].has(outputs),
        )

    def inclusions(self, top: int) -> Table[Inclusion]:
        """List the pairs of outputs with the highest hypo(A, B) = ‖A ∩ B‖₁ / ‖A‖₁.

        A concept's fuzzy set is ONTODS's all-but-one prediction for every entity of the data set.
        Intersection is min, union is max, and the similarity is fuzzyJ = ‖A ∩ B‖₁ / ‖A ∪ B‖₁.
        """
        sets, count = self._degrees, len(self.dataset.outputs)
        shared = np.array([np.minimum(sets, each[:, None]).sum(0, float) for each in sets.T])
        sizes = shared.diagonal()
        hypo = shared / sizes[:, None]
        pairs = np.argwhere(~np.eye(count, dtype=bool))
        subs, supers = pairs[np.argsort(-hypo[*pairs.T], kind="stable")[:top]].T
        return Table(
            Inclusion,
            **self._class_columns("subclass", subs),
            **self._class_columns("superclass", supers),
            degree=hypo[subs, supers],
            converse=hypo[supers, subs],
            similarity=(shared / (sizes[:, None] + sizes - shared))[subs, supers],
        )

    @cached_property
    def _degrees(self) -> Floats:
        network = fit_network(self.dataset, Variant.ONTODS, self.settings, self.executor)
        return sigmoid(network.all_but_one(self.dataset.inputs))

    def _class_columns(self, field: str, outputs: Ints) -> dict[str, Categorical]:
        classes = self.dataset.concepts[outputs]
        return {
            field: Categorical(self.graph.classes, classes),
            f"{field.removesuffix('_')}_label": Categorical(self.graph.class_labels, classes),
        }
