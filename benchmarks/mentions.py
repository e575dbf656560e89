"""Measure whether mentions in a corpus help the default model to type entities that have no type.

    EXTENSA_DATA=... python benchmarks/mentions.py [--background SAVED_SPACE]

The graph has the names of ``tuning-names.tsv`` with their kinds and all above those, and no links.
The corpus is their books. Each third of the entities loses all its types in turn.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from fit_kinds import read_labels
from scipy.sparse import csr_array, diags_array

import extensa
from extensa.embeddings.evaluation.metrics import filtered_ranks
from extensa.embeddings.individuals.count_space import Space
from extensa.embeddings.individuals.measures import DEFAULT_M, DEFAULT_P, strongest
from extensa.embeddings.individuals.text_space import TextSpace
from extensa.embeddings.models.base import Settings, Vectors
from extensa.embeddings.models.fit import learn
from extensa.embeddings.text import lexicon
from extensa.embeddings.text.entity_clusters import EntityClusters
from extensa.embeddings.text.gazetteer import Gazetteer
from extensa.embeddings.text.tokenizer import Text
from extensa.embeddings.vectors.mention_vectors import mention_vectors, reduced
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import unit_rows

FOLDER = Path(os.environ["EXTENSA_DATA"]) / "background"
FOLDS = 3
#: An entity with fewer mentions than this is rare.
RARE = 20


def read_graph():
    """Give the facts and the corpus. A name that books give to different kinds is left out."""
    books = {FOLDER / f"{book}.txt.xz": names for book, names in read_labels().items()}
    books = {path: names for path, names in books.items() if path.exists()}
    kinds = defaultdict(set)
    for names in books.values():
        for name, coarse_type, kind in names:
            kinds[name].add((coarse_type, kind))
    rows = ["entity\tclass"]
    for name, ((coarse_type, kind), *others) in kinds.items():
        above = set() if others else lexicon.hypernyms_of(kind) | lexicon.hypernyms_of(coarse_type)
        # Synonyms have the same nouns above them, and the first stands for all.
        classes = {
            min(n for n in above if lexicon.hypernyms_of(n) == lexicon.hypernyms_of(k))
            for k in above
        }
        rows += [f"{name}\t{noun}" for noun in sorted(classes)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "types.tsv").write_text("\n".join(rows), encoding="utf-8")
        return extensa.KnowledgeGraph.from_files(Path(folder, "types.tsv")).facts, list(books)


def contextualised(facts, corpus, background):
    """Give each entity's mention count, and its contextualised vector with no kind to leak."""
    clusters = EntityClusters.from_text(Text.read(corpus), Gazetteer.from_facts(facts))
    mentions, size = clusters.mentions.reassigned(clusters.known), len(facts.entities)
    text_space = TextSpace(clusters.text, background)
    counts = text_space.count(mentions, size)
    contexts = background.vectors(np.arange(len(background.contexts))).toarray()
    powers = (contexts @ contexts.T) ** DEFAULT_P
    powers /= np.linalg.norm(powers, axis=1, keepdims=True)
    plain = (text_space.plain(counts[[entity]].toarray()[0]) for entity in range(size))
    vectors = np.array([powers[strongest(vector, DEFAULT_M)].sum(axis=0) for vector in plain])
    return np.bincount(mentions.entity_ids, minlength=size), reduced(unit_rows(csr_array(vectors)))


def reciprocal_ranks(facts, mentions):
    """Give the entity and the filtered reciprocal rank of every membership, when it is hidden."""
    size = len(facts.entities)
    folds = np.random.default_rng(0).permutation(size) % FOLDS
    nothing = np.zeros((size, 0), np.float32)
    vectors = None
    if mentions is not None:
        vectors = Vectors(nothing, nothing, np.zeros((len(facts.classes), 0), np.float32), mentions)
    entities, ranks = [], []
    for fold in range(FOLDS):
        hidden = csr_array(diags_array(np.float32(folds == fold)) @ facts.types)
        hidden.eliminate_zeros()
        learning = learn(
            replace(facts, types=facts.types - hidden), vectors, Settings(), Executor()
        )
        entities.append(hidden.nonzero()[0])
        ranks.append(filtered_ranks(learning.memberships, hidden, facts.types))
    return np.concatenate(entities), 1 / np.concatenate(ranks)


def main():
    """Print the mean reciprocal rank with each kind of evidence."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--background", type=Path, default=FOLDER)
    background = Space.open(parser.parse_args().background)
    facts, corpus = read_graph()
    plain = mention_vectors(facts, corpus)
    counts, added = contextualised(facts, corpus, background)
    rare = counts < RARE
    print(f"| Evidence | MRR, all {len(rare)} entities | MRR, the {rare.sum()} rare ones |")
    print("|---|---|---|")
    for label, mentions in {
        "Names alone": None,
        "Mentions": plain,
        "Contextualised vectors": added,
        "Both": np.hstack([plain, added / 2]),
    }.items():
        entities, scores = reciprocal_ranks(facts, mentions)
        print(f"| {label} | {scores.mean():.3f} | {scores[rare[entities]].mean():.3f} |")


if __name__ == "__main__":
    main()
