"""Replicate Herbelot's talk with controls, and measure kinds, identity and the building of a space.

    EXTENSA_DATA=... python benchmarks/individuals.py [--background SAVED_SPACE]

With a saved space, the build is not timed. No weight was fitted on the three novels.
"""

import argparse
import csv
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from extensa.embeddings.individuals.identity_vectors import identity_vectors
from extensa.embeddings.individuals.text_space import TextSpace
from extensa.embeddings.text.corpus import read_corpus
from extensa.individuals.api import Individuals, Space

DATA = Path(os.environ["EXTENSA_DATA"])
PRIDE, WILLOWS = "pride_and_prejudice", "wind_in_the_willows"
TALK = {
    PRIDE: dict.fromkeys(["Darcy", "Bingley", "Collins", "Denny"], "man")
    | dict.fromkeys(["Elizabeth", "Jane"], "woman"),
    WILLOWS: {name: name.lower() for name in ("Toad", "Rat", "Mole", "Badger")},
}
GENTLEMEN = ("Darcy", "Bingley", "Collins", "Denny")
#: Halves of mentions are matched among this many of a novel's most mentioned characters.
CHARACTERS = 8


def show(title, header, rows):
    """Print a Markdown table."""
    print(f"\n## {title}\n")
    for row in header, ["---"] * len(header), *rows:
        print("|", " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in row), "|")


def timed(work, *arguments):
    """Give the wall seconds, CPU seconds and peak gigabytes of some work in this process."""
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    scale = 1e9 if sys.platform == "darwin" else 1e6
    return time.perf_counter() - wall, time.process_time() - cpu, peak / scale


def build(path):
    """Build and save the background."""
    return timed(lambda: Space.from_corpus(DATA / "background").save(path))


def word2vec():
    """Time gensim's count of the vocabulary and one epoch, on the same files split at spaces."""
    from gensim.models import Word2Vec

    def sentences():
        for block in read_corpus(DATA / "background"):
            words = block.lower().split()
            yield from (words[at : at + 10_000] for at in range(0, len(words), 10_000))

    model = Word2Vec(workers=1)
    counting = timed(lambda: model.build_vocab(sentences()))
    training = timed(lambda: model.train(sentences(), total_examples=model.corpus_count, epochs=1))
    return counting, training


def race(path):
    """Build the background, and compare that with gensim, each in a fresh process."""
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        ours, (counting, training) = (
            pool.submit(build, path).result(),
            pool.submit(word2vec).result(),
        )
    show(
        "Building the background, on one worker",
        ["", "Wall s", "CPU s", "Peak GB", "Wall time over the epoch's"],
        [
            [name, *figures, figures[0] / training[0]]
            for name, figures in {
                "extensa, from files to a saved space": ours,
                "Word2Vec, one epoch": training,
                "Word2Vec, counting its vocabulary first": counting,
            }.items()
        ],
    )


def talk(novels):
    """Print the talk's tables, beside a wrong kind and random contexts."""
    random = np.random.default_rng(0)
    rows, passed = [], defaultdict(lambda: np.zeros(2, int))
    for book, characters in TALK.items():
        for name, kind in characters.items():
            portrait = novels[book].portrait(name, kind)
            contexts = random.permutation(len(portrait.of_kind))
            vector = portrait.measures.contextualise(contexts, portrait.of_kind)
            plain, contextualised = portrait.tests()
            tests = {
                "Plain": plain,
                "Contextualised": contextualised,
                "Wrong kind": novels[book].portrait(name, "cabbage").tests()[1],
                "Random contexts": replace(portrait, contextualised=vector).tests()[1],
            }
            cells = [f"{t.first} {t.invcl:.2f}; {t.coherence:.2f}" for t in tests.values()]
            rows.append([name, f"{kind} {plain.kind_coherence:.2f}", *cells])
            for label, test in tests.items():
                passed[label] += [test.kind_rank == 1, test.coherence > test.kind_coherence]
    for at, label in enumerate(["Given kind first", "More coherent than it"]):
        rows.append([label, "", *(f"{counts[at]} of 10" for counts in passed.values())])
    header = ["Name", "Kind, coherence", *passed]
    show("The talk: first noun by invCL, its invCL; coherence", header, rows)


def pluralities(novel):
    """Print where *gentleman* stands among the neighbours of four gentlemen together."""
    hierarchy = {"gentleman": ["man"], "man": ["person"]}
    four = novel.lattice({"gentleman": GENTLEMEN}, hierarchy=hierarchy).join(*GENTLEMEN)
    measures = four.lattice.text_space.measures
    rows = []
    for label, vector in {
        "Sum of counts": four.vector(),
        "Sum of contextualised vectors": four.contextualised("gentleman"),
        "Mentions activate hypernyms": four.activated(),
    }.items():
        nouns = list(measures.nearest_nouns(vector, ["gentleman"]))
        rank = nouns.index("gentleman") + 1 if "gentleman" in nouns else "over 50"
        rows.append([label, rank, ", ".join(nouns[:4])])
    show("Four gentlemen", ["Vector", "Rank of gentleman", "Nearest nouns"], rows)


def kinds(labels, novels):
    """Print how often the likeliest kind is the labelled one."""
    alone = {book: Individuals(novel.clusters, novel.names) for book, novel in novels.items()}
    rows = []
    for asked in ["man", "woman", "place"], ["man", "woman", "place", "animal"]:
        for label, books in ("given", novels), ("none", alone):
            degrees = np.vstack([books[book].degrees(asked) for book in labels])
            names = np.array([name for book in labels for name in labels[book]])
            truth = np.array([[k == a for a in asked] for b in labels for k in labels[b].values()])
            judged, right = truth.any(axis=1), truth[np.arange(len(truth)), degrees.argmax(axis=1)]
            share = f"{right.sum()} of {judged.sum()} ({right[judged].mean():.0%})"
            best = float(degrees[judged].max(axis=1).mean())
            rows.append([", ".join(asked), label, share, best, ", ".join(names[judged & ~right])])
    show(
        "Kind classification accuracy",
        ["Kinds", "Background", "Right", "Mean best degree", "Missed"],
        rows,
    )


def halves(novel, characters, split):
    """Give each kind of vector for the halves of some characters' mentions, first halves first."""
    clusters, background = novel.clusters, novel.background
    entity_ids = np.full(len(clusters.mentions), 2 * len(characters))
    for place, name in enumerate(characters):
        own = np.flatnonzero(clusters.mentions.entity_ids == novel.names[name])
        entity_ids[own] = place + len(characters) * split(np.arange(len(own)))
    mentions, count = replace(clusters.mentions, entity_ids=entity_ids), 2 * len(characters)
    text_space = TextSpace(clusters.text, background)
    counts = text_space.count(mentions, count + 1)[:count].toarray()
    of_kinds = zip(counts, [*characters.values()] * 2, strict=True)
    groups = mentions.grouping(count + 1)[:count]
    return {
        "Identity vector": identity_vectors(clusters.text, clusters.mentions, groups).toarray(),
        "Plain PPMI": np.array([text_space.plain(row) for row in counts]),
        "Contextualised": np.array([text_space.contextualised(*pair) for pair in of_kinds]),
    }


def identity(labels, novels):
    """Print how often one half of a character's mentions is nearest to the other half."""
    splits = {
        "Earlier and later": lambda order: order >= len(order) / 2,
        "Alternate mentions": lambda order: order % 2,
    }
    matched, chance = defaultdict(lambda: defaultdict(list)), []
    for book, novel in novels.items():
        people = [name for name, kind in labels[book].items() if kind != "place"]
        people.sort(key=lambda name: -novel.clusters.counts[novel.names[name]])
        characters = {name: labels[book][name] for name in people[:CHARACTERS]}
        size = len(characters)
        chance += [1 / size] * size
        for label, split in splits.items():
            for kind, vectors in halves(novel, characters, split).items():
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
                cosines = vectors[:size] @ vectors[size:].T
                for axis in 0, 1:
                    matched[kind][label] += list(cosines.argmax(axis=axis) == np.arange(size))
    rows = [[kind, *(float(np.mean(m)) for m in each.values())] for kind, each in matched.items()]
    title = f"Halves matched, of {len(chance)} characters (chance {np.mean(chance):.2f})"
    show(title, ["Vector", *splits], rows)


def main():
    """Print every table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--background", type=Path)
    saved = parser.parse_args().background
    with tempfile.TemporaryDirectory() as folder:
        if saved is None:
            race(saved := Path(folder, "background.space"))
        background = Space.load(saved)
    labels = defaultdict(dict)
    with (DATA / "novels" / "kinds.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            labels[row["book"]][row["name"]] = row["kind"]
    novels = {
        book: Individuals.from_files(
            DATA / f"novels/{book}.txt", background=background, names=names
        )
        for book, names in labels.items()
    }
    talk(novels)
    pluralities(novels[PRIDE])
    kinds(labels, novels)
    identity(labels, novels)


if __name__ == "__main__":
    main()
