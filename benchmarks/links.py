"""Link prediction: ranking, calibration, planted errors, and PyKEEN given ten times as long.

python benchmarks/links.py                  every row but the peer's
python benchmarks/links.py freebase         only FB15k-237; likewise bare, wikidata, planted, peer
python benchmarks/links.py --validation     what tuning may look at: other splits and seeds

The peer needs ``pip install pykeen``. Its time and ours are CPU seconds.
"""

import argparse
import os
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from extensa import KnowledgeGraph, datasets
from extensa.embeddings.links.evaluation import link_ranks, measure_links
from extensa.embeddings.links.fit import learn_links
from extensa.embeddings.models.base import Settings
from extensa.kg._base.pairs import match_triples
from extensa.kg._base.parallel import Executor
from extensa.kg.quads import distinct_rows

DATA = Path(os.environ.get("EXTENSA_DATA", "../shared/data"))


def fit(facts):
    """Learn the links, and say how long it took."""
    start = time.process_time()
    return learn_links(facts, Settings(), Executor()), time.process_time() - start


def ranking(ranks):
    """Summarise filtered ranks."""
    hits = " / ".join(f"{np.mean(ranks <= top):.3f}" for top in (1, 3, 10))
    return f"MRR {np.mean(1 / ranks):.4f}, Hits@1/3/10 {hits}"


def freebase(validation, *, bare=False):
    """FB15k-237's published split, with or without the types and the text."""
    graph = datasets.freebase(ontology=False)
    facts, splits = graph.facts, {}
    for name in ("valid", "test"):
        lines = (DATA / "freebase" / "upstream" / f"{name}.txt").read_text().splitlines()
        names = ([f"fb:{path[1:].replace('/', '.')}" for path in line.split()] for line in lines)
        finders = graph.find_entity, graph.find_relation, graph.find_entity
        splits[name] = np.array(
            [[f(n) for f, n in zip(finders, row, strict=True)] for row in names]
        )
    if bare:
        count = len(facts.entities)
        facts = replace(
            facts,
            entities=[f"e{number}" for number in range(count)],
            types=csr_array(facts.types.shape, dtype=np.float32),
            labels=[""] * count,
            aliases=[()] * count,
            descriptions=[""] * count,
        )
    learned, seconds = fit(facts)
    true = np.r_[facts.links, splits["valid"], splits["test"]]
    ranks = link_ranks(learned.model, splits["valid" if validation else "test"], true)
    return f"{ranking(ranks)}; {seconds:.0f} CPU s"


def wikidata_split(validation):
    """Hide a tenth of Wikidata's links."""
    facts = KnowledgeGraph.from_files(DATA / "wikidata" / "graph.ttl.gz").facts
    hidden = np.random.default_rng(1 if validation else 2027).random(len(facts.links)) < 0.1
    return replace(facts, links=facts.links[~hidden]), facts.links[hidden]


def wikidata(validation):
    """Ranking and degrees, where only a hidden link counts as right."""
    facts, hidden = wikidata_split(validation)
    learned, seconds = fit(facts)
    found = measure_links(learned.model, learned.rows.predicted, hidden, hidden)
    sure, rows = found.at(0.9), learned.rows.predicted
    missed = rows.triples[(rows.degree >= 0.9) & (match_triples(rows.triples, hidden) < 0)]
    mirrored = np.mean(match_triples(missed[:, ::-1], facts.links) >= 0)
    return (
        f"MRR {found.mrr:.4f}, Hits@10 {found.hits_at_10:.3f}; calibration error "
        f"{found.calibration_error:.3f}; at 0.9, precision {sure.precision:.3f} of "
        f"{sure.predictions:,} and recall {sure.recall:.3f}; {mirrored:.0%} of the misses are "
        f"asserted the other way round; {seconds:.0f} CPU s"
    )


def planted(validation):
    """Add 1% of wrong links, each a true one with another object of the same relation."""
    random, found = np.random.default_rng(1 if validation else 2027), []
    for name in ("wikidata", "freebase"):
        facts = KnowledgeGraph.from_files(DATA / name / "graph.ttl.gz").facts
        links = facts.links
        wrong = links[random.choice(len(links), len(links) // 100, replace=False)]
        for relation in np.unique(wrong[:, 1]):
            among, objects = wrong[:, 1] == relation, np.unique(links[links[:, 1] == relation, 2])
            wrong[among, 2] = random.choice(objects, among.sum())
        wrong = distinct_rows(wrong[match_triples(wrong, links) < 0])
        learned, _ = fit(replace(facts, links=distinct_rows(np.r_[links, wrong])))
        top = learned.rows.asserted.triples[np.argsort(-learned.suspicion)[: len(wrong)]]
        found.append(f"{name} {np.mean(match_triples(top, wrong) >= 0):.3f}")
    return "share of as many top suspects: " + ", ".join(found)


def peer(validation):
    """Train PyKEEN's ComplEx with inverse triples. It keeps its best epoch on the hidden links."""
    import torch
    from peer import train
    from pykeen.evaluation import RankBasedEvaluator

    facts, hidden = wikidata_split(validation)
    seconds, scores = 10 * fit(facts)[1], []
    shown, hidden = (torch.as_tensor(links, dtype=torch.long) for links in (facts.links, hidden))
    epochs = train(
        shown,
        "ComplEx",
        dimensions=64,
        rate=0.02,
        batch_size=512,
        clock=time.process_time,
        num_entities=len(facts.entities),
        num_relations=len(facts.relations),
        create_inverse_triples=True,
    )
    for model, spent in epochs:
        result = RankBasedEvaluator().evaluate(
            model, hidden, batch_size=512, additional_filter_triples=[shown], use_tqdm=False
        )
        scores.append(result.get_metric("mrr"))
        print(f"  {spent:.0f} s: MRR {scores[-1]:.4f}", flush=True)
        # It stops early once three epochs have brought nothing.
        if spent >= seconds or len(scores) - np.argmax(scores) > 3:
            break
    return f"ComplEx MRR {max(scores):.4f} in {spent:.0f} of {seconds:.0f} CPU s"


def main():
    """Print the rows that are asked for."""
    rows = {"freebase": freebase, "bare": partial(freebase, bare=True), "wikidata": wikidata}
    rows |= {"planted": planted, "peer": peer}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(rows)[:-1])
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.rows:
        print(f"{name}: {rows[name](arguments.validation)}", flush=True)


if __name__ == "__main__":
    main()
