"""The paper's experiment: rank held-out entities for each concept, under three kinds of masking."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from extensa.embeddings.models.base import Settings, Vectors
from extensa.embeddings.models.ontods.network import Inputs, Network, Variant
from extensa.embeddings.models.ontods.training import Hyperparameters, train
from extensa.embeddings.models.ontods.tuning import average_precisions, tune
from extensa.embeddings.paper.dataset import Dataset
from extensa.kg._base.arrays import Floats, Ints
from extensa.kg._base.errors import InputError
from extensa.kg._base.parallel import Executor
from extensa.kg._base.sparse import indicator
from extensa.kg.facts import Facts

BOOTSTRAP_SAMPLES = 10_000

#: Given rows of the data set and what each may see of itself, it scores them for every output.
Scorer: TypeAlias = Callable[[Ints, Inputs], Floats]


class Condition(StrEnum):
    """Which of a test entity's output concepts the model sees, while it predicts one."""

    ALL_BUT_ONE = "all-but-one"
    HALF = "half"
    NONE = "none"


class Result(NamedTuple):
    """One model under one condition.

    :param map: the mean average precision, in per cent.
    :param p_value: of the difference from ONTODS under the same condition.
    :param jaccard: the data set's mean highest Jaccard similarity between concepts.
    """

    model: str
    condition: str
    map: float
    p_value: float | None
    jaccard: float


def run_protocol(
    facts: Facts, vectors: Vectors, dataset: Dataset, settings: Settings, executor: Executor
) -> list[Result]:
    """Train DS, ONTO, ONTODS and the default model, and measure them on the test entities.

    Each model learns from the concepts of the training entities, and from no other type. The
    development entities serve only to tune the networks, if ``settings.trials`` asks for that.

    :raises InputError: if no test entity has any of the outputs.
    """
    rows, outputs = dataset.test, dataset.outputs
    test = dataset.inputs[rows]
    truth = test.types[:, outputs]
    if not truth.nnz:
        raise InputError("No test entity has a concept to predict. Choose a larger root class.")

    scorers: dict[str, Scorer] = {
        variant.name: partial(network_scores, fit_network(dataset, variant, settings, executor))
        for variant in Variant
    }
    scorers["default"] = fit_default(facts, vectors, dataset, settings, executor)

    precisions = {}
    for model, scorer in scorers.items():
        # DS sees no concept in any case, and the paper lists it once.
        for condition in [Condition.ALL_BUT_ONE] if model == "DS" else Condition:
            scores = masked_scores(scorer, rows, test, outputs, condition)
            precisions[model, condition] = average_precisions(truth, scores)

    jaccard = dataset.highest_jaccard()
    return [
        Result(
            model,
            str(condition),
            100 * float(values.mean()),
            None if model == "ONTODS" else bootstrap(values - precisions["ONTODS", condition]),
            jaccard,
        )
        for (model, condition), values in precisions.items()
    ]


def fit_network(
    dataset: Dataset, variant: Variant, settings: Settings, executor: Executor
) -> Network:
    """Train one of the paper's networks on the training entities."""
    settings = replace(settings, model=variant)
    training, development = dataset.inputs[dataset.train], dataset.inputs[dataset.development]
    outputs = len(dataset.outputs)
    chosen = tune(training, development, outputs, Hyperparameters(), settings, executor)
    return train(training, outputs, chosen, settings, executor)


def network_scores(network: Network, rows: Ints, seen: Inputs) -> Floats:
    """Score by a plain forward pass. Given its network, this is a :data:`Scorer`."""
    return network.logits(seen)


def fit_default(
    facts: Facts, vectors: Vectors, dataset: Dataset, settings: Settings, executor: Executor
) -> Scorer:
    """Train the default model on a graph whose only types are the training entities' concepts.

    Unlike the networks, it also reads the relations and the descriptions of all entities.
    """
    from extensa.embeddings.models.default.model import StackedTypeModel

    classes = np.sort(dataset.concepts)  # facts keep their classes in order of name
    by_name = np.argsort(dataset.concepts)
    holders, held = dataset.inputs.types[dataset.train][:, by_name].nonzero()
    shape = len(facts.entities), len(classes)
    types = indicator(dataset.entities[dataset.train][holders], held, shape)
    model = StackedTypeModel.fit(
        replace(facts, classes=[facts.classes[each] for each in classes], types=types),
        replace(vectors, classes=vectors.classes[classes]),
        Settings(seed=settings.seed, device=settings.device),
        executor,
    )
    outputs = np.searchsorted(classes, dataset.concepts[dataset.outputs])

    def scorer(rows: Ints, seen: Inputs) -> Floats:
        held = seen.types[:, by_name].sorted_indices()
        pairs = np.repeat(np.arange(len(rows)), len(outputs)), np.tile(outputs, len(rows))
        found = model.predict_as(dataset.entities[rows], held, indicator(*pairs, held.shape), top=0)
        return np.asarray(replace(found, degree=found.support).matrix[:, outputs].toarray())

    return scorer


def masked_scores(
    scorer: Scorer, rows: Ints, inputs: Inputs, outputs: Ints, condition: Condition
) -> Floats:
    """Score each row for each output, from inputs in which that output is always zero.

    All models go through this one function, so none is ever shown what it is asked. *Half* puts
    the outputs, which are in order of size, alternately into two groups.
    """
    if condition is Condition.ALL_BUT_ONE:
        # One copy of a row serves the outputs that it lacks, and one more each that it has.
        holders, held = inputs.types[:, outputs].nonzero()
        copies = np.concatenate([np.arange(len(rows)), holders])
        types = inputs.types[copies]
        types = types - indicator(len(rows) + np.arange(len(held)), outputs[held], types.shape)
        scored = scorer(rows[copies], Inputs(inputs.vectors[copies], types))
        scores = scored[: len(rows)]
        scores[holders, held] = scored[len(rows) + np.arange(len(held)), held]
        return scores

    scores = np.empty((len(rows), len(outputs)), np.float32)
    halves = [slice(0, None, 2), slice(1, None, 2)]
    for group in halves if condition is Condition.HALF else [slice(None)]:
        scores[:, group] = scorer(rows, inputs.masked(outputs[group]))[:, group]
    return scores


def bootstrap(differences: Floats) -> float:
    """Give the two-sided p-value of a paired bootstrap test that the mean difference is zero.

    The differences, one per concept, are shifted to a mean of zero and resampled with replacement.
    The p-value is the share of samples whose mean is as far from zero as the observed one.

    >>> bootstrap(np.array([0.1, -0.1, 0.2, -0.2]))
    1.0
    """
    observed = differences.mean()
    shape = BOOTSTRAP_SAMPLES, len(differences)
    samples = np.random.default_rng(0).choice(differences - observed, shape)
    extreme = np.count_nonzero(np.abs(samples.mean(axis=1)) >= abs(observed))
    return (int(extreme) + 1) / (BOOTSTRAP_SAMPLES + 1)
