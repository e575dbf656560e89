"""Everything that the page shows, as the JSON that ``static/result/findings.js`` reads."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any
from zlib import crc32

import numpy as np

from extensa.completion.precision import predictions_by_kind
from extensa.curation.decisions import Decisions
from extensa.curation.files import ANSWERS, FORMAT, VERSION, Entry
from extensa.curation.patch import stated
from extensa.curation.statements import Statement
from extensa.kg._base.warnings import listed
from extensa.kg.graph import KnowledgeGraph
from extensa.report.columns import JsonTable, Numbering, clip, shares
from extensa.report.edges import edge_table
from extensa.report.listings import held_listings
from extensa.report.scope import Scope
from extensa.report.trust import KIND_NAMES, trust_sentences
from extensa.report.types import missing_table, suspect_table
from extensa.result import Result

#: A page on disk holds this many of the largest classes, besides those that its tables mention.
MAX_CLASSES = 10_000
#: It holds the checksums of this many names at most, at four bytes each.
MAX_CHECKSUMS = 250_000


def gather_findings(result: Result, scope: Scope) -> dict[str, Any]:
    """Gather the part of a result's findings that a page holds."""
    graph, comparison = result.graph, result.comparison
    members = np.bincount(graph.type_pairs[:, 1], minlength=len(graph.classes))
    class_numbers = Numbering()
    class_numbers(np.argsort(-members, kind="stable")[: None if scope.served else MAX_CLASSES])
    findings = {
        "id": result_id(result),
        "served": scope.served,
        "place": scope.place,
        "title": listed([source.name for source in graph.sources]) or "Knowledge graph",
        "prefixes": graph.prefixes,
        "names": _name_checksums(graph),
        "counts": {
            "entities": len(graph.entities),
            "classes": len(graph.classes),
            "assertions": len(graph.type_pairs),
            "links": len(graph.facts.links),
            "axioms": len(graph.schema.subclass_of),
        },
        "notes": {"learning": result.learning.notes, "comparison": comparison.notes},
        "learned": result.learning.kind is not None,
        "quality": result.learning.quality and asdict(result.learning.quality),
        "trust": list(trust_sentences(result)),
        "unmeasured": _unmeasured(result),
        "completeness": result.manifest.completeness,
        "missing": missing_table(result, scope, class_numbers),
        "suspect": suspect_table(result, scope, class_numbers),
        "edges": edge_table(result, scope, class_numbers),
        "verdicts": {str(verdict): count for verdict, count in comparison.counts().items()},
        "agreement": comparison.agreement and asdict(comparison.agreement),
        "listings": held_listings(result, scope),
        "decisions": {
            "format": FORMAT,
            "version": VERSION,
            "answers": ANSWERS,
            "decisions": described(result.decisions.to_entries(), graph),
        },
    }
    return findings | {"classes": _class_table(result, class_numbers.indices, members.tolist())}


def result_id(result: Result) -> str:
    """Give what tells a result from any other, the same before and after it is saved."""
    return replace(result.manifest, files={}).fingerprint


def described(entries: Mapping[Statement, Entry], graph: KnowledgeGraph) -> list[Entry]:
    """Add to decisions their labels, and whether the source files make each statement."""
    in_source = stated(Decisions.from_entries(entries), graph) if entries else set()
    return [
        entry
        | {"labels": entry.get("labels") or [clip(graph.label(name)) for name in statement.names]}
        | {"stated": statement in in_source}
        for statement, entry in entries.items()
    ]


def _unmeasured(result: Result) -> list[str]:
    """Name the kinds of prediction whose precision no case measures."""
    rows = result.manifest.precision
    made = {str(kind) for kind, own in predictions_by_kind(result).items() if len(own)}
    made |= {row.kind for row in rows if row.predictions}
    kinds = made - {row.kind for row in rows if row.cases}
    return [name for kind, name in KIND_NAMES.items() if str(kind) in kinds]


def _name_checksums(graph: KnowledgeGraph) -> dict[str, Any]:
    """Give the least checksums of the graph's names, and the limit up to which all are listed.

    With them, the page tells a decision on this graph from one on another, as the commands do.
    """
    roles = {
        "entity": graph.entities,
        "class": graph.classes,
        "relation": graph.relations,
        "property": graph.properties,
    }
    texts = (f"{role} {name}" for role, names in roles.items() for name in names)
    least = np.unique(np.fromiter(map(crc32, map(str.encode, texts)), "<u4"))[:MAX_CHECKSUMS]
    limit = int(least[-1]) if len(least) == MAX_CHECKSUMS else 2**32
    return {"listed": b64encode(least.tobytes()).decode(), "limit": limit}


def _class_table(result: Result, classes: list[int], members: list[int]) -> JsonTable:
    graph, completeness = result.graph, result.learning.completeness
    estimates = [] if completeness is None else shares(completeness)
    return {
        "name": [graph.classes[index] for index in classes],
        "label": [clip(graph.class_labels[index]) for index in classes],
        "members": [members[index] for index in classes],
        "completeness": [estimates[index] if index < len(estimates) else None for index in classes],
    }
