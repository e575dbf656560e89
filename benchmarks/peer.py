"""PyKEEN on FB15kET, given ten times extensa's time.

    pip install pykeen
    python benchmarks/peer.py [--model ComplEx] [--dimensions 32] [--seconds N] [--validation]

Memberships become triples of one more relation, and the model is trained one-to-all by
cross-entropy. It is scored after each epoch, off the clock, and keeps its best epoch.
"""

import argparse
import time
from functools import partial
from itertools import count

import numpy as np
import torch
from completion import Freebase
from pykeen.models import model_resolver
from pykeen.training import LCWATrainingLoop
from pykeen.triples import CoreTriplesFactory

from extensa.embeddings.evaluation.metrics import filtered_ranks
from extensa.embeddings.models.baselines import best_of


def train(triples, name, *, dimensions, rate, batch_size, clock=time.perf_counter, **factory):
    """Train a PyKEEN model one-to-all. After each epoch, yield it with the seconds spent so far.

    :param factory: the keywords of ``CoreTriplesFactory.create``.
    """
    factory = CoreTriplesFactory.create(torch.as_tensor(triples, dtype=torch.long), **factory)
    model = model_resolver.make(
        name,
        triples_factory=factory,
        embedding_dim=dimensions,
        loss="crossentropy",
        entity_initializer=partial(torch.nn.init.normal_, std=0.1),
        regularizer=None,
        random_seed=0,
    )
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=factory,
        optimizer="adam",
        optimizer_kwargs={"lr": rate},
        automatic_memory_optimization=False,
    )
    options, spent = {"batch_size": batch_size, "use_tqdm": False, "pin_memory": False}, 0.0
    for epochs in count(1):
        start = clock()
        loop.train(factory, epochs, continue_training=epochs > 1, **options)
        spent += clock() - start
        yield model, spent


def triples(facts, *, links):
    """Number the classes after the entities, and make the type relation 0."""
    entities, classes = facts.types.nonzero()
    rows = np.c_[entities, np.zeros_like(entities), classes + len(facts.entities)]
    return np.r_[rows, facts.links + np.array([0, 1, 0])] if links else rows


def mrr(model, freebase, split):
    """Rank the classes by the model's score for the type relation."""
    facts, held_out = freebase.train, freebase.splits[split]

    def scores(entities):
        heads = torch.as_tensor(np.c_[entities, np.zeros_like(entities)], dtype=torch.long)
        with torch.no_grad():
            logits = model.predict_t(heads)[:, len(facts.entities) :]
        return logits.double().softmax(dim=1).numpy()

    predictions = best_of(facts, np.unique(held_out.nonzero()[0]), scores, 1000)
    return np.mean(1 / filtered_ranks(predictions, held_out, freebase.everything.types))


def main():
    """Time extensa, then train the peer."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ComplEx")
    parser.add_argument("--dimensions", type=int, default=32)
    parser.add_argument("--rate", type=float, default=0.02)
    parser.add_argument("--no-links", action="store_true")
    parser.add_argument("--seconds", type=float, help="instead of ten times extensa's time")
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    freebase, seconds = Freebase(arguments.validation), arguments.seconds
    if not seconds:
        start = time.perf_counter()
        result = freebase.published()
        seconds = 10 * (time.perf_counter() - start)
        print(f"extensa, {seconds / 10:.0f} s: {result}", flush=True)

    rows, best = triples(freebase.train, links=not arguments.no_links), (0.0, 0.0)
    settings = {"dimensions": arguments.dimensions, "rate": arguments.rate, "batch_size": 256}
    for epoch, (model, spent) in enumerate(train(rows, arguments.model, **settings), 1):
        if (validation := mrr(model, freebase, "validation")) > best[0]:
            best = (validation, mrr(model, freebase, freebase.split))
        print(f"  epoch {epoch}, {spent:.0f} s: validation MRR {validation:.4f}", flush=True)
        if spent >= seconds:
            break
    print(f"PyKEEN {arguments.model}, {spent:.0f} s: {freebase.split} MRR {best[1]:.4f}")


if __name__ == "__main__":
    main()
