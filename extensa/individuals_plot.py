"""A picture of individuals around their kinds."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike

import numpy as np

from extensa.embeddings.distributional.portraits import Portrait
from extensa.kg.arrays import Floats
from extensa.reasoning.plot import Drawing

#: More names than this could not be read.
MAX_NAMES = 40


def plot_portraits(portraits: Sequence[Portrait], path: str | PathLike[str] | None) -> Drawing:
    """Plot contextualised individuals, each tied to its kind, on their two principal components.

    :raises InputError: if the path is not that of an image.
    """
    portraits = portraits[:MAX_NAMES]
    kinds = {portrait.kind: portrait.of_kind for portrait in portraits}
    points = principal_plane(np.array([*kinds.values(), *(p.contextualised for p in portraits)]))
    drawing = Drawing(figsize=(9, 7), layout="constrained")
    axes = drawing.subplots()
    axes.set(xticks=[], yticks=[], xlabel="First component", ylabel="Second component")
    axes.margins(0.12)
    labelled = [*kinds, *(portrait.name for portrait in portraits)]
    numbers = [*range(len(kinds)), *(list(kinds).index(portrait.kind) for portrait in portraits)]
    for at, (label, kind, height) in enumerate(zip(labelled, numbers, _apart(points), strict=True)):
        colour, is_kind = f"C{kind}", at < len(kinds)
        axes.plot(*points[[at, kind]].T, color=colour, linewidth=0.5, alpha=0.3)
        axes.scatter(
            *points[at], color=colour, marker="*" if is_kind else "o", s=200 if is_kind else 20
        )
        axes.annotate(
            label,
            points[at],
            (points[at, 0] + 0.025 * np.ptp(points[:, 0]), height),
            color=colour,
            fontsize=11 if is_kind else 8,
            fontweight="bold" if is_kind else "normal",
            verticalalignment="center",
            parse_math=False,
            arrowprops={"arrowstyle": "-", "color": colour, "linewidth": 0.4, "relpos": (0, 0.5)},
        )
    if path is not None:
        drawing.save(path)
    return drawing


def principal_plane(vectors: Floats) -> Floats:
    """Scale two or more vectors to unit length, and project them on two principal components."""
    directions = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    left, values, _ = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False)
    points = np.zeros((len(vectors), 2))
    points[:, : len(values)] = (left * values)[:, :2]
    return points


def _apart(points: Floats) -> Floats:
    """Give the height of each point's label, raised until it clears the labels below."""
    width, line = np.ptp(points, axis=0) * [0.15, 0.03]
    heights = points[:, 1].copy()
    order = np.argsort(heights)
    for count, at in enumerate(order):
        below = order[:count][np.abs(points[order[:count], 0] - points[at, 0]) < width]
        heights[at] = max(heights[at], heights[below].max(initial=-np.inf) + line)
    return heights
