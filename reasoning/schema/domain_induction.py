"""Proposing the domain and the range of each property.

Classes compete by the *size principle* (Tenenbaum and Griffiths 2001): a hypothesis is the
likelier, the smaller the set that holds the sample. The n nodes of a role are taken to be drawn
from class C, but for a share ε of errors that are drawn from all N typed nodes. If k = Σ μC of them
lie in C, the expected log-likelihood ratio against drawing them all from N is about

    L(C) = k log(N / |C|) + (n − k) log ε.

Halving the class gains log 2 per node, and a node outside costs log ε, so a narrower class wins
only if it has hardly more exceptions. Errors fall anywhere, so a class is passed over if its
exceptions gather in another class: it then describes most of the nodes, and bounds nothing.
"""

from collections.abc import Iterator

import numpy as np

from extensa.kg._base.arrays import Floats, Ints, Sparse
from extensa.kg.class_expressions import ClassExpression, Operator
from extensa.reasoning.schema.axioms import BOUNDS, SchemaAxiom, declared_axioms, of_kind, roles_of
from extensa.reasoning.schema.evidence import is_credible
from extensa.reasoning.schema.observations import Observations, column_sums

#: ε, the share of links that are taken to be errors.
ERROR_RATE = 0.001
#: A class holds from this inclusion. The rest may be missing types, which is tested afterwards.
MIN_INCLUSION = 0.85
#: So does one with this share of the triples, since one wrong link adds a node.
MIN_TRIPLE_INCLUSION = 0.95
#: Exceptions gather in a class if they are this share of the nodes, more than gaps and misused
#: links explain, and fall there by chance with a log-probability of this or less.
MIN_GATHERED, GATHERED_CHANCE = 0.03, np.log(0.001)
#: The data cannot choose between two classes whose members have this cosine.
SAME_MEMBERS = 0.8
#: A union is fitted to the data more freely, so it must hold more strictly.
MIN_UNION_INCLUSION = 0.98
#: The true inclusion must credibly reach this. It takes ten nodes with no exception.
CREDIBLE_INCLUSION = 0.75
#: Fewer nodes can do if they have this many links, and lie in a class far smaller than chance.
MIN_LINKS = 20
#: One hypothesis beats another by this log-likelihood: log 20, for the usual 5%.
MARGIN = 3.0
#: A class of this share of another's size is as broad. No sample is needed to choose it instead.
SAME_SIZE = 0.9
#: The most classes for one role. More would list the data, and say nothing general.
MAX_CLASSES = 3


def propose_bounds(data: Observations) -> Iterator[SchemaAxiom]:
    """Give each used role its best classes, or a union, if narrower than what is declared.

    A role whose nodes are mostly untyped gets none, since the axiom would type them all. Nor does
    a property that the ontology also uses on its own terms, which are not tested.
    """
    tested = data.stated_roles.sum(axis=1)
    stated = np.bincount(data.graph.facts.triples()[:, 1], minlength=len(tested) // 2).repeat(2)
    roles = np.flatnonzero(tested > MIN_INCLUSION * stated)
    everything = data.role_members(roles)
    users = data.testable(everything)
    members, total = np.diff(users.indptr), data.typed_count
    is_sample = is_credible(1.0 * members, 1.0 * members, CREDIBLE_INCLUSION)
    is_used = (members > 1) & (tested[roles] >= MIN_LINKS)
    declared = _declared_sizes(data, roles)
    for row in np.flatnonzero((is_sample | is_used) & (2 * members >= np.diff(everything.indptr))):
        cells = slice(*users.indptr[row : row + 2])
        degrees = data.degrees[users.indices[cells]]
        classes = _best_classes(data, degrees, users.data[cells])
        bounds: list[tuple[int, ...]] = [(each,) for each in classes]
        best = bounds[0] if bounds else ()
        is_broad = not best or 2 * data.union_size(best) > total
        if is_sample[row] and is_broad and (union := _best_union(data, degrees, best)):
            bounds = [union]
        for bound in bounds:
            if data.union_size(bound) < SAME_SIZE * declared[row]:
                yield SchemaAxiom.of(BOUNDS[roles[row] % 2], int(roles[row] // 2), *bound)


def _log_likelihood(data: Observations, inside: Floats, sizes: Floats, members: int) -> Floats:
    gains = inside * np.log(data.typed_count / sizes)
    return np.asarray(gains + (members - inside) * np.log(ERROR_RATE))


def _best_classes(data: Observations, degrees: Sparse, uses: Floats) -> list[int]:
    """Choose a class, and then the unrelated ones that the data cannot tell from it.

    It is the most specific class that is as broad as any within a margin of the likeliest.
    Classes that inherit their members do not tie, since they only share a subclass.

    :param degrees: node × class, for the nodes of a role.
    :param uses: how many triples each of them has in it.
    """
    classes, likelihood = _holding_classes(data, degrees, uses)
    sizes, members = data.sizes[classes], data.members[classes]
    counts = column_sums(degrees >= 0.5)[classes]
    is_open = np.ones(len(classes), bool)
    while is_open.any():
        close = is_open & (likelihood >= likelihood[is_open].max() - MARGIN)
        close &= sizes >= SAME_SIZE * sizes[close].max()
        best = _most_specific(data, classes[close], likelihood[close].round(1))
        place = classes.searchsorted(best)
        is_open[place] = False
        shared, gathered = members @ members[[place]].toarray()[0], counts - counts[place]
        chance = gathered * np.log(np.maximum(sizes - shared, 1) / data.typed_count)
        if (is_open & (gathered >= MIN_GATHERED * len(uses)) & (chance < GATHERED_CHANCE)).any():
            continue
        lengths = np.sqrt(members.power(2).sum(axis=1))
        is_tied = is_open & (gathered >= 0) & (shared >= SAME_MEMBERS * lengths * lengths[place])
        is_tied &= data.is_stated[classes] & data.is_stated[best]
        tied = classes[is_tied][np.argsort(-likelihood[is_tied], kind="stable")]
        tied = tied[~data.subclasses.holds(tied, np.full_like(tied, best))]
        tied = np.r_[best, tied]
        return [*tied[data.most_specific(tied)][:MAX_CLASSES].tolist()]
    return []


def _holding_classes(data: Observations, degrees: Sparse, uses: Floats) -> tuple[Ints, Floats]:
    """Give the classes that hold nearly all of a role, and not by chance, with their L(C)."""
    members, inside = len(uses), column_sums(degrees)
    near = inside >= MIN_INCLUSION * members
    near |= uses @ degrees >= MIN_TRIPLE_INCLUSION * uses.sum()
    near[data.schema.deprecated] = False
    classes = np.flatnonzero(near)
    inside, sizes = inside[classes], data.sizes[classes]
    likelihood = _log_likelihood(data, inside, sizes, members)
    # Where nothing beats chance, only a class that holds nearly every typed node is safe.
    is_safe = (likelihood.max(initial=0) > MARGIN) | (sizes >= SAME_SIZE * data.typed_count)
    holds = is_safe & is_credible(inside, np.array(members), CREDIBLE_INCLUSION)
    holds |= likelihood > MARGIN + np.log(len(data.sizes))
    return classes[holds], likelihood[holds]


def _most_specific(data: Observations, classes: Ints, scores: Floats) -> int:
    """Choose a class of the highest score that has no other such class under it."""
    tied = classes[scores == scores.max()]
    return int(tied[data.most_specific(tied)][0])


def _best_union(data: Observations, users: Sparse, rival: tuple[int, ...]) -> tuple[int, ...]:
    """Cover a role's nodes greedily, each time with the class that adds the most information.

    That is the number of nodes that it newly covers, times log(N / |C|). Each class must add more
    than it costs to name one, so that a stray node makes no operand. The union must be likelier
    than the best single class, and at most half its size.
    """
    cells, sizes, total = users.tocoo(), data.sizes, data.typed_count
    rival_size, cost = data.union_size(rival) if rival else total, MARGIN + np.log(len(sizes))
    information = np.log(total / np.maximum(sizes, 1)) * (2 * sizes <= rival_size)
    information[data.schema.deprecated] = 0
    covered, chosen = np.zeros(users.shape[0]), np.empty(0, np.int64)
    for _ in range(MAX_CLASSES):
        added = np.bincount(cells.col, np.maximum(cells.data - covered[cells.row], 0), len(sizes))
        gain = added * information * (added >= 3)
        if gain.max() <= cost:
            break
        best = _most_specific(data, np.arange(len(sizes)), gain)
        chosen = np.r_[chosen[~data.subclasses.holds(chosen, np.full(len(chosen), best))], best]
        covered = np.maximum(covered, users[:, [best]].toarray().ravel())
    union, members = tuple(chosen.tolist()), len(covered)
    if len(union) < 2 or covered.sum() < MIN_UNION_INCLUSION * members:
        return ()
    inside = np.array([covered.sum(), users[:, list(rival)].sum() if rival else members])
    size = data.union_size(union)
    ours, theirs = _log_likelihood(data, inside, np.array([size, rival_size]), members)
    return union if 2 * size <= rival_size and ours - theirs > len(union) * cost else ()


def _declared_sizes(data: Observations, roles: Ints) -> Floats:
    """Give the size of the narrowest bound that the ontology entails for each role, or infinity.

    Whatever a bound entails is at least as large, so it is never proposed.
    """
    graph, bounds = data.graph, of_kind(declared_axioms(data.schema), *BOUNDS)
    for condition, consequence in data.schema.definitions:
        if (
            (condition.operator, consequence.operator) == (Operator.SOME, Operator.CLASS)
            and condition.operands == (ClassExpression(Operator.THING),)
            and condition.name in graph.relations
            and consequence.name in graph.classes
        ):
            terms = graph.relations.index(condition.name), graph.classes.index(consequence.name)
            bounds.append(SchemaAxiom.of(BOUNDS[condition.inverse], *terms))
    rows, implied = data.super_roles.pairs(roles, roles_of(bounds))
    sizes = np.array([data.union_size(bound.objects) for bound in bounds])
    np.minimum.at(narrowest := np.full(len(roles), np.inf), rows, sizes[implied])
    return narrowest
