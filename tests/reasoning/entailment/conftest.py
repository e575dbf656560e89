import numpy as np
import pytest
import rdflib

from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships, Status
from extensa.reasoning.entailment.forward_chaining import entail
from extensa.reasoning.entailment.rules import Trust

EX = "http://e/"
PREFIXES = f"""@prefix : <{EX}> . @prefix owl: <{rdflib.OWL}> . @prefix rdfs: <{rdflib.RDFS}> .
@prefix xsd: <{rdflib.XSD}> .
"""


class Entailed:
    """What follows from some Turtle and from predictions such as ``{"rex Dog": 0.8}``.

    ``subclass_of`` gives probabilities as ``{"Dog Animal": 0.7}``, and ``blamed`` links as text.
    """

    def __init__(self, path, predicted=None, *, subclass_of=None, blamed=(), **trust):
        self.path, self.graph = path, (graph := KnowledgeGraph.from_files(path))
        rows = [(*pair, 1, Status.ASSERTED) for pair in graph.type_pairs.tolist()]
        rows += [(*self.pair(k), v, Status.PREDICTED) for k, v in (predicted or {}).items()]
        entities, classes, degree, status = np.array(rows).reshape(-1, 4).T
        self.learned = Memberships.from_pairs(
            (len(graph.entities), len(graph.classes)),
            *np.int32([entities, classes]),
            degree=degree,
            support=degree / 4,
            score=degree,
            status=status,
        )
        axioms = [" ".join(pair).replace(EX, "") for pair in graph.subclass_axioms()]
        nodes = [*graph.entities, *"_" * graph.facts.blank_count, *graph.facts.literals]
        links = [
            f"{nodes[s]} {graph.relations[r]} {nodes[o]}".replace(EX, "")
            for s, r, o in graph.facts.triples().tolist()
        ]
        self.trust = Trust(
            schema=graph.schema,
            subclass_of=np.array([(subclass_of or {}).get(axiom, 1) for axiom in axioms]),
            blamed=np.isin(links, blamed),
            **trust,
        )
        self.completed = entail(graph, self.learned, self.trust)

    def pair(self, text):
        entity, class_ = text.split()
        return self.graph.entities.index(EX + entity), self.graph.classes.index(EX + class_)

    def degrees(self, entity, completed=None):
        rows = (completed or self.completed).memberships
        rows = rows.of_entities(np.array([self.graph.entities.index(EX + entity) if entity else 0]))
        names = (self.graph.classes[index].removeprefix(EX) for index in rows.classes)
        return dict(zip(names, rows.degree.astype(float).round(4).tolist(), strict=True))

    def pairs(self, which=slice(None)):
        graph, rows = self.graph, self.completed.memberships[which]
        pairs = zip(rows.entities, rows.classes, strict=True)
        return {f"{graph.entities[e]} {graph.classes[c]}".replace(EX, "") for e, c in pairs}


@pytest.fixture(scope="session")
def entailed(tmp_path_factory):
    def build(turtle, *arguments, **keywords):
        path = tmp_path_factory.mktemp("entailed") / "graph.ttl"
        path.write_text(PREFIXES + turtle, encoding="utf-8")
        return Entailed(path, *arguments, **keywords)

    return build
