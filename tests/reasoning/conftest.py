import numpy as np
import pytest

from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships, Status
from extensa.reasoning.entailment.forward_chaining import entail
from extensa.reasoning.entailment.rules import Trust
from extensa.reasoning.induction.induce import induce
from extensa.reasoning.validation.compare import compare

EX = "http://example.org/"
PREFIXES = f"""@prefix : <{EX}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


class World:
    """A small graph with chosen predictions in place of a model, and what is reasoned from it."""

    def __init__(self, path, predicted, **options):
        self.path = path
        self.graph = graph = KnowledgeGraph.from_files(path)
        rows = [(*pair, 1.0, Status.ASSERTED) for pair in graph.type_pairs.tolist()] + [
            (
                graph.find_entity(EX + entity),
                graph.find_class(EX + class_),
                degree,
                Status.PREDICTED,
            )
            for (entity, class_), degree in predicted.items()
        ]
        entities, classes, degree, status = map(np.array, zip(*rows, strict=True))
        shape = graph.facts.types.shape
        self.learned = Memberships.from_pairs(
            shape, entities, classes, degree=degree, support=degree / 4, score=degree, status=status
        )
        self.hierarchy = induce(graph, self.learned, **options)
        self.comparison = compare(graph, self.learned, self.hierarchy)
        passing = self.comparison.axiom_probabilities(graph.schema.subclass_of)
        self.completed = entail(
            graph, self.learned, Trust(schema=graph.schema, subclass_of=passing)
        )

    @property
    def edges(self):
        return {self.local(*row[:2]): row for row in self.hierarchy}

    @property
    def findings(self):
        return {self.local(*row[:2]): row for row in self.comparison}

    @property
    def verdicts(self):
        return {pair: row.verdict for pair, row in self.findings.items()}

    def degrees(self, entity, completed=None):
        rows = (completed or self.completed).memberships
        rows = rows.of_entities(np.array([self.graph.find_entity(EX + entity)]))
        names = self.local(*(self.graph.classes[index] for index in rows.classes))
        return dict(zip(names, rows.degree.astype(float).round(4).tolist(), strict=True))

    @staticmethod
    def local(*names):
        return tuple(name.removeprefix(EX) for name in names)


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """Build a World from ``{"Dog Animal": 3}`` (entities e0, e1, ...) and ``"Dog<Animal"``."""

    def build(groups, axioms="", turtle="", predicted=None, **options):
        counted = groups.items() if isinstance(groups, dict) else ((group, 1) for group in groups)
        typings = [classes.split() for classes, count in counted for _ in range(count)]
        lines = [f":e{n} a <{EX}{name}> ." for n, names in enumerate(typings) for name in names]
        pairs = (axiom.split("<") for axiom in axioms.split())
        lines += [f"<{EX}{lower}> rdfs:subClassOf <{EX}{upper}> ." for lower, upper in pairs]
        path = tmp_path_factory.mktemp("world") / "graph.ttl"
        path.write_text(PREFIXES + "\n".join([*lines, turtle]), encoding="utf-8")
        return World(path, predicted or {}, **options)

    return build
