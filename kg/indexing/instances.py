"""Telling a graph's instances, whose types are predicted, from the other things that it mentions.

An ontology says much about its own terms, and a graph points at pages and records elsewhere.
Neither kind of thing is like the entities that a model learns from. All flags are per term.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from extensa.kg._base.arrays import Bools, Ints, Sparse
from extensa.kg._base.pairs import pack, unpack
from extensa.kg.indexing import vocabulary
from extensa.kg.namespaces import OWL
from extensa.kg.quads import Statements

#: Things count as the ontology's own only if this share of the typed things remains as data.
#: Otherwise the ontology is the data, as where it holds the individuals too.
MIN_DATA_SHARE = 0.1
#: So many things are enough, however large the ontology, if they have a source of their own or
#: are members of its terms. Fewer could be just the authors that an ontology names.
MIN_DATA = 10
#: Instances take part in a relation if the things at that end of it are typed at least this often,
#: relative to all entities, and likewise for a site. A few stray types among outside links
#: stay well below it.
MIN_TYPED_RATIO = 0.1


def with_origins(
    statements: Statements, subjects: Sequence[Ints], schema_sources: Collection[int]
) -> Statements:
    """Record the subjects that only schema files, or only ontologies, describe.

    A source is an ontology if most of its named subjects are declared as classes or properties.

    :param subjects: the distinct subjects of each source.
    :param schema_sources: the positions of the sources that the user named as schema.
    """
    is_declared = statements.mask(statements.instances(*vocabulary.TERM_KINDS))
    named = [terms[statements.is_iri[terms]] for terms in subjects]
    ontologies = {at for at, terms in enumerate(named) if 2 * is_declared[terms].sum() > len(terms)}

    def only_in(chosen: Collection[int]) -> Ints:
        others = statements.mask(*(terms for at, terms in enumerate(named) if at not in chosen))
        return np.flatnonzero(statements.mask(*(named[at] for at in chosen)) & ~others)

    return replace(
        statements, schema_only=only_in(schema_sources), ontology_only=only_in(ontologies)
    )


def find_ontology_terms(
    statements: Statements, types: Ints, relations: Ints, properties: Ints
) -> Bools:
    """Flag the ontology's own terms, though they may have types and links like any entity.

    These are the properties, and what only schema files describe. Provided that enough data is
    left, they are also:

    - what only an ontology describes, unless the data has members of the same class;
    - what serves mainly to describe the ontology's terms;
    - a declared class that has a type, such as a species, unless the data uses a class of that
      type. A class that the data uses, and its like, may well be an instance too (*punning*).

    :param types: the member and class of each membership.
    :param relations: the subject, predicate and object of each link or value.
    :param properties: those that axioms mention.
    """
    mask = statements.mask
    links = relations[statements.is_iri[relations[:, 2]], ::2]
    (subjects, objects), (members, classes) = links.T, types.T
    is_typed = mask(members)
    is_declared = mask(statements.instances(*vocabulary.TERM_KINDS))
    is_property = mask(statements.instances(*vocabulary.PROPERTY_KINDS), properties)
    is_property |= mask(statements.quads[:, 1])
    certain = is_property | _mostly(is_property, types) | mask(statements.schema_only)

    describing = _describing_terms(links, types, is_declared & ~is_typed)
    candidates = is_typed & ~certain
    # A file that looks like an ontology may hold the data too. Then origins tell nothing.
    for origins in (statements.ontology_only, statements.ontology_only[:0]):
        likely = describing | mask(origins) | (is_declared & is_typed)
        is_data = candidates & ~likely
        has_data = mask(classes[is_data[members]])
        linked = mask(objects[is_data[subjects]], subjects[is_data[objects]])
        is_used = has_data | (linked & is_declared)
        metaclasses = mask(classes[(is_used & ~certain)[members]])
        likely &= describing | ~(is_used | mask(members[(metaclasses | has_data)[classes]]))

        apart = is_data if len(origins) else is_data & mask(members[describing[classes]])
        remaining = (candidates & ~likely).sum()
        if remaining >= MIN_DATA_SHARE * candidates.sum() or apart.sum() >= MIN_DATA:
            return certain | likely
    return certain


def _describing_terms(links: Ints, types: Ints, is_term: Bools) -> Bools:
    """Flag what serves to describe terms, such as the tags of classes, and the terms described.

    Links are followed from the terms. Of what they reach, a connected component counts if it has
    more terms than typed things. A typed thing counts if most members of its class do, less
    those that typed things outside point at, since those take part in the data.
    """
    subjects, objects = links.T
    if not is_term[subjects].any():
        return np.zeros_like(is_term)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components, dijkstra

    def digraph(kept: Bools | slice) -> Sparse:
        ends = subjects[kept], objects[kept]
        return csr_array((np.ones(len(ends[0])), ends), (len(is_term), len(is_term)))

    starts = np.unique(subjects[is_term[subjects]])
    reached = np.isfinite(dijkstra(digraph(slice(None)), indices=starts, min_only=True))
    _, components = connected_components(digraph(reached[subjects]), directed=False)
    is_typed = np.bincount(types[:, 0], minlength=len(is_term)) > 0
    found = reached & (np.bincount(components, is_term.astype(int) - is_typed) > 0)[components]

    apart = found.copy()
    apart[objects[is_typed[subjects] & ~found[subjects]]] = False
    return np.where(is_typed, _mostly(apart, types), found)


def _mostly(flags: Bools, types: Ints) -> Bools:
    """Flag the typed things in each of whose classes most members have the flag."""
    members, classes = types.T
    flagged = 2 * np.bincount(classes, flags[members]) > np.bincount(classes)
    mostly = np.bincount(members, minlength=len(flags)) > 0
    mostly[members[~flagged[classes]]] = False
    return mostly


def find_instances(
    statements: Statements, relations: Ints, *, candidates: Bools, typed: Bools, described: Bools
) -> Bools:
    """Flag the entities that are like those with a type.

    One without a type qualifies if it is described, or if it takes part in a relation as typed
    ones do and is on a site that has typed ones. One that is ``owl:sameAs`` a typed entity does
    not, since its types follow by logic.

    :param candidates: the entities that are not the ontology's own terms.
    :param described: those that have text or statements of their own, and are no classes.
    """
    typed = typed & candidates
    subjects, predicates, objects = relations.T
    if (candidates & ~typed & ~described).any():
        ends = np.r_[pack(2 * predicates, subjects), pack(2 * predicates + 1, objects)]
        roles, things = unpack(np.unique(ends[candidates[np.r_[subjects, objects]]]))
        least = MIN_TYPED_RATIO * typed.sum() / candidates.sum()

        def in_typed_group(things: Ints, groups: Ints) -> Bools:
            often = np.bincount(groups, typed[things]) >= least * np.bincount(groups)
            return statements.mask(things[often[groups]])

        named = np.flatnonzero(candidates)
        by_site = in_typed_group(named, _sites(statements, named))
        described = described | (in_typed_group(things, roles) & by_site)
    same = relations[np.isin(predicates, statements.find([OWL + "sameAs"]))][:, ::2]
    is_same_as_typed = statements.mask(same[typed[same[:, ::-1]]])
    return typed | (candidates & described & ~is_same_as_typed)


def _sites(statements: Statements, terms: Ints) -> Ints:
    """Number the hosts of some IRIs. Those without one, such as a table's names, share a number."""
    numbers: dict[str, int] = {}
    hosts = (statements.terms[t].partition("://")[2].partition("/")[0] for t in terms.tolist())
    return np.array([numbers.setdefault(host, len(numbers)) for host in hosts])
