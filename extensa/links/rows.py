"""Weighted links as the rows that users see."""

from typing import NamedTuple

import numpy as np

from extensa.embeddings.links.results import WeightedLinks
from extensa.kg._base.arrays import Ints
from extensa.kg._base.table import Categorical, Table
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Status


class WeightedLink(NamedTuple):
    """A link with its degree: a row of ``links.tsv``."""

    subject: str
    relation: str
    object: str
    degree: float
    support: float
    status: str
    subject_label: str
    relation_label: str
    object_label: str


def link_table(graph: KnowledgeGraph, links: WeightedLinks) -> Table[WeightedLink]:
    """Give links their names and labels."""
    status = Categorical([str(each) for each in Status], links.status)
    names = named_columns(graph, links.triples)
    return Table(WeightedLink, degree=links.degree, support=links.support, status=status, **names)


def named_columns(graph: KnowledgeGraph, triples: Ints) -> dict[str, Categorical]:
    """Give the columns ``subject``, ``relation`` and ``object``, and their labels."""
    subjects, relations, objects = triples.T
    return {
        "subject": Categorical(graph.entities, subjects),
        "relation": Categorical(graph.relations, relations),
        "object": Categorical(graph.entities, objects),
        "subject_label": Categorical(graph.entity_labels, subjects),
        "relation_label": Categorical(graph.relation_labels, relations),
        "object_label": Categorical(graph.entity_labels, objects),
    }


def written_links(links: WeightedLinks) -> WeightedLinks:
    """Select those that a result's files hold: by subject, the asserted and then the best first."""
    links = links.significant()
    absent = links.status != Status.ASSERTED
    return links[np.lexsort((-links.degree, absent, links.triples[:, 0]))]
