"""Noticing that the data and the ontology name their classes differently, and why."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from extensa.kg._base.warnings import PLACES_SHOWN, counted, listed, report
from extensa.kg.indexed import IndexedGraph, name_sources
from extensa.kg.indexing.expressions import subexpressions
from extensa.kg.indexing.vocabulary import CLASS_KINDS
from extensa.kg.namespaces import local_name

#: The overlap is too small if the data and the ontology each have under this share in both.
MIN_OVERLAP = 0.2
#: Within one file, fewer classes than this on either side may be unrelated on purpose.
_ENOUGH_CLASSES = 10

_ADDRESS_START = re.compile(r"^https?://(www\.)?")
_PUNCTUATION = re.compile(r"[\W_]+")


def report_class_overlap(graph: IndexedGraph) -> None:
    """Warn if the classes that have members are not those that the ontology describes.

    A class that differs from one of the ontology's only in ``http`` against ``https`` is always
    reported. Looser matches, which two vocabularies may have by chance, only give the likely cause
    where the two sets of classes hardly overlap.
    """
    classes = graph.classes
    size = int(graph.type_pairs[:, 1].max(initial=-1)) + 1
    used, empty = classes[:size], classes[size:]
    if not (used and empty):
        return
    placed = set(graph.schema.subclass_of.ravel().tolist())
    unplaced = [name for index, name in enumerate(used) if index not in placed]

    found, cause = _counterparts(unplaced, empty, _without_scheme), "http against https, or www"
    advice = "Write the IRIs alike in both"
    if not found:
        if _overlap_enough(size - len(unplaced), size, len(empty)):
            return
        labels = dict(zip(graph.class_texts.labels[size:], empty, strict=True))
        found, cause, advice = max(_causes(unplaced, empty, labels), key=lambda each: len(each[0]))
    total = counted(size, "class", "classes")
    if found:
        what = (
            f"the ontology's axioms miss {len(found):,} of the data's {total}. The likely cause is "
            + cause
        )
        places = [f"{name} against {found[name]}" for name in list(found)[:PLACES_SHOWN]]
    else:
        described = _described(graph)
        unknown = [name for name in used if name not in described]
        shared = size - len(unknown)
        is_small = len(graph.sources) < 2 and min(size, len(empty)) < _ENOUGH_CLASSES
        if is_small or _overlap_enough(shared, size, len(empty)):
            return
        what = f"the ontology describes {shared:,} of the data's {total}"
        places = [f"the data has {listed(unknown)}", f"the ontology has {listed(empty)}"]
        advice = "Check that it is the right ontology, and that both use the same namespace"
    report(name_sources(graph.sources), what, places, advice, first=True)


def _described(graph: IndexedGraph) -> set[str]:
    """Give the classes that are declared, or that any axiom mentions."""
    names = set(graph.statements.names(graph.statements.instances(*CLASS_KINDS)))
    names.update(graph.classes[index] for index in graph.schema.mentioned("class").tolist())
    for side in chain.from_iterable(graph.schema.definitions):
        names.update(part.name for part in subexpressions(side))
    return names


def _overlap_enough(shared: int, used: int, empty: int) -> bool:
    return shared >= MIN_OVERLAP * min(used, shared + empty)


def _causes(
    names: Sequence[str], others: Sequence[str], by_label: Mapping[str, str]
) -> Iterator[tuple[dict[str, str], str, str]]:
    """Give, for each possible cause, the names that it would explain, the cause and the remedy."""
    yield _counterparts(names, others, str.casefold), "letter case", "Spell them alike in both"
    found = _counterparts(names, others, lambda name: _letters(local_name(name)))
    # An OBO identifier's prefix is part of its IRI's last segment.
    found |= _counterparts(names, others, lambda name: _letters(name.rpartition("/")[2]))
    yield found, "another prefix or namespace", _namespace_advice(found)
    found = _counterparts(names, list(by_label), _letters)
    yield (
        {name: by_label[label] for name, label in found.items()},
        "a label in place of an identifier",
        "Name each class by its identifier",
    )


def _counterparts(
    names: Sequence[str], others: Sequence[str], key: Callable[[str], str]
) -> dict[str, str]:
    """Give each name the other that has the same key, if there is one."""
    by_key = {key(other): other for other in reversed(others)} if names else {}
    return {name: by_key[each] for name in names if (each := key(name)) and each in by_key}


def _namespace_advice(found: Mapping[str, str]) -> str:
    """Name the option that would join a table's name with its counterpart."""
    for name, other in found.items():
        prefix, colon, local = name.rpartition(":")
        if "/" not in name and other.endswith(local) and "://" in other:
            namespace = other.removesuffix(local)
            option = f'prefix="{prefix}={namespace}"' if colon else f'base="{namespace}"'
            return f"To join a table's names with these, use `{option}`"
    return "Use the same names in both"


def _without_scheme(name: str) -> str:
    return _ADDRESS_START.sub("//", name)


def _letters(text: str) -> str:
    return _PUNCTUATION.sub("", text).casefold()
