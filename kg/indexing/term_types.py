"""Which terms are entities, classes and properties."""

from collections.abc import Mapping

import numpy as np

from extensa.kg._base.arrays import Bools, Ints
from extensa.kg.indexing import vocabulary
from extensa.kg.indexing.axioms import find_axioms
from extensa.kg.indexing.instances import find_instances, find_ontology_terms
from extensa.kg.indexing.predicates import TEXT_ROLES, PredicateRoles, Role, matching_terms
from extensa.kg.namespaces import OWL, RDFS, SKOS
from extensa.kg.quads import Statements
from extensa.kg.readers.options import ReadOptions

#: How many blank nodes in a row are followed from an entity.
BLANK_DEPTH = 3


class TermTypes:
    """What the terms of a graph are, as flags per term.

    An *entity* is an IRI that has a class, or that is linked with one that has. No axiom undoes
    that, so a class can be an entity as well. But a class or property does not become one merely
    by pointing to an entity, such as its author. Any other IRI is an entity if something is said
    of it and nothing shows it to be a class, a property or an ontology, or if a definition names
    it as an individual.

    :ivar axioms: the declared axioms, with terms for indices.
    :ivar typings: the member and class terms of each statement of a type.
    :ivar types: those of each membership that is kept.
    :ivar relations: the subject, predicate and object terms of what is said of entities.
    :ivar blank_relations: the same for the blank nodes that are linked with entities.
    :ivar is_entity: the entities.
    :ivar is_instance: the entities whose types are predicted, unless the options choose others.
    :ivar is_class: the classes that are kept, with or without members.
    :ivar has_members: those with members, kept or not.
    :ivar left_out: the classes that the options leave out.
    :ivar is_modelling: datatypes, and classes such as ``owl:Class`` that only say what a term is.
    :ivar may_be_class: the IRIs that are neither of those two.
    :ivar is_ontology: the ontologies, whose headers describe no entity.
    """

    def __init__(
        self, statements: Statements, options: ReadOptions, prefixes: Mapping[str, str]
    ) -> None:
        mask, is_iri = statements.mask, statements.is_iri
        self.statements = statements
        self.roles = PredicateRoles.assign(statements, options, prefixes)
        self.axioms, in_definitions, individuals = find_axioms(self.roles)
        self.typings = self.roles.pairs(Role.TYPE)
        members, kinds = self.typings.T
        declared = statements.instances(*vocabulary.CLASS_KINDS)
        in_axioms = mask(self.axioms.mentioned("class"), in_definitions, declared)
        self.is_modelling = _modelling_classes(statements, in_axioms | mask(kinds))
        self.is_ontology = is_iri & mask(statements.instances(OWL + "Ontology"))
        eligible = is_iri & ~self.is_ontology
        types = self.typings[eligible[members] & (is_iri & ~self.is_modelling)[kinds]]
        self.has_members = mask(types[:, 1])

        self._find_entities(types, eligible, in_axioms)
        self.is_entity |= eligible & mask(individuals)

        classes = (self.has_members | in_axioms) & is_iri & ~self.is_modelling
        included, excluded = (
            matching_terms(statements, np.flatnonzero(classes), patterns, prefixes, "class")
            for patterns in (options.include_class, options.exclude_class)
        )
        self.is_class: Bools = (included if options.include_class else classes) & ~excluded
        self.left_out: Bools = classes & ~self.is_class
        self.may_be_class: Bools = is_iri & ~self.is_modelling & ~self.left_out
        self.types: Ints = types[self.is_class[types[:, 1]]]

    def _find_entities(self, types: Ints, eligible: Bools, in_axioms: Bools) -> None:
        """Set the entities, the instances among them, and their relations.

        :param eligible: the terms that could be entities.
        :param in_axioms: the terms that are declared as classes, or that axioms use so.
        """
        statements, roles, mask = self.statements, self.roles, self.statements.mask
        typed, properties = mask(types[:, 0]), self.axioms.mentioned("property")
        relations = roles.rows(Role.RELATION)
        relations = relations[eligible[relations[:, 0]]]
        is_own_term = find_ontology_terms(statements, types, relations, properties)
        is_declared = mask(statements.instances(*vocabulary.TERM_KINDS))
        subjects, _, objects = relations.T
        about_terms = is_own_term[subjects] & (is_declared[subjects] | is_declared[objects])
        relations = relations[~about_terms]

        (subjects, _, objects), (members, kinds) = relations.T, self.typings.T
        individual_kinds = mask(statements.find(vocabulary.INDIVIDUAL_KINDS))
        is_individual = mask(members[individual_kinds[kinds]])
        typed_as_term = members[(self.is_modelling & ~individual_kinds)[kinds]]
        surely_term = mask(kinds, statements.quads[:, 1], typed_as_term)
        links_to_typed = mask(subjects[typed[objects]]) & ~surely_term
        near_typed = typed | mask(objects[typed[subjects]]) | links_to_typed

        defined = mask(roles.rows(Role.OTHER)[:, 0]) & ~is_individual
        is_term = surely_term | defined | in_axioms | mask(properties)
        described = mask(subjects, roles.rows(*TEXT_ROLES)[:, 0]) | is_individual
        is_subject = eligible & (near_typed | (described & ~is_term))
        self.relations: Ints = relations[is_subject[subjects]]
        self.is_entity: Bools = is_subject | (eligible & mask(self.relations[:, 2]))
        is_data = self.is_entity & ~is_own_term
        self.blank_relations = _blank_relations(roles, self.relations, is_data)
        self.is_entity |= eligible & mask(self.blank_relations[:, 2])
        self.is_instance = find_instances(
            statements,
            np.r_[self.relations, self.blank_relations],
            candidates=self.is_entity & ~is_own_term,
            typed=typed,
            described=described & ~is_declared & ~self.has_members,
        )


def _modelling_classes(statements: Statements, classes: Bools) -> Bools:
    """Flag the declared datatypes, and the likes of ``owl:Class`` and ``skos:Concept``."""
    namespaces = (*vocabulary.MODELLING_NAMESPACES, SKOS)
    reserved = statements.in_namespaces(np.flatnonzero(classes), namespaces)
    return statements.mask(reserved, statements.instances(RDFS + "Datatype"))


def _blank_relations(roles: PredicateRoles, relations: Ints, is_entity: Bools) -> Ints:
    """Give what is said of the blank nodes that entities point at or that point at entities.

    Their labels count as values. Annotated axioms and the like are no such nodes.
    """
    mask, quads = roles.statements.mask, roles.statements.quads
    is_plain = roles.statements.is_blank & ~mask(roles.rows(Role.OTHER)[:, 0])
    rows = quads[np.isin(roles.of_row, [Role.RELATION, *TEXT_ROLES]) & is_plain[quads[:, 0]], :3]
    subjects, _, objects = rows.T
    reached = mask(relations[is_entity[relations[:, 0]], 2], subjects[is_entity[objects]])
    for _ in range(BLANK_DEPTH - 1):
        reached[objects[reached[subjects]]] = True
    return np.asarray(rows[reached[subjects]])
