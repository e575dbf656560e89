"""A picture of individuals around their kinds."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np

from extensa.embeddings.individuals.individual_vectors import IndividualVectors
from extensa.export.plot import Drawing
from extensa.kg._base.arrays import Floats

#: More names than this could not be read.
MAX_NAMES = 40
_LABEL: dict[str, Any] = {"va": "center", "parse_math": False}


def plot_individuals(
    individuals: Sequence[IndividualVectors], path: str | PathLike[str] | None
) -> Drawing:
    """Plot contextualised individuals, each tied to its kind, on their two principal components.

    :raises InputError: if the path is not that of an image.
    """
    individuals = individuals[:MAX_NAMES]
    kinds = {individual.kind: individual.of_kind for individual in individuals}
    points = principal_plane(np.array([*kinds.values(), *(p.contextualised for p in individuals)]))
    drawing = Drawing(figsize=(9, 7), layout="constrained")
    axes = drawing.subplots()
    axes.set(xticks=[], yticks=[], xlabel="First component", ylabel="Second component")
    axes.margins(0.15)
    centres = dict(zip(kinds, points[: len(kinds)], strict=True))
    colours = {kind: f"C{number}" for number, kind in enumerate(kinds)}
    for kind, (x, y) in centres.items():
        axes.scatter(x, y, color=colours[kind], marker="*", s=200)
        axes.text(x, y, f"{kind}   ", color=colours[kind], weight="bold", ha="right", **_LABEL)
    spread = np.ptp(points, axis=0)
    named = points[len(kinds) :]
    for individual, point, height in zip(
        individuals, named, _label_heights(named, spread), strict=True
    ):
        colour = colours[individual.kind]
        axes.plot(*np.transpose([point, centres[individual.kind]]), color=colour, lw=0.5, alpha=0.3)
        axes.scatter(point[0], point[1], color=colour, s=20)
        axes.annotate(
            individual.name,
            point,
            (point[0] + 0.05 * spread[0], height),
            color=colour,
            fontsize=8,
            arrowprops={"arrowstyle": "-", "color": colour, "linewidth": 0.4, "relpos": (0, 0.5)},
            **_LABEL,
        )
    if path is not None:
        drawing.save(path)
    return drawing


def principal_plane(vectors: Floats) -> Floats:
    """Project two or more non-negative vectors on two principal components.

    Square roots are taken first, and scaled to unit length, since a contextualised vector has most
    of its length in a few contexts, which would otherwise decide the whole picture.
    """
    roots = np.sqrt(vectors / np.maximum(vectors.sum(axis=1, keepdims=True), 1e-12))
    left, values, _ = np.linalg.svd(roots - roots.mean(axis=0), full_matrices=False)
    points = np.zeros((len(vectors), 2))
    points[:, : len(values)] = (left * values)[:, :2]
    return points


def _label_heights(points: Floats, spread: Floats) -> Floats:
    """Give each point's label the nearest height at which it clears the labels before it."""
    width, line = spread * [0.16, 0.028]
    steps = np.array(sorted(range(-len(points), len(points)), key=abs))
    heights = points[:, 1].copy()
    for at, (x, y) in enumerate(points):
        taken = heights[:at][np.abs(points[:at, 0] - x) < width]
        tried = y + steps * line
        heights[at] = tried[(np.abs(tried[:, None] - taken) >= 0.99 * line).all(axis=1).argmax()]
    return heights
