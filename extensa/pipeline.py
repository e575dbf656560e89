"""The main job: from a graph to learned memberships, a hierarchy, verdicts and their completion."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from extensa.completion.completeness import overall_completeness
from extensa.completion.precision import stated_precision
from extensa.completion.predictor import Predictor
from extensa.completion.refinement import refine_graph
from extensa.completion.sample import judged_sample, recalibrated
from extensa.curation.decisions import Decisions, ResolvedDecisions
from extensa.embeddings.models.base import FitResult
from extensa.embeddings.models.fit import learn
from extensa.embeddings.text.corpus import text_files
from extensa.embeddings.vectors.embedder import Embedder
from extensa.embeddings.vectors.sources import embed
from extensa.kg._base.checksum import Checksum
from extensa.kg._base.errors import InputError
from extensa.kg._base.options import keywords_of
from extensa.kg._base.parallel import Executor, in_background
from extensa.kg.graph import KnowledgeGraph
from extensa.kg.memberships import Memberships, Status
from extensa.knowledge_base import KnowledgeBase, load
from extensa.options import EnrichOptions
from extensa.progress import reporting
from extensa.reasoning.entailment.forward_chaining import entail
from extensa.reasoning.entailment.rules import Trust
from extensa.reasoning.induction.hierarchy import Hierarchy
from extensa.reasoning.induction.induce import induce
from extensa.reasoning.schema.results import TYPE
from extensa.reasoning.schema.verdicts import compare_schema
from extensa.reasoning.scoring.scorer import Scorer
from extensa.reasoning.validation.compare import compare
from extensa.reasoning.validation.comparison import Comparison
from extensa.result import Result
from extensa.storage.manifest import Input, Manifest


@keywords_of(EnrichOptions)
def enrich(graph: KnowledgeGraph, options: EnrichOptions) -> KnowledgeBase:
    """Learn the missing memberships of a graph, induce its hierarchy and judge its ontology.

    The keywords are the fields of :class:`~extensa.options.EnrichOptions`. The defaults need no
    download and no tuning, and the same seed and input give the same result.

    :param graph: the source, which is not changed.
    :returns: the graph with all that was found, to query, export or save.
    :raises InputError: if the graph has no typed entity, or an option or a file is wrong.
    """
    if not isinstance(graph, KnowledgeGraph):
        raise TypeError("enrich takes a KnowledgeGraph. Make one with KnowledgeGraph.from_files.")
    decisions = options.decisions or Decisions()
    if not isinstance(decisions, Decisions):
        decisions = Decisions.from_file(decisions)
    graph = decisions.apply(graph)
    if not (options.links and len(graph.links)):
        graph.require_memberships()
    earlier = _reused_result(options)
    shares = options.class_completeness or {}
    options = replace(
        options,
        class_completeness={graph.classes[graph.find_class(c)]: shares[c] for c in shares},
    )
    manifest = Manifest(
        inputs=tuple(_inputs(graph, options, decisions, earlier)),
        seed=options.seed,
        settings=_recorded_settings(graph, options, earlier),
    )
    with _executor(options) as executor:
        learning, embedder, scorer = _learn(graph, options, executor, earlier)
        kb = _reason(scorer, learning, embedder, decisions, options, manifest, executor)
        # A sample is drawn from what reasoning leaves open, so only now can it be recognised.
        if judged := judged_sample(kb.result, learning):
            learning = recalibrated(learning, judged)
            kb = _reason(scorer, learning, embedder, decisions, options, manifest, executor)
        if options.links:
            from extensa.links.stage import with_links

            kb = KnowledgeBase(with_links(kb.result, options.settings, executor))
        return kb


def from_memberships(
    graph: KnowledgeGraph, memberships: Memberships, inputs: tuple[Input, ...] = ()
) -> KnowledgeBase:
    """Make a knowledge base of memberships that were found some other way than by a model.

    :param inputs: what they were found in, if not the graph's sources.
    """
    inputs = inputs or tuple(Input("graph", *source) for source in graph.sources)
    manifest = Manifest(inputs=inputs, settings={"model": "none", "strictness": None})
    learning = FitResult(memberships, None)
    options = EnrichOptions()
    return _reason(Scorer(graph), learning, None, Decisions(), options, manifest, Executor())


def _reused_result(options: EnrichOptions) -> Result | None:
    """Open the result whose model is to be reused, and check that the options suit it."""
    if options.reuse is None:
        return None
    kb = options.reuse if isinstance(options.reuse, KnowledgeBase) else load(options.reuse)
    Predictor(kb.result).require_model()
    if options.model != "default" or options.vectors or options.encoder:
        raise InputError("A reused model brings its own settings and vectors. Leave those out.")
    if options.corpus and not kb.result.embedder:
        raise InputError("The reused model was trained with no corpus. Leave that out.")
    return kb.result


@contextmanager
def _executor(options: EnrichOptions) -> Iterator[Executor]:
    with reporting(options.progress) as progress:
        if options.client is None:
            yield Executor(progress)
            return
        from extensa.cluster import DaskExecutor

        with DaskExecutor(options.client, progress) as executor:
            yield executor


def _learn(
    graph: KnowledgeGraph, options: EnrichOptions, executor: Executor, earlier: Result | None
) -> tuple[FitResult, Embedder | None, Scorer]:
    """Embed the text if the model reads vectors, and fit a model or apply the earlier one."""
    facts, settings, sources = graph.facts, options.settings, options.sources
    vectors, embedder, reuse, notes = None, None, None, []
    if earlier:
        settings = replace(settings, model=earlier.learning.kind or settings.model)
        embedder, reuse = earlier.embedder, earlier.learning.model
        vectors = embedder.embed_facts(facts, executor) if embedder else None
        if vectors and sources.corpus:
            from extensa.embeddings.vectors.mention_vectors import mention_vectors

            vectors = replace(vectors, mentions=mention_vectors(facts, sources.corpus))
    elif sources.needed_by(settings.model):
        embedding = embed(facts, sources, settings, executor, prefixes=graph.prefixes)
        vectors, embedder, notes = embedding.vectors, embedding.embedder, [f"{embedding.coverage}."]
    scorer = Scorer(graph, embedder.embed_texts if embedder else None)
    # An encoder must not run beside the training, which sets the number of torch's threads.
    with nullcontext() if embedder else in_background(scorer.prepare):
        learning = learn(facts, vectors, settings, executor, reuse=reuse)
    return replace(learning, notes=(*learning.notes, *notes)), embedder, scorer


def _reason(
    scorer: Scorer,
    learning: FitResult,
    embedder: Embedder | None,
    decisions: Decisions,
    options: EnrichOptions,
    manifest: Manifest,
    executor: Executor,
) -> KnowledgeBase:
    """Induce the hierarchy, judge the declared axioms, and apply those that hold."""
    graph = scorer.graph
    decided = decisions.resolve(graph)
    learning = replace(learning, memberships=decided.without_rejected(learning.memberships))
    learned = learning.memberships.significant()
    # Threads within a matrix product would change its rounding.
    with threadpool_limits(1, "blas"):
        hierarchy, comparison = _subclasses(scorer, learning, decided, options, executor)
    vouched = np.r_[decided.accepted_links, np.insert(decided.accepted_types, 1, TYPE, axis=1)]
    schema = compare_schema(graph, learned, comparison, decided=decisions.axioms, vouched=vouched)
    domains, ranges = schema.bound_probabilities()
    probabilities = comparison.axiom_probabilities(graph.schema.subclass_of)
    trust = Trust(
        schema=schema.sound_schema(),
        domains=domains,
        ranges=ranges,
        blamed=schema.blamed_triples(),
        subclass_of=probabilities,
        rejected=decided.rejected_types,
    )
    trusted = graph.schema.subclass_of[probabilities > 0]
    refinements = refine_graph(graph, learning, trusted, options.seed, executor)
    refined = decided.without_rejected(refinements.added_to(learning.memberships))
    completed = entail(graph, refined, trust, executor=executor)
    result = Result(
        graph=graph,
        decisions=decisions,
        embedder=embedder,
        learning=learning,
        hierarchy=hierarchy,
        comparison=comparison,
        refinements=refinements,
        schema=schema,
        completed=completed,
        links=None,
        manifest=manifest,
    )
    return KnowledgeBase(replace(result, manifest=_with_findings(manifest, result)))


def _subclasses(
    scorer: Scorer,
    learning: FitResult,
    decided: ResolvedDecisions,
    options: EnrichOptions,
    executor: Executor,
) -> tuple[Hierarchy, Comparison]:
    """Induce the hierarchy, and compare it with the declared one."""
    graph, strictness = scorer.graph, options.strictness
    learned = learning.memberships.significant()
    hierarchy = induce(graph, learned, strictness=strictness, scorer=scorer, executor=executor)
    hierarchy = hierarchy.rejecting(decided.rejected_edges)
    return hierarchy, compare(
        graph,
        learned,
        hierarchy,
        scorer=scorer,
        completeness=learning.label_frequency,
        strictness=strictness,
        accepted=decided.accepted_edges,
        rejected=decided.rejected_edges,
    )


def _with_findings(manifest: Manifest, result: Result) -> Manifest:
    """Add to the record of a run what it found."""
    graph, learning, comparison = result.graph, result.learning, result.comparison
    statuses = np.bincount(result.significant.status, minlength=len(Status))
    counts = {
        "triples": len(graph.statements),
        "entities": len(graph.entities),
        "classes": len(graph.classes),
        "classes_with_members": len(graph.facts.classes),
        "relations": len(graph.relations),
        "stored_per_entity": learning.depth,
        **{str(status): int(statuses[status]) for status in Status},
        "induced_edges": len(result.hierarchy),
        **{str(verdict): count for verdict, count in comparison.counts().items()},
        **{f"schema_{verdict}": count for verdict, count in result.schema.counts().items()},
        "violations": len(result.schema.broken_by.axioms),
    }
    return replace(
        manifest,
        counts=counts,
        quality=learning.quality,
        precision=stated_precision(result),
        completeness=overall_completeness(graph, learning.completeness),
        notes=(*learning.notes, *comparison.notes),
    )


def _recorded_settings(
    graph: KnowledgeGraph, options: EnrichOptions, earlier: Result | None
) -> dict[str, Any]:
    """Give the settings as they will be read back from JSON, with no path in them."""
    encoder = options.encoder
    record = {name: value for name, value in asdict(options.settings).items() if name != "seed"}
    record |= {
        "encoder": encoder and (Path(encoder).name if Path(encoder).exists() else encoder),
        "strictness": options.strictness,
        "reading": asdict(graph.options),
    }
    if earlier:
        record |= {name: earlier.manifest.settings[name] for name in ("model", "encoder")}
    return dict(json.loads(json.dumps(record, default=float)))


def _inputs(
    graph: KnowledgeGraph, options: EnrichOptions, decisions: Decisions, earlier: Result | None
) -> Iterator[Input]:
    for source in graph.sources:
        yield Input("graph", *source)
    files = {
        "vectors": [Path(options.vectors)] if options.vectors else [],
        "corpus": text_files(options.corpus) if options.corpus else [],
    }
    for role, paths in files.items():
        yield from (Input(role, p.name, Checksum.of(p).sha256) for p in paths if p.is_file())
    if decisions:
        digest = hashlib.sha256(json.dumps(decisions.to_json()).encode())
        yield Input("decisions", "decisions", digest.hexdigest())
    if earlier:
        yield Input("model", "an earlier result", replace(earlier.manifest, files={}).fingerprint)
