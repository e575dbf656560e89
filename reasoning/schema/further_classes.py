"""The other classes that hold where a proposal names one.

Where entities have many classes that no axiom relates, the subjects of a property may all be films,
adaptations and ranked items. An ontology needs only the best of these. Shapes describe the data, so
they state the others too.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array, vstack

from extensa.kg._base.arrays import Ints, Sparse
from extensa.kg._base.pairs import join, pack, rank_in_group
from extensa.reasoning.schema.axioms import BOUNDS, AxiomKind, SchemaAxiom, operands_of, roles_of
from extensa.reasoning.schema.evidence import is_credible
from extensa.reasoning.schema.observations import Observations
from extensa.reasoning.schema.required import CREDIBLE_INCLUSION, nearly_all, value_classes
from extensa.reasoning.schema.results import FurtherClasses, SchemaReason

#: The most for one proposal. A much-used value may have a hundred classes.
MAX_FURTHER = 10


def further_classes(
    data: Observations, axioms: Sequence[SchemaAxiom], reasons: Ints
) -> FurtherClasses:
    """Find the smallest classes that hold for a proposed bound, or for a required value.

    None follows from the sound axioms, holds half of the graph, or merely inherits its members.
    Where a role has several proposals, the first gets them.

    :param reasons: the :class:`SchemaReason` of each axiom. The proposed bounds come first.
    """
    firsts: dict[SchemaAxiom, int] = {}
    for row, axiom in compress(enumerate(axioms), reasons == SchemaReason.INDUCED):
        if axiom.kind in (*BOUNDS, AxiomKind.REQUIRED):
            firsts.setdefault(axiom.with_class(-1), row)
    rows = np.array([*firsts.values()], np.int64)
    bounds = [axioms[row] for row in rows if axioms[row].kind in BOUNDS]
    required = [axioms[row] for row in rows[len(bounds) :]]
    cells = vstack([_role_classes(data, bounds), value_classes(data, required)]).tocoo()
    found = FurtherClasses(rows[cells.row], cells.col, cells.data)
    found = found[~np.isin(found.classes, data.schema.deprecated)]

    stated = _stated_classes([*compress(axioms, reasons != SchemaReason.OUTSIDE)], firsts)
    places, classes = np.r_[found.axioms, stated[:, 0]], np.r_[found.classes, stated[:, 1]]
    found = found[data.most_specific(classes, places)[: len(found)]]
    is_new = ~np.isin(
        pack(found.axioms, found.classes), pack(stated[:, 0], data.columns[stated[:, 1]])
    )
    found = found[is_new & (data.is_stated & (2 * data.sizes < data.typed_count))[found.classes]]
    found = found[np.lexsort((data.sizes[found.classes], found.axioms))]
    return found[rank_in_group(found.axioms) < MAX_FURTHER]


def _role_classes(data: Observations, bounds: Sequence[SchemaAxiom]) -> Sparse:
    """Give bound × class: how many nodes of its role lie in the class, where nearly all do.

    Classes under the bound are left out, since they were passed over for it.
    """
    nodes = data.testable(data.role_members(roles_of(bounds))).sign()
    members, operands = np.diff(nodes.indptr).astype(float), operands_of(bounds)
    cells = nearly_all(csr_array(nodes @ data.degrees), members).tocoo()
    cell, place = join(cells.row, operands[:, 0])
    cells.data[cell[data.subclasses.holds(cells.col[cell], operands[place, 1])]] = 0
    cells.data *= is_credible(cells.data, members[cells.row], CREDIBLE_INCLUSION)
    cells.eliminate_zeros()
    return csr_array(cells)


def _stated_classes(sound: Sequence[SchemaAxiom], firsts: dict[SchemaAxiom, int]) -> Ints:
    """Give rows of a proposal, and each class that an axiom states for its nodes or its values.

    :param firsts: the position of each proposal, by its axiom with the class left open.
    """
    stated = defaultdict(list)
    for axiom in sound:
        if axiom.kind in (*BOUNDS, AxiomKind.QUALIFIED) and not axiom.is_union:
            stated[axiom.with_class(-1)].append(axiom.objects[-1])
    rows = []
    for axiom, row in firsts.items():
        rows += [(row, class_) for class_ in stated[axiom]]
        if axiom.kind is AxiomKind.QUALIFIED:
            ranges = stated[SchemaAxiom(AxiomKind.RANGE, axiom.objects[0], (-1,))]
            rows += [(row, class_) for class_ in ranges]
    return np.array(rows, np.int64).reshape(-1, 2)
