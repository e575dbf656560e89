"""From the user's choice of source to the vectors of a graph."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from extensa.embeddings.models.base import Settings, Vectors
from extensa.embeddings.models.registry import MODELS
from extensa.embeddings.text.corpus import Corpus, text_files
from extensa.embeddings.vectors.embedder import Embedder
from extensa.embeddings.vectors.encoder import SentenceEncoder
from extensa.embeddings.vectors.files import load_vectors
from extensa.embeddings.vectors.training import train_on_corpus, train_on_graph
from extensa.embeddings.vectors.words import WordEmbedder
from extensa.kg._base.errors import InputError, InputWarning
from extensa.kg._base.parallel import Executor
from extensa.kg._base.tensor_store import from_tensors, to_tensors
from extensa.kg.facts import Facts


@dataclass(frozen=True, kw_only=True)
class Sources:
    """Where vectors come from. With none of these, they are trained on the graph itself.

    :param vectors: a word2vec, GloVe or fastText file.
    :param encoder: the name or folder of a sentence-transformers model.
    :param corpus: text that mentions the entities. Alone, it also trains the word vectors.
    :raises InputError: if both a file and an encoder are given.
    """

    vectors: str | PathLike[str] | None = None
    encoder: str | None = None
    corpus: Corpus | None = None

    def __post_init__(self) -> None:
        if self.vectors and self.encoder:
            raise InputError("Both word vectors and an encoder were given. Choose one of them.")

    def __bool__(self) -> bool:
        return bool(self.vectors or self.encoder or self.corpus)

    def needed_by(self, model: str) -> bool:
        """Tell whether a model gets vectors. Only DS and ONTODS cannot do without."""
        return MODELS[model].needs_vectors or (bool(self) and MODELS[model].reads_vectors)


@dataclass(frozen=True, eq=False)
class Embedding:
    """A graph's vectors, and what embeds new text in the same space.

    :param coverage: says how many entities got a vector, and from what. Results keep it, so it
        has no more of a path than the last part.
    """

    vectors: Vectors
    embedder: Embedder
    coverage: str


def embed(
    facts: Facts,
    sources: Sources,
    settings: Settings,
    executor: Executor,
    *,
    prefixes: Mapping[str, str] | None = None,
) -> Embedding:
    """Give the entities and classes of a graph their vectors.

    :param prefixes: the graph's namespaces by prefix, for a file keyed by prefixed names.
    :raises InputError: if a source cannot be read.
    """
    corpus = text_files(sources.corpus) if sources.corpus else None
    embedder: Embedder
    if sources.encoder:
        embedder = SentenceEncoder(sources.encoder, device=settings.device)
        source = sources.encoder
    else:
        if sources.vectors:
            executor.report("Reading vectors", 0, 1)
            table, source = load_vectors(sources.vectors), str(sources.vectors)
            executor.report("Reading vectors", 1, 1)
        elif corpus:
            table, source = train_on_corpus(corpus, settings.seed, executor), "the corpus"
        else:
            table, source = train_on_graph(facts, settings.seed, executor), "the graph itself"
        embedder = WordEmbedder.from_keyed_vectors(table, facts, prefixes or {})

    vectors = embedder.embed_facts(facts, executor)
    covered, total = int(vectors.names.any(axis=1).sum()), len(facts.entities)
    coverage = f"{covered:,} of {total:,} entities got a vector from {Path(source).name}"
    if not covered:
        remedy = "Check that it is in the language of the labels, or keyed by entity."
        warnings.warn(f"{coverage}. {remedy}", InputWarning, stacklevel=2)
    if corpus and settings.model == "default":
        from extensa.embeddings.vectors.mention_vectors import mention_vectors

        vectors = replace(vectors, mentions=mention_vectors(facts, corpus))
    return Embedding(vectors, embedder, coverage)


def embedder_to_tensors(embedder: Embedder) -> dict[str, Any]:
    """Give what a result stores of an embedder. For an encoder that is none of its weights."""
    return to_tensors(embedder, omit=("device", "download"))


def embedder_from_tensors(tensors: Mapping[str, Any]) -> Embedder:
    """Rebuild a stored embedder. Its author cannot make us download a model, then or later."""
    if "table" in tensors:
        return from_tensors(WordEmbedder, tensors)
    return from_tensors(SentenceEncoder, tensors, device="cpu", download=False)
