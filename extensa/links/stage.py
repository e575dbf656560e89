"""The pipeline's stage for links, which follows those for types and the schema."""

from dataclasses import replace

from extensa.completion.precision import with_counts
from extensa.embeddings.calibration.sampling import MIN_SAMPLED_SUPPORT
from extensa.embeddings.evaluation.results import PredictionKind
from extensa.embeddings.links.fit import learn_links
from extensa.embeddings.links.model import LinkFit
from extensa.embeddings.links.results import WeightedLinks
from extensa.embeddings.models.base import Settings
from extensa.kg._base.pairs import match_triples
from extensa.kg._base.parallel import Executor
from extensa.kg.memberships import MIN_DEGREE
from extensa.links.predictor import LinkPredictor
from extensa.links.sample import recalibrated
from extensa.result import Result


def with_links(result: Result, settings: Settings, executor: Executor) -> Result:
    """Learn the links, apply the axioms and decisions, and record the outcome in the manifest."""
    learned = learn_links(result.graph.facts, settings, executor)
    fit = _constrained(result, learned)
    # A sample is drawn from what the constraints leave open, so only now can it be recognised.
    if (judged := recalibrated(result, learned, fit.rows.predicted)) is not learned:
        fit = _constrained(result, judged)
    manifest, predicted = result.manifest, fit.rows.predicted.significant()
    counts = {"links": len(result.graph.links), "predicted_links": len(predicted)}
    stated = with_counts(fit.precision, {PredictionKind.LINK: predicted.degree})
    manifest = replace(
        manifest, counts={**manifest.counts, **counts}, precision=manifest.precision + stated
    )
    return replace(result, links=fit, manifest=manifest)


def _constrained(result: Result, fit: LinkFit) -> LinkFit:
    """Keep the absent links that are entailed, significant or fit for a sample."""
    if fit.model is None:
        return fit
    predictor, predicted = LinkPredictor(result, fit), fit.rows.predicted
    predicted = predicted[
        (predicted.degree >= MIN_DEGREE) | (predicted.support >= MIN_SAMPLED_SUPPORT)
    ]
    entailed = predictor.entailed[match_triples(predictor.entailed, predicted.triples) < 0]
    absent = WeightedLinks.concatenate([predicted, fit.model.score(entailed)])
    absent = predictor.constrained(absent)
    rows = WeightedLinks.concatenate([fit.rows.asserted, absent[absent.degree > 0]])
    return replace(fit, rows=rows.sorted())
