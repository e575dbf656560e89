"""The vector to recognise an individual by, when two sets of mentions may or may not be of one."""

import numpy as np
from scipy.sparse import hstack

from extensa.embeddings.text.grammar import following
from extensa.embeddings.text.ner import Mentions, count_words, positions_in_window
from extensa.embeddings.text.tokenizer import Text
from extensa.kg._base.arrays import Ints, Sparse
from extensa.kg._base.sparse import unit_rows

#: Observed and expected counts are both raised by this, so that one rare word proves little.
_SMOOTHING = 4


def context_views(text: Text, mentions: Mentions) -> list[tuple[float, Ints]]:
    """Give several views of each mention, as a weight and a row of positions per mention.

    The window's words change with the topic. The other views are more stable: the token before, the
    token after, the three beyond each of those, and the next pronoun. The weights were chosen on 40
    novels, by matching the two halves of each character's mentions.
    """
    starts, ends, steps = mentions.starts[:, None], mentions.ends[:, None], np.arange(1, 4)
    return [
        (1.0, positions_in_window(text, mentions)),
        (0.2, starts - 1),
        (0.2, ends),
        (0.5, np.hstack([starts - 1 - steps, ends + steps])),
        (0.1, following(text.of_class("he she") | text.in_name, ends)),
    ]


def identity_vectors(text: Text, mentions: Mentions, groups: Sparse) -> Sparse:
    """Give a unit vector for each group of mentions. No word of any name is among its dimensions.

    Each view is weighted by max(0, log((observed + 4) / (expected + 4))), where the expectation is
    that of any mention, and the views are joined end to end.

    :param mentions: all those of the text.
    :param groups: group × mention, ones.
    """
    words = text.spell((np.flatnonzero(text.frequencies[1:]) + 1).tolist())
    parts = []
    for weight, positions in context_views(text, mentions):
        each = count_words(text, positions, words)
        part = (groups @ each).astype(np.float64)
        totals = np.repeat(part.sum(axis=1), np.diff(part.indptr))
        expected = totals * each.sum(axis=0)[part.indices] / each.sum()
        part.data = np.log(np.maximum((part.data + _SMOOTHING) / (expected + _SMOOTHING), 1))
        parts.append(unit_rows(part) * np.sqrt(weight))
    return unit_rows(hstack(parts, format="csr"))
