"""What every source of vectors offers, and the text that it is given."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from extensa.embeddings.models.base import Vectors
from extensa.kg._base.arrays import Floats
from extensa.kg._base.parallel import Executor
from extensa.kg.facts import Facts
from extensa.kg.namespaces import local_words, readable

_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"[a-z][A-Z]")


class Embedder(ABC):
    """Puts entities and new text into one space. A row is of unit length, or zero if unknown.

    Each subclass is a dataclass, whose fields a result stores.
    """

    @abstractmethod
    def embed_facts(self, facts: Facts, executor: Executor) -> Vectors:
        """Embed the entities and classes of a graph, or of a newer version of it."""

    @abstractmethod
    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """Embed names or descriptions, in the space of :attr:`Vectors.texts`."""


def entity_names(facts: Facts) -> list[str]:
    """Give each entity's label, or else the words in its name."""
    pairs = zip(facts.entities, facts.labels, strict=True)
    return [label or _name_in_words(entity) for entity, label in pairs]


def _name_in_words(entity: str) -> str:
    """Keep the letter case, which word vectors heed, unless it is all that separates the words."""
    name = readable(entity)
    run_together = name != entity and " " not in name and _CAMEL_HUMP.search(name)
    return local_words(entity) if run_together else name.replace("_", " ")


def class_names(facts: Facts) -> list[str]:
    """Give the words in each class's name. Its label belongs to the schema, and is never used."""
    return [local_words(name) for name in facts.classes]


def words_of(text: str) -> list[str]:
    """Split text into runs of letters and digits.

    >>> words_of("St. Mary's_Church (1850)")
    ['St', 'Mary', 's', 'Church', '1850']
    """
    return _WORD.findall(text)
