"""Graphs whose true hierarchy is declared, to train the subsumption networks and to test them."""

import os
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from rdflib import RDFS
from taxonomies import Taxonomy

from extensa import KnowledgeGraph
from extensa.kg._base.arrays import Ints
from extensa.kg._base.pairs import argmin_by_group, look_up
from extensa.kg.quads import distinct_rows
from extensa.reasoning.closure import Reachability, transitive_reduction
from extensa.reasoning.scoring.lexical.wordnet import shipped_wordnet

DATA = Path(os.environ.get("EXTENSA_DATA", ""))
#: The benchmarks use other seeds.
SEED = 100
WORDNET_ROOTS = ["person", "organization", "location", "structure", "communication", "event"]


@cache
def real(*files: str) -> KnowledgeGraph:
    """Read files of the data folder."""
    return KnowledgeGraph.from_files(*(DATA / file for file in files))


def from_rows(
    types: Iterable[tuple[str, str]], axioms: Iterable[tuple[str, str]]
) -> KnowledgeGraph:
    """Build a graph of memberships and subclass axioms."""
    lines = [f"{entity}\trdf:type\t{class_}\n" for entity, class_ in types]
    return from_lines(lines + [f"{lower}\trdfs:subClassOf\t{upper}\n" for lower, upper in axioms])


def from_lines(lines: list[str], *others: Path) -> KnowledgeGraph:
    """Read tab-separated triples, together with some files."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.tsv")
        path.write_text("".join(lines), encoding="utf-8")
        return KnowledgeGraph.from_files(path, *others)


def opaque_names(taxonomy: Taxonomy) -> Ints:
    """Give each class a random number."""
    return np.random.default_rng(SEED).permutation(taxonomy.matrix.shape[1])


def opaque(taxonomy: Taxonomy, *, axioms: bool = True) -> KnowledgeGraph:
    """Turn a taxonomy into a graph whose names and order say nothing."""
    names = opaque_names(taxonomy)
    return from_rows(
        ((f"e{entity}", f"c{names[class_]}") for entity, class_ in taxonomy.types.tolist()),
        ((f"c{lower}", f"c{upper}") for lower, upper in names[taxonomy.edges].tolist() if axioms),
    )


def named(name: str, deleted: float) -> KnowledgeGraph:
    """Give a public taxonomy under its own names, less a share of its memberships."""
    taxonomy = Taxonomy.from_folder(DATA / "taxonomies" / name).without(deleted, SEED)
    names = np.array(taxonomy.names)
    types = ((f"e{entity}", names[class_]) for entity, class_ in taxonomy.types.tolist())
    return from_rows(types, names[taxonomy.edges].tolist())


def unlabelled(read: Callable[[], KnowledgeGraph]) -> KnowledgeGraph:
    """Give a graph's classes opaque labels and no descriptions."""
    graph = read()
    numbers = np.random.default_rng(SEED).permutation(len(graph.classes))
    labels, blank = [f"c{number}" for number in numbers], [""] * len(numbers)
    return replace(graph, class_texts=replace(graph.class_texts, labels=labels, descriptions=blank))


def populated(file: str, seed: int) -> KnowledgeGraph:
    """Give 500 classes of an ontology members, whose links follow from all their superclasses.

    Half of the classes have a relation of their own, which a random share of their members have.
    Most members of a general class really belong to one of its subclasses, and have its links.
    """
    ontology, random = real(file), np.random.default_rng(seed)
    axioms, count = ontology.schema.subclass_of, len(ontology.classes)
    used = random.permutation(np.unique(axioms))[:500]
    own = np.repeat(used, random.lognormal(1.3, 1.4, len(used)).clip(1, 500).astype(int))
    hierarchy = Reachability.from_edges(*axioms.T)
    below, entities = hierarchy.pairs(used, own)
    kinds = used[below[argmin_by_group(entities, random.random(len(entities)))]]
    kinds = np.where(random.random(len(own)) < 0.7, kinds, own)
    entities, above = hierarchy.pairs(kinds, np.arange(count))
    linked = random.random(len(above)) < (random.random(count) * 2 - 1)[above]
    relations = random.integers(80, size=count)[above[linked]]
    objects = random.integers(len(own), size=count)[above[linked]] + random.integers(
        8, size=len(relations)
    )
    lines = [
        f"e{entity}\trdf:type\t{ontology.classes[class_]}\n" for entity, class_ in enumerate(own)
    ]
    links = zip(entities[linked], relations, objects % len(own), strict=True)
    lines += [f"e{subject}\tr{relation}\te{object_}\n" for subject, relation, object_ in links]
    return from_lines(lines, DATA / file)


def wordnet_ontology(random: np.random.Generator) -> tuple[list[str], list[list[int]]]:
    """Give the labels and axioms of 250 synsets and their hypernyms, as people might write them.

    Any lemma may be the label, so its commonest sense is often the wrong one. Some levels are left
    out, and some classes are only a narrow sense of their label and hold none of its hyponyms.
    Some have a synonym beside them, as a class of its own.
    """
    wordnet = shipped_wordnet()
    senses = [(x, *each) for x, own in wordnet.senses.items() for each in enumerate(own, 1)]
    lemmas, ranks, synsets = map(np.array, zip(*senses, strict=True))
    chosen = argmin_by_group(synsets, random.exponential(ranks))
    synonyms = lemmas[argmin_by_group(synsets, np.isin(np.arange(len(ranks)), chosen), ranks)]
    lemmas, synsets = lemmas[chosen], synsets[chosen]
    edges = np.array([(x, above) for x, own in enumerate(wordnet.hypernyms) for above in own])
    hierarchy = Reachability.from_edges(*edges.T)
    children = np.bincount(edges[:, 1], minlength=len(wordnet.hypernyms))[synsets]
    rows, roots = hierarchy.pairs(synsets, np.array([wordnet.senses[x][0] for x in WORDNET_ROOTS]))
    weights = (0.1 + children[rows].clip(max=10)) / np.bincount(roots)[roots]
    leaves = random.choice(rows, 250, replace=False, p=weights / weights.sum())
    kept = np.unique(hierarchy.pairs(synsets[leaves], synsets)[1])
    kept = kept[(random.random(len(kept)) < 0.7) | np.isin(kept, leaves)]
    lower, upper = hierarchy.pairs(synsets[kept], synsets[kept])
    is_general = random.random(len(kept)) > 0.25
    pairs = np.column_stack([lower, upper])[(lower != upper) & is_general[upper]]
    labels, axioms = lemmas[kept].tolist(), pairs[transitive_reduction(*pairs.T)].tolist()
    for lower, upper in random.permutation(axioms)[:80].tolist():
        if synonyms[kept[lower]] not in labels:
            axioms.append([len(labels), upper])
            labels.append(synonyms[kept[lower]])
    return labels, axioms


def from_wordnet(seed: int) -> KnowledgeGraph:
    """Populate such an ontology, with 200 compounds. A few do not lie under their head noun."""
    random = np.random.default_rng(seed)
    labels, axioms = wordnet_ontology(random)
    for head in random.choice(random.permutation(len(labels))[:125], 200).tolist():
        word, beside = random.choice(labels), [upper for lower, upper in axioms if lower == head]
        elsewhere = [int(random.integers(len(labels)))]
        parents = ([head], beside, elsewhere)[random.choice(3, p=[0.84, 0.08, 0.08])]
        axioms += [[len(labels), parent] for parent in parents]
        labels.append(random.choice([f"{word} {labels[head]}", f"{labels[head]} of {word}"]))
    lines = [f'<urn:c:{n}> <{RDFS.label}> "{label}" .\n' for n, label in enumerate(labels)]
    lines += [f"<urn:c:{lower}> <{RDFS.subClassOf}> <urn:c:{upper}> .\n" for lower, upper in axioms]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ontology.nt")
        path.write_text("".join(lines), encoding="utf-8")
        return populated(str(path), seed)


def unlinked(read: Callable[[], KnowledgeGraph], size: int) -> KnowledgeGraph:
    """Keep some classes with their ancestors, and no link, as a table of types would have them."""
    graph = read()
    axioms, types = graph.schema.subclass_of, graph.type_pairs
    chosen = np.random.default_rng(size).choice(len(graph.facts.classes), size)
    _, classes = Reachability.from_edges(*axioms.T).pairs(chosen, np.arange(len(graph.classes)))
    names = np.array([label.replace(" ", "_") for label in graph.class_labels])
    types = types[np.isin(types[:, 1], classes)].tolist()
    axioms = axioms[np.isin(axioms[:, 0], classes)]
    return from_rows(((f"e{e}", names[class_]) for e, class_ in types), names[axioms].tolist())


def annotated(file: str, seed: int, spread: float) -> KnowledgeGraph:
    """Annotate 1,500 entities with about 20 classes of an ontology each, which only go together.

    Each entity has one of 60 topics. A topic makes its own classes likely, and some are common.
    Siblings go together most, as weakness of the arms does with weakness of the legs.

    :param spread: the standard deviation of the log rates between topics.
    """
    classes, random = real(file).classes, np.random.default_rng(seed)
    axioms, parent = real(file).schema.subclass_of, np.arange(len(classes))
    parent[axioms[:, 0]] = axioms[:, 1]
    rates = random.lognormal(-1, 2, len(classes)) * random.lognormal(0, spread, (60, len(classes)))
    rates = (
        rates[random.integers(60, size=1500)]
        * random.lognormal(0, 1.5, (1500, len(classes)))[:, parent]
    )
    rates *= random.uniform(25, 50) / rates.sum(axis=1, keepdims=True)
    chances = -np.expm1(-rates * random.lognormal(0, 0.6, (1500, 1)))
    pairs = np.argwhere(random.random(chances.shape) < chances).tolist()
    return from_lines(
        [f"e{entity}\trdf:type\t{classes[class_]}\n" for entity, class_ in pairs], DATA / file
    )


def mixed(read: Callable[[], KnowledgeGraph], seed: int) -> KnowledgeGraph:
    """Give a graph of most specific types the habits of one that many people edit.

    Some classes are asserted beside one of their superclasses, and some superclasses stand alone
    for a few entities. Some classes become *tags*, which most members of nearby classes have too.
    """
    graph, random = read(), np.random.default_rng(seed)
    axioms, count = graph.schema.subclass_of, len(graph.classes)
    entities, classes = graph.type_pairs.T
    parent = np.arange(count)
    parent[axioms[:, 0]] = axioms[:, 1]
    above = np.where(random.random(count) < 0.7, parent, parent[parent])
    tags = np.arange(count)
    for ancestors in (parent[parent], parent):
        first = argmin_by_group(ancestors[classes], random.random(len(classes)))
        tag = look_up(ancestors[classes[first]], classes[first], ancestors, -1)
        tags = np.where((tag >= 0) & (random.random(count) < 0.7), tag, tags)
    added = []
    for other, share in ((above, 0.25), (tags, random.uniform(0.3, 0.6))):
        rate = (random.random(count) < share) * random.uniform(0, 1.3, count)
        chosen = random.random(len(classes)) < rate[classes]
        added.append(np.column_stack([entities[chosen], other[classes[chosen]]]))
    general = (random.random(len(classes)) < 0.03) & (parent[classes] != classes)
    raised = np.where(random.random(len(classes)) < 0.5, parent[classes], above[parent[classes]])
    added.append(np.column_stack([entities, raised])[general])
    return graph.amended(add_types=np.concatenate(added), remove_types=graph.type_pairs[general])


def public(name: str, deleted: float, entities: int | None = None) -> KnowledgeGraph:
    """Give a public taxonomy with opaque names, less a share of its memberships."""
    taxonomy = Taxonomy.from_folder(DATA / "taxonomies" / name).without(deleted, SEED)
    step = taxonomy.matrix.shape[0] // entities if entities else 1
    types = taxonomy.types[taxonomy.types[:, 0] % step == 0]
    return opaque(Taxonomy(types, taxonomy.edges[np.isin(taxonomy.edges[:, 0], types[:, 1])]))


def generated(deleted: float, **shape: float) -> KnowledgeGraph:
    """Give a generated deep taxonomy."""
    return opaque(Taxonomy.generated(SEED, **shape).without(deleted, SEED))


def small(seed: int) -> KnowledgeGraph:
    """Generate a small tree, with *chance classes* that hold a random share of some class.

    A chance class lies under that class, and includes none of its subclasses, however large it is.
    """
    random = np.random.default_rng(seed)
    count, entities = random.integers(4, 30), int(random.choice([80, 300, 1500]))
    parents = [-1, -1, *(int(random.integers(child)) for child in range(2, count))]
    member = np.zeros((count, entities), bool)
    member[random.integers(count, size=entities), np.arange(entities)] = True
    for child in range(count - 1, 1, -1):
        member[parents[child]] |= member[child]
    hosts = random.integers(min(count, 4), size=random.choice([0, 0, 2, 5]))
    shares = random.uniform(0.2, 0.9, (len(hosts), 1))
    member = np.r_[member, member[hosts] & (random.random((len(hosts), entities)) < shares)]
    member &= random.random(member.shape) >= random.choice([0, 0, 0.1, 0.25])
    edges = [(child, parent) for child, parent in enumerate([*parents, *hosts]) if parent >= 0]
    return opaque(Taxonomy(np.argwhere(member.T), np.array(edges)))


def cumulative(file: str, seed: int, leaves: int) -> KnowledgeGraph:
    """Give classes of an ontology members that have every level asserted, less some deleted.

    Entities have several classes of one branch, as people have professions. Some unused classes
    become roles, which hold a random share of each class in a branch and nothing outside it.
    """
    ontology, random = real(file), np.random.default_rng(seed)
    axioms, count = ontology.schema.subclass_of, len(ontology.classes)
    above = Reachability.from_edges(*axioms.T)
    used = random.permutation(np.setdiff1d(axioms[:, 0], axioms[:, 1]))
    used, roles = (
        used[:leaves][above.components(used[:leaves]).argsort()],
        used[leaves:][: leaves // 6],
    )
    branches = np.arange(leaves) // random.integers(4, 12)
    first = np.repeat(np.arange(leaves), random.lognormal(2.3, 0.8, leaves).astype(int) + 1)
    entities, own = np.nonzero(
        (random.random((len(first), leaves)) < random.beta(0.4, 2, (leaves, leaves))[first])
        & (branches[first, None] == branches)
        | (first[:, None] == np.arange(leaves))
    )
    rows, classes = above.pairs(used[own], np.arange(count))
    types = np.column_stack([entities[rows], classes])
    for role in roles:
        host = np.isin(np.arange(len(first)), types[types[:, 1] == random.choice(classes), 0])
        members = np.flatnonzero(
            host & (random.random(len(first)) < random.beta(1.5, 2.5, leaves)[first])
        )
        types = np.r_[types, np.column_stack([members, np.full(len(members), role)])]
    # A role's real parents no longer hold, and those that it has by construction are unknown.
    axioms = axioms[np.isin(axioms[:, 0], classes)]
    types = distinct_rows(types)
    types = types[random.random(len(types)) >= random.choice([0, 0.05, 0.1, 0.2])]
    names = np.array(ontology.classes)
    return from_rows(
        ((f"e{e}", names[class_]) for e, class_ in types.tolist()), names[axioms].tolist()
    )


def edited(file: str) -> list[Callable[[], KnowledgeGraph]]:
    """Generate members under a real ontology: twice of mixed habits, and twice annotated."""
    graphs = [partial(mixed, partial(populated, file, seed), seed) for seed in (SEED, SEED + 1)]
    return [*graphs, *(partial(annotated, file, SEED + n, 1.5 + n) for n in range(2))]


WIKIDATA = partial(real, "wikidata/graph.ttl.gz", "wikidata/ontology.ttl")
DBPEDIA = partial(real, "leaf-typed/aligned.tsv.gz", "leaf-typed/aligned-ontology.tsv")
HPO = partial(real, "hpo/annotations.tsv.gz", "hpo/hp.obo.gz")
FREEBASE = partial(real, "freebase/graph.ttl.gz", "freebase/ontology.ttl")
NEW_TESTAMENT = partial(real, "ontologies/NTNcombined.owl")
#: The graphs of each source. A source is left out whole when its graphs are tested.
SOURCES: dict[str, list[Callable[[], KnowledgeGraph]]] = {
    "wikidata": [WIKIDATA, partial(unlabelled, WIKIDATA)],
    "dbpedia": [
        DBPEDIA,
        partial(unlabelled, DBPEDIA),
        partial(named, "dbpedia", 0.1),
        partial(public, "dbpedia", 0.3),
        partial(mixed, DBPEDIA, SEED),
        *edited("ontologies/dbpedia-2018.12.28.ttl"),
    ],
    "hpo": [HPO],
    "freebase": [FREEBASE],
    "brick": [
        partial(real, "brick/soda_brick.ttl", "brick/Brick.ttl.gz"),
        *edited("brick/Brick.ttl.gz"),
    ],
    "new-testament": [NEW_TESTAMENT],
    "schema.org": edited("ontologies/schemaorg-current-https.ttl"),
    "wordnet": [
        partial(mixed, partial(from_wordnet, seed), seed) for seed in range(SEED, SEED + 4)
    ],
    "unlinked": [
        partial(unlinked, read, size)
        for read in (
            cache(partial(populated, "ontologies/schemaorg-current-https.ttl", SEED)),
            cache(partial(populated, "brick/Brick.ttl.gz", SEED)),
            cache(partial(from_wordnet, SEED)),
        )
        for size in (5, 10, 20, 40, 150)
    ],
    "life": [partial(public, "life", 0.3, 8000)],
    "deep": [
        partial(generated, 0, further_types=1),
        partial(generated, 0.3, second_parents=0.15, further_types=0.5),
        lambda: opaque(Taxonomy.from_wordnet(SEED).without(0.3, SEED)),
    ],
    "cumulative": [
        partial(cumulative, "ontologies/schemaorg-current-https.ttl", SEED + seed, leaves)
        for seed, leaves in enumerate([20, 20, 30, 30, 40, 60, 120, 240])
    ],
    "small": [partial(small, seed) for seed in range(SEED, SEED + 30)],
}
