"""The values that a class's members nearly all have: ``C ⊑ r some Thing`` and ``C ⊑ r some D``."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array, vstack

from extensa.kg._base.arrays import Bools, Floats, Ints, Sparse
from extensa.kg._base.pairs import join, pack, unpack
from extensa.kg._base.sparse import holds, indicator
from extensa.kg.quads import distinct_rows
from extensa.reasoning.closure import Reachability
from extensa.reasoning.schema.axioms import AxiomKind, SchemaAxiom
from extensa.reasoning.schema.evidence import Cases, binomial_tail, is_credible, is_worth_proposing
from extensa.reasoning.schema.observations import Observations, column_sums, entries

#: The least inclusion of a proposal, and what the true one must credibly reach.
MIN_INCLUSION, CREDIBLE_INCLUSION = 0.95, 0.8
#: A proposal must be this unlikely by chance. The level is low, since every class is tried with
#: every property.
SIGNIFICANCE = 0.01
#: A broader class sets the rate of chance only if it is this many times as large. A smaller one is
#: mostly the same sample.
POPULATION_RATIO = 5
#: The values in a required class must be the first number and half of the class, or the second
#: and nearly all the values. One much-used value would otherwise make all its classes required.
FEW_VALUES, MANY_VALUES = 3, 10
#: The classes of values are counted for about this many members at a time.
SHARD = 1 << 18


def value_classes(data: Observations, required: Sequence[SchemaAxiom]) -> Sparse:
    """Give axiom × class: how many members have the required value in it, where nearly all do."""
    classes, properties, _ = _rows(required).T
    likely, parts = csr_array(data.degrees.multiply(data.degrees >= 0.5)), []
    ends = np.cumsum(np.diff(data.observed_members.indptr)[data.columns[classes]])
    for rows in np.split(np.arange(len(ends)), np.flatnonzero(np.diff(ends // SHARD)) + 1):
        members = data.observed_members[data.columns[classes[rows]]].tocoo()
        keys = pack(members.col, properties[rows][members.row])
        keys, places = np.unique(keys, return_inverse=True)
        values = indicator(*data.values(*unpack(keys)), (len(keys), len(data.is_typed)))
        weights = csr_array((members.data, (members.row, places)), (len(rows), len(keys)))
        parts.append(nearly_all(weights @ (values @ likely).minimum(1), weights.sum(axis=1)))
    return csr_array(vstack(parts))


def nearly_all(counts: Sparse, members: Floats) -> Sparse:
    """Keep the counts that reach :data:`MIN_INCLUSION` of their row's members."""
    counts.data *= counts.data >= MIN_INCLUSION * np.repeat(members, np.diff(counts.indptr))
    counts.eliminate_zeros()
    return counts.sorted_indices()


def measure_required(data: Observations, axioms: Sequence[SchemaAxiom]) -> Cases:
    """Give a case for each member of each class, with its best value. A gap refutes nothing."""
    classes, properties, fillers = _rows(axioms).T
    cells = data.observed_members[data.columns[classes]].tocoo()
    roles, places = np.unique(2 * properties, return_inverse=True)
    is_plain = fillers[cells.row] < 0
    has_value = holds(data.role_members(roles), places[cells.row], cells.col)
    inside = (is_plain & has_value).astype(np.float32)
    cases = np.flatnonzero(~is_plain)
    at, values = data.values(cells.col[cases], properties[cells.row[cases]])
    np.maximum.at(inside, cases[at], data.degree_of(values, fillers[cells.row[cases[at]]]))
    return Cases(cells.row, cells.col, inside, np.zeros_like(inside), weights=cells.data)


def propose_required(data: Observations, hierarchy: Reachability) -> list[SchemaAxiom]:
    """Find the classes whose members nearly all have a property, as generally as the data shows.

    :param hierarchy: the declared and the proposed subclass axioms, for the rates of chance.
    """
    subjects, sizes = data.stated_roles[::2].sign(), data.observed_members.sum(axis=1, dtype=float)
    counts = csr_array(data.observed_members @ subjects.T).sorted_indices()
    cells = counts.tocoo()
    near = is_worth_proposing(cells.data, sizes[cells.row], MIN_INCLUSION, CREDIBLE_INCLUSION)
    near &= ~np.isin(cells.row, data.schema.deprecated)
    classes, properties, inside = cells.row[near], cells.col[near], cells.data[near]

    # The rate to beat is the highest among the broader classes that fall short of the threshold.
    is_member = column_sums(data.observed_members) > 0
    overall = (subjects @ is_member.astype(float) / max(is_member.sum(), 1))[properties]
    populated = np.flatnonzero(sizes >= POPULATION_RATIO * sizes[classes].min(initial=np.inf))
    row, place = hierarchy.pairs(classes, populated)
    is_population = sizes[populated[place]] >= POPULATION_RATIO * sizes[classes[row]]
    row, above = row[is_population], populated[place[is_population]]
    rates = np.r_[overall, entries(counts, above, properties[row]) / sizes[above]]
    rates *= rates < MIN_INCLUSION
    np.maximum.at(chance := np.zeros(len(classes)), np.r_[np.arange(len(classes)), row], rates)
    found = binomial_tail(inside, sizes[classes], chance) < SIGNIFICANCE
    classes, properties, inside = classes[found], properties[found], inside[found]

    # A class stands for those under it, provided that its other members bear it out too.
    lower, upper = distinct_rows(data.columns[data.schema.subclass_of]).T
    row, edge = join(classes, lower[lower != upper])
    above = upper[lower != upper][edge]
    rest = np.maximum(entries(counts, above, properties[row]) - inside[row], 0)
    others = np.maximum(sizes[above] - sizes[classes[row]], 0)
    is_borne_out = is_credible(rest, others, CREDIBLE_INCLUSION)
    found = ~np.isin(pack(classes, properties), pack(above, properties[row])[~is_borne_out])
    pairs = np.column_stack([classes, properties])[found].tolist()
    required = [SchemaAxiom(AxiomKind.REQUIRED, class_, (p,)) for class_, p in pairs]
    axioms = _most_general(data, [*required, *_qualified(data, required)])
    return [*compress(axioms, ~_is_entailed(data, axioms))]


def _is_entailed(data: Observations, axioms: list[SchemaAxiom]) -> Bools:
    """Tell where the ontology requires as much of the class, or of one above it."""
    ours, required = _rows(axioms), data.schema.required
    declared = np.r_[np.insert(required, 2, -1, axis=1), data.schema.qualified]
    row, place = data.subclasses.pairs(ours[:, 0], declared[:, 0])
    (_, p, wanted), (_, q, given) = ours[row].T, declared[place].T
    is_narrower = (given >= 0) & ((given == wanted) | data.subclasses.holds(given, wanted))
    entails = ((p == q) | data.super_roles.holds(2 * q, 2 * p)) & ((wanted < 0) | is_narrower)
    return np.bincount(row, entails, len(axioms)) > 0


def _rows(axioms: Sequence[SchemaAxiom]) -> Ints:
    """Give rows of class, property, and the class of the value or else -1."""
    return np.array([(*axiom.terms, -1)[:3] for axiom in axioms], np.int64).reshape(-1, 3)


def _qualified(data: Observations, required: list[SchemaAxiom]) -> Iterator[SchemaAxiom]:
    """Name the classes of some required values, where the property's other values differ."""
    properties, places = np.unique(_rows(required)[:, 1], return_inverse=True)
    typed = data.testable(data.role_members(2 * properties + 1))
    counts, cells = csr_array(typed @ data.degrees), value_classes(data, required).tocoo()
    shares = entries(counts, places[cells.row], cells.col) / typed.sum(axis=1)[places[cells.row]]
    is_rare = (shares < CREDIBLE_INCLUSION) & ~np.isin(cells.col, data.schema.deprecated)
    for row in np.unique(cells.row[is_rare]).tolist():
        own = is_rare & (cells.row == row)
        yield from _with_fillers(data, required[row], cells.col[own], cells.data[own], shares[own])


def _with_fillers(
    data: Observations, required: SchemaAxiom, classes: Ints, inside: Floats, shares: Floats
) -> Iterator[SchemaAxiom]:
    """Choose among the classes in which nearly every member has a value.

    If a share q of the property's typed values lie in D, a member with k values has one there by
    chance with probability 1 − (1 − q)ᵏ. Of the classes that beat this, the most specific are taken
    by their information, which is log(1 / q) for each value. Each must add values of its own.
    """
    members = data.observed_members[[data.columns[required.subject]]]
    owners, values = data.values(members.indices, np.full(members.nnz, required.objects[0]))
    total, counts = np.array(members.sum(), float), np.bincount(owners, minlength=members.nnz)
    chance = 1 - members.data @ (1 - shares) ** counts[:, None] / total
    is_fit = (chance < CREDIBLE_INCLUSION) & (binomial_tail(inside, total, chance) < SIGNIFICANCE)
    distinct, places = np.unique(values, return_inverse=True)
    table = data.degrees[distinct][:, classes].toarray() >= 0.5
    enough = max(MANY_VALUES, MIN_INCLUSION * len(distinct))
    is_fit &= table.sum(axis=0) >= (data.sizes[classes] / 2).clip(FEW_VALUES, enough)
    is_fit[is_fit] = data.most_specific(classes[is_fit])
    table, is_explained = table[places], np.zeros(len(values), bool)
    for place in np.argsort(table.sum(axis=0) * np.log(shares), kind="stable"):
        if is_fit[place] and is_explained[table[:, place]].mean() < 0.5:
            is_explained |= table[:, place]
            yield required.with_class(int(classes[place]))


def _most_general(data: Observations, axioms: list[SchemaAxiom]) -> list[SchemaAxiom]:
    """Drop the axioms that hold with the same objects for a class above theirs."""
    classes, stated = _rows(axioms)[:, 0], set(axioms)
    rows, places = data.subclasses.pairs(classes, distinct := np.unique(classes))
    return sorted(
        stated
        - {
            axioms[row]
            for row, above in zip(rows.tolist(), distinct[places].tolist(), strict=True)
            if above != classes[row] and axioms[row]._replace(subject=above) in stated
        }
    )
