"""The properties and classes whose meaning is known. Each list is in order of preference."""

from extensa.kg.namespaces import OBO, OBO_IN_OWL, OWL, RDF, RDFS, SKOS, STANDARD_PREFIXES, XSD

FB = "http://rdf.freebase.com/ns/"
WDT = "http://www.wikidata.org/prop/direct/"
DCT = "http://purl.org/dc/terms/"
_DC = "http://purl.org/dc/elements/1.1/"
_FOAF = "http://xmlns.com/foaf/0.1/"
_SCHEMA = ("https://schema.org/", "http://schema.org/")
_SHACL = "http://www.w3.org/ns/shacl#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_WIKIBASE = "http://wikiba.se/ontology#"

#: Prefixes that options may use although no file declares them.
KNOWN_PREFIXES = STANDARD_PREFIXES | {
    "fb": FB,
    "wd": "http://www.wikidata.org/entity/",
    "wdt": WDT,
    "obo": OBO,
    "oboInOwl": OBO_IN_OWL,
    "dc": _DC,
    "dct": DCT,
    "dcterms": DCT,
    "foaf": _FOAF,
    "schema": _SCHEMA[0],
}

TYPE = (RDF + "type", WDT + "P31", FB + "type.object.type", f"^{FB}type.type.instance")
SUBCLASS = (RDFS + "subClassOf", WDT + "P279", FB + "freebase.type_hints.included_types")
AXIOM = (
    *(RDFS + name for name in ("domain", "range", "subPropertyOf")),
    *(OWL + name for name in ("equivalentClass", "disjointWith", "disjointUnionOf")),
    *(OWL + name for name in ("equivalentProperty", "inverseOf")),
)
LABEL = (
    SKOS + "prefLabel",
    RDFS + "label",
    FB + "type.object.name",
    *(schema + "name" for schema in _SCHEMA),
    _FOAF + "name",
    DCT + "title",
    _DC + "title",
)
ALIAS = (
    SKOS + "altLabel",
    FB + "common.topic.alias",
    *(schema + "alternateName" for schema in _SCHEMA),
    OBO_IN_OWL + "hasExactSynonym",
)
DESCRIPTION = (
    RDFS + "comment",
    SKOS + "definition",
    FB + "common.topic.description",
    *(schema + "description" for schema in _SCHEMA),
    DCT + "description",
    _DC + "description",
    OBO + "IAO_0000115",
    "http://dbpedia.org/ontology/abstract",
)
#: The properties whose objects are text.
TEXT = (*LABEL, *ALIAS, *DESCRIPTION)

#: SKOS-XL states a label through a resource, whose literal form is the text.
XL_LABEL = _SKOS_XL + "prefLabel"
XL_ALIAS = _SKOS_XL + "altLabel"
XL_LITERAL_FORM = _SKOS_XL + "literalForm"

#: Naming one of these as a subclass property names the other too, read backwards.
INVERSES = {SKOS + "broader": SKOS + "narrower"}

#: Their classes say what kind of term something is, and their properties how terms relate.
MODELLING_NAMESPACES = (
    RDF,
    RDFS,
    OWL,
    XSD,
    _WIKIBASE,
    _SHACL,
    _SKOS_XL,
    "http://www.w3.org/2003/11/swrl#",
)
#: Of those properties, the ones that link entities like any other.
PLAIN_RELATIONS = (OWL + "sameAs", RDFS + "seeAlso", RDFS + "member", RDF + "value")
#: Wikidata states each fact again through a statement node, types and subclasses included.
WIKIDATA_PROPERTIES = "http://www.wikidata.org/prop/"

#: How the properties end that name a replacement, in Dublin Core, Brick, schema.org and OBO.
REPLACED_BY = ("isReplacedBy", "replacedBy", "supersededBy", "IAO_0100001")
CLASS_KINDS = (OWL + "Class", RDFS + "Class", OWL + "DeprecatedClass")
PROPERTY_KINDS = (
    RDF + "Property",
    *(f"{OWL}{kind}Property" for kind in ("Object", "Datatype", "Annotation")),
    _SHACL + "PropertyShape",
)
#: What the terms of an ontology are declared as.
TERM_KINDS = (*CLASS_KINDS, *PROPERTY_KINDS, RDFS + "Datatype", _SHACL + "NodeShape")
#: What an untyped entity may be declared as.
INDIVIDUAL_KINDS = (OWL + "NamedIndividual", OWL + "Thing", RDFS + "Resource", _WIKIBASE + "Item")
