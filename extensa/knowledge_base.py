"""A graph together with all that was learned from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from extensa.completion.predictor import Link, Predictor, check_top
from extensa.completion.rows import Membership
from extensa.curation.decisions import Decisions
from extensa.embeddings.models.base import FitResult
from extensa.kg._base.table import Table
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships
from extensa.kg.namespaces import RESULTS_GRAPH
from extensa.reasoning.entailment.forward_chaining import EntailedMemberships
from extensa.reasoning.fuzzy.tnorms import TNorm
from extensa.reasoning.schema.results import SchemaComparison
from extensa.result import Result
from extensa.storage.load import load_result
from extensa.storage.manifest import Manifest
from extensa.views import ComparisonView, HierarchyView

if TYPE_CHECKING:
    import pyoxigraph
    import rdflib
    from gensim.models import KeyedVectors

    from extensa.completion.completeness import ClassCompleteness
    from extensa.completion.explanation.reasons import Evidence, Suspect
    from extensa.completion.sample import SampledPair
    from extensa.links.explain import SuspectLink
    from extensa.links.predictor import LinkPredictor
    from extensa.links.rows import WeightedLink
    from extensa.links.sample import SampledLink
    from extensa.reasoning.fuzzy.expression_evaluator import Extensions
    from extensa.reasoning.fuzzy.sets import FuzzySet, Member
    from extensa.reasoning.validation.missing_parents import MissingParents
    from extensa.reasoning.validation.suggestions import Parent
    from extensa.sparql.session import Answer, SparqlSession


def load(folder: str | PathLike[str]) -> KnowledgeBase:
    """Open a result folder. It needs none of the inputs, and may have been moved.

    :param folder: what :meth:`KnowledgeBase.save` wrote, in this or any earlier version.
    :raises InputError: naming the file, if the result is damaged or comes from a newer extensa.
    """
    return KnowledgeBase(load_result(Path(folder)))


class KnowledgeBase:
    """What :func:`extensa.enrich` returns and :func:`extensa.load` opens.

    Wherever an entity, class or relation is asked for, give its IRI, prefixed name or label. An
    ambiguous or unknown one raises :class:`~extensa.InputError` with the candidates.

    This is a façade: each method looks names up, and passes the :class:`Result` to the module that
    does the work, which is imported only then.
    """

    def __init__(self, result: Result) -> None:
        self.result = result

    def __repr__(self) -> str:
        shown = ("entities", "classes", "asserted", "predicted", "entailed")
        counts = ", ".join(f"{self.manifest.counts[name]:,} {name}" for name in shown)
        return f"<KnowledgeBase: {counts}>"

    @property
    def graph(self) -> KnowledgeGraph:
        """The source, with a curator's decisions applied."""
        return self.result.graph

    @property
    def memberships(self) -> Memberships:
        """The completed memberships, by the indices of ``graph.entities`` and ``graph.classes``."""
        return self.result.memberships

    @property
    def completed(self) -> EntailedMemberships:
        """The same, with the axiom behind each entailed one and the clashes with disjointness."""
        return self.result.completed

    @property
    def learning(self) -> FitResult:
        """The model, and the memberships that it learned from the facts alone."""
        return self.result.learning

    @cached_property
    def hierarchy(self) -> HierarchyView:
        """The induced hierarchy."""
        return HierarchyView.of(self.result)

    @cached_property
    def comparison(self) -> ComparisonView:
        """The verdicts on declared and induced subclass axioms."""
        return ComparisonView.of(self.result)

    @property
    def schema(self) -> SchemaComparison:
        """The verdicts on domains, ranges, disjointness and properties, with their violations."""
        return self.result.schema

    @property
    def decisions(self) -> Decisions:
        """What a curator has accepted and rejected."""
        return self.result.decisions

    @property
    def manifest(self) -> Manifest:
        """The inputs, settings, counts and held-out quality of the run."""
        return self.result.manifest

    @property
    def folder(self) -> Path | None:
        """Where it was last saved or opened."""
        return self.result.folder

    def summary(self) -> str:
        """Tell in plain words what was found, and how far to trust it."""
        from extensa.report.summary import summarise

        return summarise(self.result)

    def complete(
        self, entities: str | Iterable[str] | None = None, *, top: int = 10
    ) -> Table[Membership]:
        """List the best classes that the graph does not assert, best first within each entity.

        :param entities: one, several, or ``None`` for all.
        :param top: how many rows each entity gets, at most.
        :returns: predicted and entailed classes, without any that an axiom or a decision rules out.
        """
        if entities is None:
            return Predictor(self.result).complete(np.arange(len(self.graph.entities)), top)
        indices = dict.fromkeys(map(self.graph.find_entity, _several(entities)))
        return Predictor(self.result).complete(np.array(list(indices), np.int64), top)

    def complete_new(
        self,
        *,
        types: str | Iterable[str] = (),
        relations: Iterable[Link] | Mapping[str, str | Iterable[str]] = (),
        text: str = "",
        top: int = 10,
    ) -> Table[Any]:
        """List the best further classes of an entity that is not in the graph.

        :param types: the classes that it is known to have.
        :param relations: pairs of a relation and an entity of the graph, or a mapping from
            relations to entities. ``^relation`` leads from that entity to the new one.
        :param text: its name, its description or both. A description is typed by its subject. If
            none of its words is known, an :class:`InputWarning` says so and the text is ignored.
        :param top: how many classes to list.
        :returns: rows like those of :meth:`complete`, with the main ``reason`` for each degree.
        :raises InputError: if the graph was too small to learn a model from.
        """
        if isinstance(relations, Mapping):
            relations = [(name, one) for name, many in relations.items() for one in _several(many)]
        return Predictor(self.result).complete_new(_several(types), relations, text, top)

    def membership(self, entity: str, class_: str) -> Membership:
        """Give one entity's degree in one class, however small.

        :param entity: an entity of the graph.
        :param class_: any class, also one with no asserted member.
        """
        return Predictor(self.result).membership(
            self.graph.find_entity(entity), self.graph.find_class(class_)
        )

    def explain(self, entity: str, class_: str, *, top: int = 5) -> Table[Evidence]:
        """List the evidence that moved a degree most, as sentences with counts to check.

        :param entity: an entity of the graph.
        :param class_: any class, asserted for that entity or not.
        :param top: how many reasons to list.
        :returns: an axiom or decision that settles the pair, and then the weightiest reasons.
        """
        from extensa.completion.explanation.reasons import explain

        return explain(
            self.result, self.graph.find_entity(entity), self.graph.find_class(class_), top
        )

    def audit(self, *, top: int = 20) -> Table[Suspect]:
        """List the asserted memberships that are most likely wrong, each with its reason.

        :param top: how many to list. It is a ranking, so even a flawless graph has a first row.
        :raises InputError: if the graph was too small to learn a model from.
        """
        from extensa.completion.explanation.reasons import audit

        return audit(self.result, top)

    def sample(self, size: int = 50) -> Table[SampledPair]:
        """Draw the predicted pairs most worth judging, leaving out those already decided.

        With a decision on each, :func:`extensa.enrich` recalibrates the degrees and measures their
        precision.

        :param size: how many pairs. A larger sample begins with the smaller one.
        :raises InputError: if the size is under 1.
        """
        from extensa.completion.sample import sample

        return sample(self.result, size)

    def complete_links(
        self, entities: str | Iterable[str], relation: str | None = None, top: int = 10
    ) -> Table[WeightedLink]:
        """List the best links that the graph does not assert, best first within each entity.

        :param entities: one, or several.
        :param relation: the one whose objects are wanted, or as ``^relation`` its subjects.
            Without it, the links are of any relation and in either direction.
        :param top: how many rows each entity gets, at most.
        :raises InputError: if ``enrich`` was run without ``links=True``, as all link methods do.
        """
        from extensa.links.rows import link_table

        check_top(top)
        predictor, role = self._links, None
        if relation is not None:
            inverse = relation.startswith("^")
            role = 2 * self.graph.find_relation(relation[inverse:]) + inverse
        indices = list(dict.fromkeys(map(self.graph.find_entity, _several(entities))))
        return link_table(self.graph, predictor.complete(np.array(indices, np.int64), role, top))

    def link_degrees(self, links: Iterable[tuple[str, str, str]]) -> Table[WeightedLink]:
        """Give the degree of each of any triples of subject, relation and object, in order.

        :param links: triples of names, asserted or not.
        :returns: one row for each. A link that an axiom or a decision rules out has degree 0.
        """
        from extensa.links.rows import link_table

        predictor = self._links
        triples = np.array([self._triple(*link) for link in links], np.int32).reshape(-1, 3)
        return link_table(self.graph, predictor.judge(triples))

    def explain_link(
        self, subject: str, relation: str, object_: str, *, top: int = 5
    ) -> Table[Evidence]:
        """List the paths and similar entities behind a link, as sentences with counts to check.

        :param subject: an entity of the graph.
        :param relation: any of its relations.
        :param object_: another entity, linked so or not.
        :param top: how many reasons to list.
        """
        from extensa.links.explain import explain_link

        check_top(top)
        return explain_link(self._links, self._triple(subject, relation, object_), top)

    def audit_links(self, *, top: int = 20) -> Table[SuspectLink]:
        """List the asserted links that are most likely wrong, each with its reason.

        :param top: how many to list.
        """
        from extensa.links.explain import audit_links

        check_top(top)
        return audit_links(self._links, top)

    def sample_links(self, size: int = 50) -> Table[SampledLink]:
        """Draw the predicted links most worth judging, as :meth:`sample` does for types.

        :param size: how many links.
        """
        from extensa.links.sample import sample_links

        return sample_links(self.result, size)

    def parents(self, classes: str | Iterable[str] | None = None, *, top: int = 5) -> Table[Parent]:
        """List the most probable superclasses that the ontology does not entail, with reasons.

        :param classes: one, several, or ``None`` for all.
        :param top: how many for each class. They come best first.
        :raises InputError: if a class is unknown, or ``top`` is under 1.
        """
        from extensa.hierarchy.parents import parents

        if classes is None:
            return parents(self._parent_search, np.arange(len(self.graph.classes)), top)
        indices = dict.fromkeys(map(self.graph.find_class, _several(classes)))
        return parents(self._parent_search, np.array(list(indices), np.int64), top)

    def class_completeness(self) -> Table[ClassCompleteness]:
        """Estimate how many members each class lacks, and list those that lack most first."""
        from extensa.completion.completeness import class_completeness

        return class_completeness(self.graph, self.learning)

    def extension(self, expression: str, *, logic: str = "minimum") -> FuzzySet:
        """Give the fuzzy set of a class, or of an expression such as ``A and not r some B``.

        :param expression: in Manchester syntax, with names as everywhere else.
        :param logic: ``minimum``, ``product`` or ``lukasiewicz``.
        """
        return self._extensions(self.result.significant, logic).evaluate(expression)

    def members(
        self, expression: str, *, top: int | None = None, logic: str = "minimum"
    ) -> Table[Member]:
        """List the entities of an :meth:`extension` with their degrees, best first.

        :param expression: a class or a class expression.
        :param top: how many to list, or ``None`` for all.
        :param logic: as for :meth:`extension`.
        """
        extension = self.extension(expression, logic=logic)
        if top is not None:
            check_top(top)
        return extension.top(len(extension) if top is None else top)

    def inclusion(self, inner: str, outer: str, *, logic: str = "minimum") -> float:
        """Measure how far one class or expression lies in another: Σ min(μA, μB) / Σ μA.

        It reads the learned memberships, so that no axiom confirms itself. Where one side names no
        class, as in a domain, they pass up the sound subclass axioms.

        :param inner: A, a class or a class expression.
        :param outer: B, likewise.
        :param logic: as for :meth:`extension`.
        """
        extensions = self._extensions(self.result.learned, logic)
        return extensions.inclusion(inner, outer, self.result.schema.subclass_of)

    def query(self, sparql: str) -> Answer:
        """Run SPARQL over the source and the results, with ``xt:`` and the source's prefixes.

        ``SELECT`` gives a table, ``ASK`` a truth value, and the other forms an rdflib graph.

        :param sparql: the query. Updates and ``SERVICE`` are refused.
        :raises InputError: with the place of a syntax error.
        """
        return self._sparql.query(sparql)

    def entity_vectors(self) -> KeyedVectors:
        """Give the model's representation of each entity, keyed by name, for gensim."""
        from gensim.models import KeyedVectors

        matrix = Predictor(self.result).require_model().entity_vectors()
        vectors = KeyedVectors(matrix.shape[1])
        vectors.add_vectors(list(self.graph.entities), matrix)
        return vectors

    def quads(self) -> Iterator[pyoxigraph.Quad]:
        """Give the source exactly as it came, and then the results in their named graph."""
        from extensa.export.write_back import all_quads

        return all_quads(self.result)

    def to_rdflib(self) -> rdflib.Dataset:
        """Copy the source and the results into a dataset whose default graph is their union."""
        from extensa.export.write_back import to_rdflib

        return to_rdflib(self.result)

    def export(self, what: str, path: str | PathLike[str] | None = None, **options: Any) -> None:
        """Write a file for other tools, with the options of :func:`extensa.export.registry.export`.

        :param what: ``hierarchy``, ``new-axioms``, ``schema``, ``shapes``, ``violations``,
            ``types``, ``links``, ``graph``, ``fuzzy-owl`` or ``decisions``.
        :param path: the file, whose name gives the format, or ``None`` for standard output.
        :param options: those of that export.
        :raises InputError: if the file is an input, or its format is unknown.
        """
        from extensa.export.registry import export

        export(self.result, what, path, **options)

    def publish(self, url: str, *, graph: str = RESULTS_GRAPH, replace: bool = False) -> None:
        """Replace one named graph of a store with the results, by the Graph Store Protocol.

        :param url: the store's Graph Store address.
        :param graph: the IRI of the named graph.
        :param replace: go ahead even if the graph holds something other than earlier results.
        :raises InputError: if that graph may not be replaced, or the store refuses.
        """
        from extensa.export.write_back import result_turtle
        from extensa.kg.writers.graph_store import publish

        publish(result_turtle(self.result), self.graph, url, graph, replace=replace)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a result folder, which appears whole or not at all.

        An earlier result is replaced, and files of your own in it are kept.

        :param folder: a new or empty folder, or an earlier result.
        :raises InputError: if the folder holds anything but a result, or cannot be written.
        """
        from extensa.storage.save import save

        self.result = save(self.result, Path(folder))
        vars(self).pop("hierarchy", None)  # Its view must know the new folder, to protect it.

    @cached_property
    def _parent_search(self) -> MissingParents:
        from extensa.hierarchy.parents import parent_search

        return parent_search(self.result)

    @cached_property
    def _sparql(self) -> SparqlSession:
        from extensa.sparql.session import SparqlSession

        return SparqlSession(self.result)

    @cached_property
    def _links(self) -> LinkPredictor:
        from extensa.links.predictor import LinkPredictor

        return LinkPredictor(self.result)

    def _triple(self, subject: str, relation: str, object_: str) -> tuple[int, int, int]:
        if relation.startswith("^"):
            subject, relation, object_ = object_, relation[1:], subject
        graph = self.graph
        return graph.find_entity(subject), graph.find_relation(relation), graph.find_entity(object_)

    def _extensions(self, memberships: Memberships, logic: str) -> Extensions:
        from extensa.reasoning.fuzzy.expression_evaluator import Extensions

        return Extensions(self.graph, memberships, TNorm(logic))


def _several(names: str | Iterable[str]) -> Iterable[str]:
    return [names] if isinstance(names, str) else names
