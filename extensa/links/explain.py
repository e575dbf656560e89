"""Why a link has its degree, and which asserted links look wrong."""

from typing import NamedTuple

import numpy as np

from extensa.completion.explanation.reasons import Evidence
from extensa.embeddings.links import attribution
from extensa.embeddings.links.results import WeightedLinks
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.pairs import match_triples
from extensa.kg._base.table import Table
from extensa.kg._base.warnings import listed
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Status
from extensa.links.predictor import LinkPredictor, link_fit
from extensa.links.rows import named_columns
from extensa.result import Result


class SuspectLink(NamedTuple):
    """An asserted link, with its support and what speaks against it."""

    subject: str
    relation: str
    object: str
    support: float
    reason: str
    subject_label: str
    relation_label: str
    object_label: str


def explain_link(
    predictor: LinkPredictor, triple: tuple[int, int, int], top: int
) -> Table[Evidence]:
    """List the evidence on one link. A decision or an axiom that settles it comes first."""
    sentences = _Sentences(predictor.result.graph, *triple)
    contributions = attribution.attribute_link(predictor.model.extractor, triple)
    found = [*_ruling(predictor, np.array([triple])), *map(sentences.of, contributions)]
    nothing = Evidence("No path and no similar entity speaks for or against it.", None, "")
    return Table.from_rows(Evidence, found[:top] or [nothing]).hiding("sparql")


def suspect_links(result: Result) -> tuple[WeightedLinks, Floats]:
    """Give the asserted links that are not decided, most suspect first, and their suspicion."""
    fit = link_fit(result)
    rows, suspicion = fit.rows.asserted, fit.suspicion
    decided = match_triples(rows.triples, result.resolved_decisions.accepted_links) >= 0
    order = np.argsort(-suspicion, kind="stable")
    order = order[~decided[order] & result.graph.facts.is_target[rows.triples[order, 0]]]
    return rows[order], suspicion[order]


def audit_links(predictor: LinkPredictor, top: int) -> Table[SuspectLink]:
    """List the most suspect links, each with the strongest evidence against it."""
    rows = suspect_links(predictor.result)[0][:top]
    reasons = [_against(predictor, triple) for triple in rows.triples.tolist()]
    names = named_columns(predictor.result.graph, rows.triples)
    return Table(SuspectLink, support=rows.support, reason=reasons, **names)


def _ruling(predictor: LinkPredictor, triples: Ints) -> list[Evidence]:
    link, decided = predictor.judge(triples), predictor.result.resolved_decisions
    if match_triples(triples, decided.accepted_links)[0] >= 0:
        text = "A curator accepted it."
    elif match_triples(triples, decided.rejected_links)[0] >= 0:
        text = "A curator rejected it."
    elif link.status[0] == Status.ENTAILED:
        text = "It follows from an asserted link by a declared inverse, symmetric or sub-property."
    elif link.degree[0] == 0:
        text = "It would break a domain, a range or a functional property: see schema.tsv."
    else:
        return []
    return [Evidence(text, None, "")]


def _against(predictor: LinkPredictor, triple: tuple[int, int, int]) -> str:
    for each in attribution.attribute_link(predictor.model.extractor, triple, paths=False):
        if round(each.weight, 4) < 0:
            return _Sentences(predictor.result.graph, *triple).of(each).reason
    return "Little else in the graph speaks for this link."


class _Sentences:
    """Words the contributions to one link, each with a query that gives its counts."""

    def __init__(self, graph: KnowledgeGraph, subject: int, relation: int, object_: int) -> None:
        self._graph, self._ends, self._relation = graph, (subject, object_), relation
        self._names = graph.entity_labels[subject], graph.entity_labels[object_]
        self._label = self._quoted(relation)

    def of(self, found: attribution.Contribution) -> Evidence:
        if isinstance(found, attribution.PathContribution):
            text, cases, hit = self._path(found)
        elif isinstance(found, attribution.NeighbourContribution):
            text, cases, hit = self._neighbours(found)
        else:
            assert isinstance(found, attribution.CardinalityContribution)
            text, cases, hit = self._cardinality(found)
        query = (
            f"SELECT (SUM(IF(?hit, 1, 0)) AS ?count) (COUNT(*) AS ?total) "
            f"WHERE {{ {cases} BIND({hit} AS ?hit) }}"
        )
        return Evidence(text, round(found.weight, 4), query)

    def _path(self, found: attribution.PathContribution) -> tuple[str, str, str]:
        stops = [self._names[0], *filter(None, [self._listed(found.middles)]), self._names[1]]
        text = stops[0]
        for role, stop in zip(found.roles, stops[1:], strict=True):
            text += (" ←{}– " if role % 2 else " –{}→ ").format(self._quoted(role // 2)) + stop
        text += (
            f". {found.hits:,} of {found.cases:,} other pairs that are joined so are linked by "
            f"{self._label} ({found.hits / found.cases:.0%})."
        )
        subject, object_ = map(self._term, self._ends)
        cases = (
            f"{{ SELECT DISTINCT ?x ?y WHERE {{ ?x {'/'.join(map(self._step, found.roles))} ?y "
            f"FILTER(isIRI(?x) && isIRI(?y) && ?x != ?y "
            f"&& (?x != {subject} || ?y != {object_})) }} }}"
        )
        return text, cases, f"EXISTS {{ ?x {self._step(2 * self._relation)} ?y }}"

    def _neighbours(self, found: attribution.NeighbourContribution) -> tuple[str, str, str]:
        own, other = self._names[found.end], self._names[1 - found.end]
        verb = "are linked from" if found.end else "link to"
        examples = self._listed(found.neighbours[: found.hits or None])
        text = (
            f"{found.hits:,} of the {found.cases:,} {('subjects', 'objects')[found.end]} of "
            f"{self._label} that are most like {own} {verb} {other}"
        ) + (f": {examples}." if found.hits else f". Those are {examples}.")
        cases = f"VALUES ?x {{ {' '.join(map(self._term, found.neighbours.tolist()))} }}"
        step, target = self._step(2 * self._relation + found.end), self._ends[1 - found.end]
        return text, cases, f"EXISTS {{ ?x {step} {self._term(target)} }}"

    def _cardinality(self, found: attribution.CardinalityContribution) -> tuple[str, str, str]:
        links = "link" if found.held == 1 else "links"
        text = (
            f"{self._names[found.end]} has {found.held:,} other {'incoming ' * found.end}"
            f"{self._label} {links}. Only {found.hits:,} of {found.cases:,} other entities with "
            "that many have more."
        )
        cases = (
            f"{{ SELECT ?x (COUNT(DISTINCT ?y) AS ?n) WHERE {{ "
            f"?x {self._step(2 * self._relation + found.end)} ?y FILTER(isIRI(?x) && isIRI(?y) && "
            f"?x != {self._term(self._ends[found.end])}) }} GROUP BY ?x }} "
            f"FILTER(?n >= {found.held})"
        )
        return text, cases, f"?n > {found.held}"

    def _listed(self, entities: Ints) -> str:
        return listed([self._graph.entity_labels[each] for each in entities.tolist()])

    def _quoted(self, relation: int) -> str:
        return f"“{self._graph.relation_labels[relation]}”"

    def _term(self, entity: int) -> str:
        return f"<{self._graph.iri(self._graph.entities[entity])}>"

    def _step(self, role: int) -> str:
        return "^" * (role % 2) + f"<{self._graph.iri(self._graph.relations[role // 2])}>"
