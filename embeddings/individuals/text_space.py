"""The counts of a text's individuals, and their vectors in the contexts of a background."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from extensa.embeddings.individuals.count_space import Space, ppmi
from extensa.embeddings.individuals.measures import DEFAULT_M, DEFAULT_P, Measures, strongest
from extensa.embeddings.text.ner import Mentions, count_words, positions_in_window
from extensa.embeddings.text.tokenizer import Text
from extensa.kg._base.arrays import Floats, Ints, Sparse


class TextSpace:
    """The space of one text, whose contexts are all its content words, beside a background."""

    def __init__(self, text: Text, background: Space) -> None:
        self.text, self.background = text, background
        self.words = text.spell(text.content_words.tolist())
        frequencies = text.frequencies[text.content_words]
        self.base_rates: Floats = frequencies / max(frequencies.sum(), 1)
        rows = np.array([background.index.get(word, -1) for word in self.words], int)
        self._shared = np.flatnonzero((rows >= 0) & (rows < len(background.contexts)))
        self._columns = rows[self._shared]

    @cached_property
    def measures(self) -> Measures:
        """The measures, in the background."""
        return Measures(self.background)

    def count(self, mentions: Mentions, entities: int) -> Sparse:
        """Give entity × word: how often each word is in the window of the entity's mentions."""
        near = positions_in_window(self.text, mentions)
        return mentions.grouping(entities) @ count_words(self.text, near, self.words)

    def in_background(self, weights: Floats | Ints) -> Floats:
        """Move weights from the text's words to the background's contexts, dropping the others."""
        moved = np.zeros(len(self.background.contexts))
        moved[self._columns] = weights[self._shared]
        return moved

    def plain(self, counts: Ints) -> Floats:
        """Give the PPMI of some counts in the text, over the background's contexts, unit length."""
        vector = self.in_background(ppmi(csr_array(counts[None]), self.base_rates).toarray()[0])
        return vector / (np.linalg.norm(vector) or 1)

    def contextualised(
        self, counts: Ints, kind: str, m: int = DEFAULT_M, p: float = DEFAULT_P
    ) -> Floats:
        """Give a kind's vector, reweighted towards the strongest contexts of some counts."""
        contexts = strongest(self.plain(counts))
        return self.measures.contextualise(contexts, self.background.vector(kind), m, p)
