"""The commands that show a result to a curator: as a page on disk, or from a server."""

import signal
import threading
from contextlib import suppress
from pathlib import Path

import extensa
from extensa.cli.console import say
from extensa.cli.options import ResultFolder
from extensa.kg._base.options import option
from extensa.server.limits import Limits


def report(
    folder: ResultFolder,
    output: Path = option(Path("report.html"), "FILE", "The page to write."),
    classes: list[str] | None = option(
        None, "CLASS", "Hold every row of this class. Can be repeated.", flag="--class"
    ),
    threshold: float | None = option(
        None, "DEGREE", "Hold every missing type from this degree.", min=0, max=1
    ),
) -> None:
    """Write a page for review that holds chosen classes, or degrees from a threshold, whole."""
    from extensa.export.files import open_output
    from extensa.report import Scope, render_report

    result = extensa.load(folder).result
    scope = Scope(classes=tuple(map(result.graph.find_class, classes or ())), threshold=threshold)
    with open_output(result, output) as stream:
        stream.write(render_report(result, scope).encode())
    say(f"Wrote {output}")


def serve(
    folder: ResultFolder,
    port: int = option(8000, "N", "The port, or 0 for any free one.", min=0, max=65535),
    timeout: float = option(
        Limits.seconds, "SECONDS", "Stop a query that runs for longer.", min=0.01
    ),
    memory: int = option(
        Limits.megabytes, "MB", "Stop the largest query when together they take more.", min=1
    ),
    workers: int = option(Limits.workers, "N", "How many queries run at once.", min=1),
    allow_origin: list[str] | None = option(
        None, "ORIGIN", "Let pages from here use the server. Can be repeated."
    ),
    decisions: Path | None = option(
        None, "FILE", "Save the page's decisions here, not in DIR/decisions.json."
    ),
) -> None:
    """Serve the report and a read-only SPARQL endpoint, to this machine only."""
    from extensa.server.running import running

    limits = Limits(seconds=timeout, megabytes=memory, workers=workers)
    server = running(
        folder, port=port, limits=limits, origins=allow_origin or (), decisions=decisions
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), server as url:
        say(f"Report: {url}/\nSPARQL: {url}/sparql\nPress Ctrl-C to stop.")
        threading.Event().wait()
