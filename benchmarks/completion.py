"""Completion quality on Freebase: ranking, calibration, untyped entities and planted errors.

python benchmarks/completion.py                 every row of the table
python benchmarks/completion.py published       only FB15kET; likewise encoder, even, ...
python benchmarks/completion.py ablation        FB15kET validation without each input
python benchmarks/completion.py --validation    what tuning may look at: other splits and seeds
"""

import argparse
import csv
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, diags_array

from extensa import datasets, enrich
from extensa.curation.decisions import Decisions
from extensa.curation.statements import Kind, Statement
from extensa.embeddings.evaluation.metrics import hide, measure
from extensa.embeddings.evaluation.precision import SURE
from extensa.embeddings.evaluation.results import Source
from extensa.embeddings.models.base import Settings
from extensa.embeddings.models.error_detection import most_suspect
from extensa.embeddings.models.fit import learn
from extensa.embeddings.vectors.sources import Sources, embed
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import holds, indicator
from extensa.kg.memberships import Status

JUDGED = 100


class Freebase:
    """The experiments, each of which gives one line of results."""

    def __init__(self, validation):
        self.graph = datasets.freebase(ontology=False)
        self.train = self.graph.facts
        self.splits = {name: self._matrix(name) for name in ("validation", "test")}
        self.split = "validation" if validation else "test"
        self.seed = 1 if validation else 2027
        types = self.train.types + sum(self.splits.values())
        self.everything = replace(self.train, types=indicator(*types.nonzero(), types.shape))

    def _matrix(self, split):
        graph, pairs = self.graph, datasets.freebase_pairs(split)
        indices = np.array([(graph.find_entity(e), graph.find_class(c)) for e, c in pairs])
        return indicator(*indices.T, self.train.types.shape)

    def _learn(self, facts, vectors=None):
        return learn(facts, vectors, Settings(), Executor())

    def _ranking(self, facts, split, vectors=None):
        held_out = self.splits[split]
        predictions = self._learn(facts, vectors).memberships
        found = measure(predictions, held_out, self.everything.types - held_out)
        hits = f"{found.hits_at_1:.3f} / {found.hits_at_3:.3f} / {found.hits_at_10:.3f}"
        return f"{split} MRR {found.mrr:.4f}, Hits@1/3/10 {hits}"

    def _degrees(self, learning, facts, hidden):
        found = measure(learning.memberships, hidden, facts.types)
        sure, sizes = found.at(SURE), facts.types.sum(axis=0)
        precision = f"{sure.precision:.3f}" if sure.predictions else "none"
        return (
            f"MRR {found.mrr:.4f}, calibration error {found.calibration_error:.3f}, "
            f"at 0.9 precision {precision} and recall {sure.recall:.3f}, completeness "
            f"{sizes.sum() / (sizes / learning.completeness).sum():.3f} "
            f"(true {facts.types.nnz / (facts.types.nnz + hidden.nnz):.3f})"
        )

    def published(self):
        """FB15kET, defaults."""
        return self._ranking(self.train, self.split)

    def encoder(self):
        """FB15kET with all-MiniLM-L6-v2."""
        sources = Sources(encoder="sentence-transformers/all-MiniLM-L6-v2")
        vectors = embed(self.train, sources, Settings(), Executor()).vectors
        return self._ranking(self.train, self.split, vectors)

    def even(self):
        """No text, 20% of all memberships hidden."""
        random = np.random.default_rng(self.seed)
        facts, hidden = hide(without_text(self.everything), 0.2, random)
        return self._degrees(self._learn(facts), facts, hidden)

    def uneven(self):
        """No text, each class missing its own share from 0 to 50%."""
        return "\n  ".join(f"{when}: {line}" for when, line in self.before_and_after_judging())

    def before_and_after_judging(self):
        """Enrich the graph with uneven gaps, and again with the true answers to its sample."""
        random, types = np.random.default_rng(self.seed), self.everything.types
        shares = random.uniform(0, 0.5, types.shape[1])[types.indices]
        shown, hidden = hide(self.everything, shares, random)
        graph = replace(self.graph, entity_texts=without_text(self.graph.entity_texts))
        true = {(graph.entities[e], graph.classes[c]) for e, c in np.transpose(types.nonzero())}
        graph = graph.amended(
            add_types=np.transpose(shown.types.nonzero()),
            remove_types=np.transpose(hidden.nonzero()),
        )
        first = enrich(graph)
        yield "unjudged", self._against(first, true)
        pairs = [pair[:2] for pair in first.sample(size=JUDGED)]
        answers = Decisions({Statement(Kind.TYPE, *pair): pair in true for pair in pairs})
        second = enrich(graph, decisions=answers, reuse=first)
        yield f"after {JUDGED} judged pairs", self._against(second, true)
        for row in second.manifest.precision:
            if row.source is Source.SAMPLE and (row.kind, row.degree) == ("further type", SURE):
                yield "stated at 0.9", f"{row.precision:.3f} ({row.low:.3f} to {row.high:.3f})"

    def _against(self, kb, true):
        """Measure a result against the true pairs that it lacks, of the classes that it has."""
        facts = kb.graph.facts
        entities, classes = (
            {name: index for index, name in enumerate(names)}
            for names in (facts.entities, facts.classes)
        )
        pairs = np.array([(entities[e], classes[c]) for e, c in true if c in classes])
        hidden = indicator(*pairs.T, facts.types.shape) - facts.types
        return self._degrees(kb.learning, facts, hidden)

    def untyped(self):
        """No text, a tenth of the entities stripped of all types."""
        types = self.everything.types
        stripped = np.random.default_rng(self.seed).random(types.shape[0]) < 0.1
        hidden = csr_array(diags_array(stripped.astype(np.float32)) @ types)
        facts = replace(without_text(self.everything), types=types - hidden)
        predictions = self._learn(facts).memberships
        found = measure(predictions[stripped[predictions.entities]], hidden, facts.types)
        return f"MRR {found.mrr:.4f}, calibration error {found.calibration_error:.3f}"

    def planted(self):
        """2% wrong types planted, classes drawn by frequency."""
        random, types = np.random.default_rng(self.seed), self.everything.types
        count = round(0.02 * types.nnz)
        entities = random.integers(types.shape[0], size=2 * count)
        classes = random.choice(types.indices, 2 * count)
        new = np.flatnonzero(~holds(types, entities, classes))[:count]
        wrong = indicator(entities[new], classes[new], types.shape)
        facts = replace(self.everything, types=types + wrong)
        rows = self._learn(facts).memberships
        suspects = rows[most_suspect(rows, facts, wrong.nnz)]
        share = holds(wrong, suspects.entities, suspects.classes).mean()
        return f"{share:.3f} of the top {wrong.nnz:,} suspects are planted"

    def real(self):
        """Nothing hidden: supports against a model-labelled sample of the absent memberships."""
        learning = self._learn(self.everything)
        with Path(__file__).with_name("real-gaps.tsv").open(encoding="utf-8") as stream:
            rows = list(csv.DictReader(stream, delimiter="\t"))
        rows = [row for row in rows if row["model_label"] != "unknown"]
        entities = [self.graph.find_entity(f"fb:{row['entity']}") for row in rows]
        classes = [self.graph.find_class(f"fb:{row['class']}") for row in rows]
        scored = learning.memberships
        support = replace(scored, degree=scored.support).matrix[entities, classes]
        true = np.array([row["model_label"] == "true" for row in rows])
        absent = scored[scored.status == Status.PREDICTED]
        lines = []
        for low, high in pairwise([0, 0.05, 0.2, 0.5, 0.8, 1]):
            among = (support >= low) & (support < high)
            degrees = absent.degree[(absent.support >= low) & (absent.support < high)]
            lines.append(
                f"support {low} to {high}: {len(degrees):,} pairs of mean degree "
                f"{degrees.mean():.2f}; {true[among].sum()} of {among.sum()} labelled true"
            )
        return "\n  ".join(lines)

    def ablation(self):
        """FB15kET without each input."""
        no_links = replace(self.train, links=self.train.links[:0])
        variants = {
            "everything": self.train,
            "no text": without_text(self.train),
            "no relations": no_links,
            "types alone": without_text(no_links),
        }
        lines = [
            f"{name}: {self._ranking(facts, 'validation')}" for name, facts in variants.items()
        ]
        return "\n  ".join(lines)


def without_text(facts):
    """Drop labels, aliases and descriptions."""
    blank = [""] * len(facts.labels)
    return replace(facts, labels=blank, descriptions=blank, aliases=[()] * len(blank))


def headline():
    """Yield the rows of the table of real graphs."""
    freebase = Freebase(validation=False)
    for when, line in freebase.before_and_after_judging():
        yield f"Freebase with uneven gaps, {when}", line
    yield "FB15kET", freebase.published()
    yield "Freebase, a fifth hidden", freebase.even()


def main():
    """Run the chosen experiments."""
    names = ["published", "encoder", "even", "uneven", "untyped", "planted", "real", "ablation"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="*", default=names)
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    freebase = Freebase(arguments.validation)
    for name in arguments.experiments:
        experiment, start = getattr(freebase, name), time.perf_counter()
        result = experiment()
        print(f"{experiment.__doc__} ({time.perf_counter() - start:.0f} s)\n  {result}", flush=True)


if __name__ == "__main__":
    main()
