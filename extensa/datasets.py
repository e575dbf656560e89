"""Graphs to try extensa on: the bundled example, and a sample of Freebase.

The sample joins the types of FB15kET (Moon et al. 2017, as cleaned for CET), the training
relations of FB15k-237, names and descriptions from KG-BERT and Wikidata, and the subclass axioms
that GrailQA took from Freebase's schema. It is built from their authors' public files.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from extensa import ontologies
from extensa.kg._base.atomic import replacing_file
from extensa.kg._base.errors import InputError
from extensa.kg.namespaces import RDF, RDFS, SKOS

if TYPE_CHECKING:
    from extensa.kg.graph import KnowledgeGraph

FREEBASE = "http://rdf.freebase.com/ns/"
GITHUB = "https://raw.githubusercontent.com"

_CET = "CCIIPLab/CET/b85de91aef0ef3f0ea6a9beb4308586c4544e2bd/data/FB15kET/clean"
_FB15K = "villmow/datasets_knowledge_embedding/9e392453d6804d1f51c13e5650ae58ed48b638d5"
#: Each public file's folder on GitHub, and its SHA-256.
UPSTREAM = {
    "ET_train.txt": (_CET, "9508bf54fd54a55a8dbdd3b39add935c8c8612b6c0b0ca2a0821c16cb4d6796e"),
    "ET_valid.txt": (_CET, "ba2bae5af674e468ed1f476cd73b61621d4aa499ea7741463327af5c9f03e62a"),
    "ET_test.txt": (_CET, "9298e06e83e5d0b98c76e3a437894f2a0eae576aaf433955d81e6a70389b36ca"),
    "train.txt": (
        f"{_FB15K}/FB15k-237",
        "61099230e4439f90885ca9767739e31e8e32f54736fa1c35952b27997bc7c08a",
    ),
    "entity2wikidata.json": (
        f"{_FB15K}/FB15K",
        "80e74bb002fb9ca0ecd3d63879a3a51121db855d312a101917a1ffb6aed2fea9",
    ),
    "FB15k_mid2name.txt": (
        "yao8839836/kg-bert/0b8f625108efcb9b43603b6840f2548ff3d3c973/data/FB15K",
        "4da94b8059a83bc7e08c832f573d34221d38e85030576e332a0d0e9726d13d73",
    ),
    "fb_types": (
        "dki-lab/GrailQA/bc15df916ca4101f773722151c90ba3f9eff9df5/ontology",
        "d7ccacde076ddb2f71de450c5670e279ea0ad4e73d274d08af9e237c765fa8ea",
    ),
}

_SPLITS = {"validation": "ET_valid.txt", "test": "ET_test.txt"}


def example_files() -> list[Path]:
    """Give the graph and the ontology of the model-written example.

    >>> [path.name for path in example_files()]
    ['example-graph.ttl', 'example-ontology.ttl']
    """
    folder = Path(ontologies.__file__).parent
    return [folder / "example-graph.ttl", folder / "example-ontology.ttl"]


def example() -> KnowledgeGraph:
    """Load the example: 510 well-known people, organisations and places, with planted faults."""
    from extensa.kg.graph import KnowledgeGraph

    return KnowledgeGraph.from_files(*example_files())


def freebase(*, ontology: bool = True) -> KnowledgeGraph:
    """Load the Freebase sample: 14,951 entities, 3,584 classes and 457,088 triples.

    :param ontology: whether to add Freebase's subclass axioms. Published results on entity typing
        do without them.
    :raises InputError: as :func:`freebase_files` does.
    """
    from extensa.kg.graph import KnowledgeGraph

    return KnowledgeGraph.from_files(*freebase_files()[: 2 if ontology else 1])


def freebase_files(*, mirror: str = GITHUB) -> list[Path]:
    """Give the graph and the ontology of the Freebase sample.

    If ``EXTENSA_DATA`` is set, they come from its folder ``freebase``, or are built from the
    public files in ``freebase/upstream``. Otherwise those are downloaded (32 MB), once, into the
    user's cache folder.

    :param mirror: a server that has the files under the same paths as GitHub.
    :raises InputError: if a file is absent, can't be downloaded or fails its checksum.
    """
    names = ["graph.ttl.gz", "ontology.ttl"]
    given = _given_folder()
    if given and all((given / name).is_file() for name in names):
        return [given / name for name in names]
    graph, ontology = (_cache_folder() / name for name in names)
    if not graph.is_file():
        _write_turtle(_graph_triples(mirror), graph)
    if not ontology.is_file():
        _write_turtle(_ontology_triples(mirror), ontology)
    return [graph, ontology]


def freebase_pairs(
    split: Literal["validation", "test"], *, mirror: str = GITHUB
) -> list[tuple[str, str]]:
    """Give FB15kET's held-out memberships, which the sample lacks, as entity and class IRIs.

    :raises InputError: as :func:`freebase_files` does.
    """
    if split not in _SPLITS:
        raise InputError(f"There is no split {split!r}. Choose {' or '.join(_SPLITS)}.")
    return [(_iri(entity), _iri(class_)) for entity, class_ in _rows(_SPLITS[split], mirror)]


def _given_folder() -> Path | None:
    folder = os.environ.get("EXTENSA_DATA")
    return Path(folder) / "freebase" if folder else None


def _cache_folder() -> Path:
    import pooch

    return Path(pooch.os_cache("extensa")) / "freebase"


def _upstream_text(name: str, mirror: str) -> str:
    """Read one of the public files, and check it."""
    import pooch

    folder, checksum = UPSTREAM[name]
    if given := _given_folder():
        path = given / "upstream" / name
        if not path.is_file() or pooch.file_hash(str(path)) != checksum:
            raise InputError(
                f"{path}: this file of the Freebase sample is absent or altered. "
                "Restore it, or unset EXTENSA_DATA to download the sample."
            )
    else:
        url = f"{mirror}/{folder}/{name}"
        try:
            path = Path(pooch.retrieve(url, checksum, name, _cache_folder() / "upstream"))
        except (OSError, ValueError) as error:
            raise InputError(
                f"{url} could not be downloaded: {error}\n"
                "Try again, or put the file in freebase/upstream/ under a folder that "
                "EXTENSA_DATA names."
            ) from error
    return path.read_text(encoding="utf-8")


def _rows(name: str, mirror: str) -> list[list[str]]:
    return [line.split("\t") for line in _upstream_text(name, mirror).splitlines()]


def _iri(path: str) -> str:
    """Spell a Freebase path as Freebase's RDF dump does.

    >>> _iri("/m/0100mt")
    'http://rdf.freebase.com/ns/m.0100mt'
    """
    return FREEBASE + path[1:].replace("/", ".")


def _graph_triples(mirror: str) -> Iterator[tuple[str, str, str]]:
    for entity, class_ in _rows("ET_train.txt", mirror):
        yield _iri(entity), RDF + "type", _iri(class_)
    for subject, relation, object_ in _rows("train.txt", mirror):
        yield _iri(subject), _iri(relation), _iri(object_)
    for entity, name in _rows("FB15k_mid2name.txt", mirror):
        yield _iri(entity), RDFS + "label", name.replace("_", " ")
    for entity, item in json.loads(_upstream_text("entity2wikidata.json", mirror)).items():
        if item["description"]:
            yield _iri(entity), RDFS + "comment", item["description"]
        for alias in item["alternatives"]:
            yield _iri(entity), SKOS + "altLabel", alias


def _ontology_triples(mirror: str) -> Iterator[tuple[str, str, str]]:
    classes = {_iri(class_) for _, class_ in _rows("ET_train.txt", mirror)}
    for line in _upstream_text("fb_types", mirror).splitlines():
        # The lines with no full stop hold doubtful edges.
        if line.endswith(" ."):
            subclass, _, superclass, _ = (FREEBASE + word for word in line.split())
            if {subclass, superclass} <= classes:
                yield subclass, RDFS + "subClassOf", superclass


def _write_turtle(triples: Iterable[tuple[str, str, str]], path: Path) -> None:
    """Write triples whose objects are Freebase IRIs or English text. The file appears whole."""
    import pyoxigraph as ox
    from xopen import xopen

    def term(value: str) -> ox.NamedNode | ox.Literal:
        is_iri = value.startswith(FREEBASE)
        return ox.NamedNode(value) if is_iri else ox.Literal(value, language="en")

    rows = sorted(set(triples))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing_file(path) as draft, xopen(draft, "wb") as stream:
        ox.serialize(
            (ox.Triple(ox.NamedNode(s), ox.NamedNode(p), term(o)) for s, p, o in rows),
            stream,
            ox.RdfFormat.TURTLE,
            prefixes={"fb": FREEBASE, "rdfs": RDFS, "skos": SKOS},
        )
