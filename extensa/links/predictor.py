"""Ranking and judging links: by the model, the sound part of the schema and the decisions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from extensa.embeddings.links.model import LinkFit, LinkModel
from extensa.embeddings.links.results import WeightedLinks
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.pairs import argmin_by_group, join, match_triples, rank_in_group
from extensa.kg.memberships import Status
from extensa.kg.schema import Schema
from extensa.reasoning.entailment.roles import entailed_links
from extensa.reasoning.schema.violations import would_violate
from extensa.result import Result


def link_fit(result: Result) -> LinkFit:
    """Give what a result has learned about links.

    :raises InputError: if it has none, saying how to get them.
    """
    if result.links is None:
        raise InputError("This result has no link predictions. Run enrich again with `links=True`.")
    if not len(result.links.rows):
        count = len(result.graph.links)
        raise InputError(f"The graph's {count:,} links between entities are too few to learn from.")
    return result.links


class LinkPredictor:
    """Gives the links of one result their final degrees.

    :param fit: what was learned, if that is not yet part of the result.
    """

    def __init__(self, result: Result, fit: LinkFit | None = None) -> None:
        self.result, self._fit = result, fit or link_fit(result)

    @property
    def model(self) -> LinkModel:
        """The model, read at its first use."""
        assert self._fit.model
        return self._fit.model

    @cached_property
    def entailed(self) -> Ints:
        """The absent links that follow from declared inverse, symmetric and sub-properties."""
        graph = self.result.graph
        found = entailed_links(self._schema, graph.links[~self.result.schema.blamed_links()])
        found = found[found[:, 1] < len(graph.relations)]
        return np.asarray(found[match_triples(found, graph.links) < 0], np.int32)

    def constrained(self, links: WeightedLinks) -> WeightedLinks:
        """Apply the axioms and decisions to absent links.

        One that is rejected, or would break an axiom, gets degree 0. An entailed one gets 1. The
        values of a functional property for one entity share a degree of at most 1.
        """
        triples, result, schema = links.triples, self.result, self._schema
        rejected = match_triples(triples, result.resolved_decisions.rejected_links) >= 0
        degree = links.degree * ~(rejected | would_violate(result.schema, result.learned, triples))
        for role in np.r_[2 * schema.functional, 2 * schema.inverse_functional + 1].tolist():
            if (among := (triples[:, 1] == role // 2) & (degree > 0)).any():
                degree[among] *= self._functional_scale(triples[among, 2 * (role % 2)], role)
        entailed = (match_triples(triples, self.entailed) >= 0) & ~rejected
        degree[entailed] = 1
        status = np.where(entailed, Status.ENTAILED, links.status)
        return replace(links, degree=degree, status=status)

    def judge(self, triples: Ints) -> WeightedLinks:
        """Give the degree of each of any links, in order."""
        places = match_triples(triples, self._fit.rows.triples)
        parts = [self._fit.rows[places[places >= 0]]]
        if (places < 0).any():
            parts.append(self.constrained(self.model.score(triples[places < 0])))
        return WeightedLinks.concatenate(parts)[np.argsort(np.argsort(places < 0, kind="stable"))]

    def complete(self, entities: Ints, role: int | None, top: int) -> WeightedLinks:
        """Give each entity's best absent links in one role, or else in any, best first."""
        found = [*self._stored_of(entities, role), *self._candidates(entities, role, top)]
        owners = np.concatenate([rows for rows, _ in found])
        links = WeightedLinks.concatenate([some for _, some in found])
        same = np.unique(np.c_[owners, links.triples], axis=0, return_inverse=True)[1]
        distinct = argmin_by_group(same.ravel())
        return _best(owners[distinct], links[distinct], top)[1]

    def _stored_of(self, entities: Ints, role: int | None) -> Iterator[tuple[Ints, WeightedLinks]]:
        absent = self._fit.rows[self._fit.rows.status != Status.ASSERTED]
        if role is not None:
            absent = absent[absent.triples[:, 1] == role // 2]
        for end in (0, 2) if role is None else (2 * (role % 2),):
            order = np.argsort(absent.triples[:, end], kind="stable")
            owners, rows = join(entities, absent.triples[order, end])
            yield owners, absent[order[rows]]

    def _candidates(
        self, entities: Ints, role: int | None, top: int
    ) -> Iterator[tuple[Ints, WeightedLinks]]:
        if role is None:
            owners, roles = self.model.plausible_roles(entities)
        else:
            owners, roles = np.arange(len(entities)), np.full(len(entities), role)
        for each in np.unique(roles).tolist():
            asking = owners[roles == each]
            for rows, links in self.model.candidates(entities[asking], each, top):
                yield _best(asking[rows], self.constrained(links), top)

    @cached_property
    def _schema(self) -> Schema:
        return self.result.schema.sound_schema()

    def _functional_scale(self, owners: Ints, role: int) -> Floats:
        """Give the factor that keeps each owner's degrees in a functional role from exceeding 1."""
        asked, places = np.unique(owners, return_inverse=True)
        totals = np.zeros(len(asked))
        for rows, links in self.model.candidates(asked, role):
            totals += np.bincount(rows, links.degree, len(asked))
        held = np.r_[self.result.graph.links, self.entailed]
        taken = np.isin(asked, held[held[:, 1] == role // 2, 2 * (role % 2)])
        return np.asarray(~taken / np.maximum(totals, 1))[places]


def _best(owners: Ints, links: WeightedLinks, top: int) -> tuple[Ints, WeightedLinks]:
    """Keep each owner's best links that are not ruled out, in order."""
    order = np.lexsort((-links.support, -links.degree, owners))
    order = order[links.degree[order] > 0]
    order = order[rank_in_group(owners[order]) < top]
    return owners[order], links[order]
