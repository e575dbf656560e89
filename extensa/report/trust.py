"""How far to trust a result, in plain words: its ranking, its precision and its completeness."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from extensa.completion.completeness import class_completeness, overall_completeness
from extensa.completion.precision import predictions_by_kind
from extensa.embeddings.calibration.sampling import MIN_SAMPLE
from extensa.embeddings.evaluation.precision import LIKELY, SURE
from extensa.embeddings.evaluation.results import Precision, PredictionKind, Source
from extensa.result import Result

#: What the predictions of each kind are called.
KIND_NAMES = {
    PredictionKind.FURTHER_TYPE: "further types",
    PredictionKind.REFINEMENT: "refinements",
    PredictionKind.UNTYPED_ENTITY: "types of untyped entities",
    PredictionKind.LINK: "links",
}
_CASES = {Source.SAMPLE: "judged pairs", Source.HELD_OUT: "held-out cases"}
#: From this corroborated completeness, nothing shows that the graph has gaps.
_NO_GAP = 0.99


def trust_sentences(result: Result) -> Iterator[str]:
    """Give all that was measured of a result. It is nothing if there is no model."""
    manifest = result.manifest
    if quality := manifest.quality:
        yield (
            f"Of {quality.held_out:,} held-out types, the model ranked {quality.hits_at_1:.0%} "
            f"first and {quality.hits_at_10:.0%} in its top ten (MRR {quality.mrr:.3f})."
        )
    if not result.learning.kind:
        return
    listed = [kind for kind, rows in predictions_by_kind(result).items() if len(rows)]
    yield from precision_sentences(manifest.precision, listed)
    if any(row.source is Source.HELD_OUT and row.predictions for row in manifest.precision):
        yield (
            "Held-out cases have a known answer. Real gaps can be harder, as when no class fits, "
            "and only a judged sample shows that."
        )
    sampled = {row.kind for row in manifest.precision if row.source is Source.SAMPLE}
    if not sampled and len(result.resolved_decisions.judged_types) >= MIN_SAMPLE:
        yield "Your decisions were applied. They are no random sample, so they calibrate nothing."
    if manifest.completeness:
        further = PredictionKind.FURTHER_TYPE
        if source := _source_of_completeness(result, str(further) in sampled):
            yield _completeness(result, manifest.completeness, source)
        elif further in listed:
            yield (
                "Completeness: unknown. A further type that looks missing may be a gap or an "
                "exception, and its degree averages the two. None reaches "
                f"{SURE} until you judge a sample or state the completeness of its class."
            )


def precision_sentences(
    rows: Sequence[Precision], listed: Iterable[PredictionKind] = ()
) -> Iterator[str]:
    """State the precision of each kind that has likely predictions, or that it was not measured.

    :param listed: kinds to mention even if none of their predictions is likely.
    """
    unmeasured = []
    for kind, name in KIND_NAMES.items():
        own = [row for row in rows if row.kind == str(kind)]
        likely = [row for row in own if row.predictions and row.degree >= LIKELY]
        sampled = [row for row in own if row.degree < LIKELY]
        for row in sampled:
            yield f"Of {row.cases:,} sampled {name}, you accepted {_share(row)}."
        if figures := [
            f"{_share(row)} at degree ≥ {row.degree}, on {row.cases:,} {_CASES[row.source]}"
            for row in likely
            if row.cases
        ]:
            yield f"Precision of {name}, as measured: {'; '.join(figures)}."
        elif likely or (kind in listed and not sampled):
            unmeasured.append(name)
    if unmeasured:
        names = ", of ".join(unmeasured[:-1]) + " and of " * (len(unmeasured) > 1) + unmeasured[-1]
        yield (
            f"Precision of {names}: not measured. To measure it, judge the pairs that extensa "
            "sample lists."
        )


def _share(row: Precision) -> str:
    return f"{row.precision:.0%} (95% interval {row.low:.0%} to {row.high:.0%})"


def _source_of_completeness(result: Result, is_sampled: bool) -> str | None:
    """Say what the completeness rests on, unless that is the classes' own plateaus alone."""
    corroborated = overall_completeness(result.graph, result.learning.label_frequency)
    if result.manifest.settings["completeness"]:
        return "by your setting"
    if is_sampled:
        return "by estimate from your sample"
    if corroborated is None or result.manifest.settings.get("class_completeness"):
        return "by estimate"
    return "by estimate from the gap that its classes share" if corroborated < _NO_GAP else None


def _completeness(result: Result, completeness: float, source: str) -> str:
    gaps = [row for row in class_completeness(result.graph, result.learning)[:3] if row.missing]
    worst = ", ".join(f"{row.class_label} ({row.missing:,})" for row in gaps)
    return f"Completeness: the graph asserts {completeness:.1%} of the true types, {source}." + (
        f" Most are missing from {worst}." if worst else ""
    )
