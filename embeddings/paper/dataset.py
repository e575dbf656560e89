"""The paper's data set for one root class: its filters and its split."""

import re
from dataclasses import dataclass

import numpy as np

from extensa.embeddings.models.ontods.network import Inputs
from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg._base.errors import InputError
from extensa.kg._base.options import option
from extensa.kg.facts import Facts

#: The network predicts this many of the commonest concepts.
OUTPUTS = 50
#: A concept needs this many members among the data set's entities.
MIN_MEMBERS = 10

_FREEBASE_CLUTTER = re.compile(
    r"(https?://[\w.]*freebase\.com(/ns)?/|fb:|ns:|/)?((user|m)[./].*|common[./]topic)"
)


@dataclass(frozen=True, kw_only=True)
class Filters:
    """What an entity needs, beside a vector. The defaults are the paper's.

    :param min_concepts: its number of asserted classes, counted before any class is dropped.
    :param min_frequency: its name's frequency in the corpus, if there is one.
    """

    min_concepts: int = option(5, "N", "How many classes an entity needs.", min=1)
    min_frequency: int = option(150, "N", "How often a name must occur in the corpus.", min=0)


@dataclass(frozen=True, eq=False)
class Dataset:
    """The members of a root class that pass the filters, and their concepts.

    :param entities: the graph's index of each row.
    :param concepts: the graph's index of each column, commonest first.
    :param inputs: the vector and the concepts of each row.
    :param train: 60% of the rows.
    :param development: 20% of the rows, for tuning.
    :param test: the other 20%.
    """

    entities: Ints
    concepts: Ints
    inputs: Inputs
    train: Ints
    development: Ints
    test: Ints

    def __str__(self) -> str:
        return (
            f"The data set has {len(self.entities):,} entities ({len(self.train):,} for training, "
            f"{len(self.development):,} for development, {len(self.test):,} for testing) and "
            f"{len(self.concepts):,} concepts, of which {len(self.outputs)} are predicted"
        )

    @property
    def outputs(self) -> Ints:
        """The columns that are predicted."""
        return np.arange(min(OUTPUTS, len(self.concepts)))

    def highest_jaccard(self) -> float:
        """Give the mean over the outputs of the highest Jaccard similarity to another concept.

        The higher it is, the more an entity's other concepts say about the one that is masked.
        """
        types, outputs = self.inputs.types, self.outputs
        shared = (types[:, outputs].T @ types).toarray()
        sizes = types.sum(axis=0)
        similarity = shared / (sizes[outputs, None] + sizes - shared)
        similarity[outputs, outputs] = 0
        return float(similarity.max(axis=1).mean())


def select(
    facts: Facts,
    root: int,
    vectors: Floats,
    *,
    seed: int,
    filters: Filters,
    frequencies: Ints | None = None,
) -> Dataset:
    """Apply the paper's filters to the asserted members of a class, and split them at random.

    :param vectors: of each entity's name, and zero where there is none.
    :param frequencies: of each entity's name in a corpus.
    :raises InputError: if fewer than two concepts are left. It says what each filter kept.
    """
    least_concepts, least_frequency = filters.min_concepts, filters.min_frequency
    needs = {
        "are members": facts.types[:, [root]].sum(axis=1) > 0,
        "of those have a vector": vectors.any(axis=1),
        f"have {least_concepts} classes or more": facts.types.sum(axis=1) >= least_concepts,
    }
    if frequencies is not None:
        needs[f"occur {least_frequency} times in the corpus"] = frequencies >= least_frequency
    passing = np.logical_and.accumulate(list(needs.values()))
    entities = np.flatnonzero(passing[-1])

    types = facts.types[entities]
    concepts = commonest(types)
    concepts = concepts[(types.sum(axis=0)[concepts] >= MIN_MEMBERS) & (concepts != root)]
    concepts = concepts[[not is_freebase_clutter(facts.classes[each]) for each in concepts]]
    if len(concepts) < 2:
        kept = zip(passing.sum(axis=1), needs, strict=True)
        raise InputError(
            f"{facts.classes[root]}: too little is left for the paper's protocol: "
            f"{', '.join(f'{count:,} {need}' for count, need in kept)}, and {len(concepts)} other "
            f"classes have {MIN_MEMBERS} members among those, where 2 are needed. Choose a larger "
            "root class, or lower `min_concepts=` or `min_frequency=`."
        )
    inputs = Inputs(vectors[entities], types[:, concepts].sorted_indices())
    order = np.random.default_rng(seed).permutation(len(entities))
    parts = np.split(order, [round(0.6 * len(order)), round(0.8 * len(order))])
    return Dataset(entities, concepts, inputs, *map(np.sort, parts))


def commonest(types: Sparse) -> Ints:
    """Order the classes by falling size."""
    return np.argsort(-types.sum(axis=0), kind="stable")


def is_freebase_clutter(name: str) -> bool:
    """Recognise Freebase's ``/user`` and ``/m`` types and ``/common/topic``, however spelt.

    >>> is_freebase_clutter("/user/ktrueman/default_domain/official_language")
    True
    >>> is_freebase_clutter("http://rdf.freebase.com/ns/common.topic")
    True
    >>> is_freebase_clutter("http://example.org/user/Admin")
    False
    """
    return bool(_FREEBASE_CLUTTER.fullmatch(name))
