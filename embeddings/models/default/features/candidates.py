"""The pairs of query and class that are worth scoring, and look-ups at those pairs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse


class ClassColumns:
    """Some of a graph's classes as the columns of dense tables, with a last one for all the rest.

    :param classes: distinct, in the order of the columns.
    :param count: how many classes the graph has.
    """

    def __init__(self, classes: Ints, count: int) -> None:
        self.classes = classes
        self.places = np.full(count, len(classes), np.int32)
        self.places[classes] = np.arange(len(classes))

    def followed_by(self, others: Sequence[Ints]) -> ClassColumns:
        """Add a column for each of some more classes that has none."""
        is_new = np.zeros(len(self.places), bool)
        is_new[np.concatenate(others)] = True
        is_new[self.classes] = False
        return ClassColumns(np.append(self.classes, np.flatnonzero(is_new)), len(is_new))

    def dense(self, matrix: Sparse) -> Floats:
        """Turn a matrix with a column for each class of the graph into such a table."""
        entries = matrix.data, self.places.take(matrix.indices), matrix.indptr
        shape = matrix.shape[0], len(self.classes) + 1
        return np.asarray(csr_array(entries, shape).toarray(), matrix.dtype)


class PairIndex:
    """Pairs of a query and a class, in the order of the queries.

    :param count: how many classes the graph has.
    """

    def __init__(self, rows: Ints, classes: Ints, count: int) -> None:
        self.rows, self.classes = rows, classes
        self.columns = ClassColumns(np.flatnonzero(np.bincount(classes)), count)
        self.places = self.columns.places[classes]

    def of_table(self, table: Floats) -> Floats:
        """Give each pair's value in a table of query × distinct class."""
        return np.asarray(table.take(self.rows * table.shape[1] + self.places))

    def of_matrix(self, matrix: Sparse) -> Floats:
        """Give each pair's value in a matrix of query × class."""
        return self.of_table(self.columns.dense(matrix))


def best_classes(
    scores: Floats, columns: ClassColumns, shown: Sparse, wanted: Sparse, top: int
) -> tuple[Ints, Ints, Floats, Bools]:
    """Choose each query's wanted classes, and its ``top`` best that are neither wanted nor shown.

    :param scores: a table of the queries and these columns. It is overwritten.
    :returns: the query, the class and the score of each pair, in the order of the queries, and
        whether its score would have been enough.
    """
    wanted_rows, wanted_classes = wanted.nonzero()
    wanted_scores = scores[wanted_rows, columns.places[wanted_classes]]
    closed_rows, closed_classes = (shown + wanted).nonzero()
    scores[closed_rows, columns.places[closed_classes]] = scores[:, -1] = -np.inf
    first = max(scores.shape[1] - top, 0)
    places = np.argpartition(scores, first - (top == 0), axis=1)[:, first:]
    best = np.take_along_axis(scores, places, axis=1)
    cuts, is_open = best.min(axis=1, initial=np.inf), best > -np.inf
    rows = np.append(wanted_rows, is_open.nonzero()[0])
    order = np.argsort(rows, kind="stable")
    classes = np.append(wanted_classes, columns.classes[places[is_open]])[order]
    rows, chosen = rows[order], np.append(wanted_scores, best[is_open])[order]
    return rows.astype(np.int64), classes.astype(np.int32), chosen, chosen >= cuts[rows]


def with_empty_row(matrix: Sparse) -> Sparse:
    """Add a last row, for look-ups that are to find nothing."""
    starts, (rows, columns) = np.append(matrix.indptr, matrix.indptr[-1]), matrix.shape
    return csr_array((matrix.data, matrix.indices, starts), (rows + 1, columns))
