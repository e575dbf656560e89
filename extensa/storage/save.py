"""Writing a result folder, whole or not at all."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from extensa.completion.completeness import class_completeness
from extensa.completion.rows import written
from extensa.completion.saved_model import save_model
from extensa.export.registry import write_hierarchy
from extensa.export.shapes import shapes_turtle
from extensa.export.write_back import result_turtle
from extensa.kg._base.atomic import replacing_folder
from extensa.kg._base.checksum import Checksum
from extensa.kg._base.errors import InputError
from extensa.kg._base.parallel import cores, in_background, in_threads
from extensa.kg._base.table import Table
from extensa.kg._base.tensor_store import save_tensors, to_tensors
from extensa.links.rows import link_table, written_links
from extensa.report import render_report
from extensa.result import Result
from extensa.storage.destination import check_destination, keep_own_files
from extensa.storage.layout import DECISIONS, LEARNED, LINK_MODEL, LINKS, MANIFEST, MODEL, STORE
from extensa.storage.manifest import FORMAT_VERSION


def save(result: Result, folder: Path) -> Result:
    """Write a result folder in one step, and give the result with its new manifest and folder.

    :raises InputError: if the folder holds anything but a result, or cannot be written.
    """
    check_destination(folder)
    try:
        with replacing_folder(folder) as staging:
            _write_store(result, staging / STORE)
            with in_background(partial(_write_memberships, result, staging)):
                _write_findings(result, staging)
            files = _checksums(staging)
            manifest = replace(result.manifest, format_version=FORMAT_VERSION, files=files)
            _write_text(staging / MANIFEST, [manifest.to_json()])
            # Writing took a while, and another run may have gone first, so look again.
            if earlier := check_destination(folder):
                inputs = {each.sha256 for each in manifest.inputs}
                keep_own_files(folder, earlier, staging, inputs)
            # Read the remaining parts while the folder that they come from is still there.
            saved = replace(result, manifest=manifest, folder=folder.absolute())
    except OSError as error:
        raise InputError(
            f"{folder} could not be written: {error.strerror or error}. Whatever was there is "
            "intact. Make room, or name another folder."
        ) from error
    return saved


def _write_store(result: Result, store: Path) -> None:
    result.graph.save(store)
    (store / LEARNED).parent.mkdir()
    learned = to_tensors(result.learning, omit={"model", "substitutes"})
    save_tensors(learned, store / f"{LEARNED}.safetensors")
    if result.learning.model:
        save_model(result.learning.model, store / f"{MODEL}.safetensors")
    for part in ("completed", "hierarchy", "comparison", "refinements", "schema"):
        tensors = to_tensors(getattr(result, part), omit={"graph"})
        save_tensors(tensors, store / f"{part}.safetensors")
    if links := result.links:
        (store / LINKS).parent.mkdir()
        save_tensors(to_tensors(links, omit={"model"}), store / f"{LINKS}.safetensors")
        if links.model:
            save_tensors(
                to_tensors(links.model, omit={"facts"}), store / f"{LINK_MODEL}.safetensors"
            )
    if result.embedder:
        from extensa.embeddings.vectors.sources import embedder_to_tensors

        save_tensors(embedder_to_tensors(result.embedder), store / "embedder.safetensors")
    if result.decisions:
        result.decisions.save(store / DECISIONS)


def _write_memberships(result: Result, folder: Path) -> None:
    with _open(folder / "memberships.tsv") as stream:
        written(result.completed).to_table(result.completed).write(stream, "tsv")
    _write_text(folder / "memberships.ttl", result_turtle(result))


def _write_findings(result: Result, folder: Path) -> None:
    tables: dict[str, Table[Any]] = {
        "hierarchy": result.hierarchy.to_table(),
        "comparison": result.comparison.to_table(),
        "schema": result.schema.to_table(),
        "violations": result.schema.violations,
        "completeness": class_completeness(result.graph, result.learning),
    }
    if result.links:
        tables["links"] = link_table(result.graph, written_links(result.links.rows))
    for name, table in tables.items():
        with _open(folder / f"{name}.tsv") as stream:
            table.write(stream, "tsv")
    _write_text(folder / "shapes.ttl", shapes_turtle(result.schema))
    with (folder / "hierarchy.owl").open("wb") as file:
        write_hierarchy(result, file, "rdfxml")
    _write_text(folder / "report.html", [render_report(result)])


def _checksums(folder: Path) -> dict[str, Checksum]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    names = (path.relative_to(folder).as_posix() for path in paths)
    return dict(zip(names, in_threads(Checksum.of, paths, cores()), strict=True))


def _open(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="\n")


def _write_text(path: Path, pieces: Iterable[str]) -> None:
    with _open(path) as stream:
        stream.writelines(pieces)
