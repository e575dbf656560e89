"""The checks that end a command with status 1: ``enrich --fail-on`` and ``export --check``."""

from pathlib import Path

from typer import Exit

import extensa
from extensa.cli.console import say
from extensa.kg._base.errors import InputError

VIOLATIONS = "violations"
#: This many violations are printed, and this many classes of a conflict.
_SHOWN_VIOLATIONS, _SHOWN_CLASSES = 20, 10


def parse_checks(text: str) -> set[str]:
    """Read the words of ``--fail-on``.

    :raises InputError: if one is neither a verdict nor ``violations``.
    """
    from extensa.reasoning.validation.comparison import Verdict

    words = text.lower().replace(",", " ").split()
    checks = {VIOLATIONS if word == "violation" else word for word in words}
    choices = [*map(str, Verdict), VIOLATIONS]
    if unknown := checks - set(choices):
        raise InputError(
            f"--fail-on: there is no verdict {min(unknown)!r}. Choose from {', '.join(choices)}."
        )
    return checks


def apply_checks(kb: "extensa.KnowledgeBase", checks: set[str], folder: Path) -> None:
    """List what fails, and then end with status 1. Of the schema, only ``unsupported`` can fail."""
    if not checks:
        return
    compress, schema = kb.graph.compress, kb.schema
    failures = {
        "comparison": [
            f"{row.verdict}: {compress(row.subclass)} under {compress(row.superclass)} "
            f"(inclusion {row.degree:.2f})"
            for row in kb.comparison
            if row.verdict in checks
        ],
        "schema": [
            f"{row.verdict}: {axiom.compact(kb.graph)} (inclusion {row.degree:.2f})"
            for row, axiom in zip(schema, schema.axioms, strict=True)
            if row.verdict in checks & {"unsupported"}
        ],
        VIOLATIONS: [
            f"{' '.join(map(compress, row[:3]))} breaks {row.axiom}"
            for row in (schema.violations if VIOLATIONS in checks else ())
        ],
    }
    for name, lines in failures.items():
        if lines:
            say(f"\nFailed on {len(lines):,} of the rows in {folder / name}.tsv:")
            for line in lines[: _SHOWN_VIOLATIONS if name == VIOLATIONS else None]:
                say(f"  {line}")
    if any(failures.values()):
        raise Exit(1)


def check_satisfiability(kb: "extensa.KnowledgeBase", *, of_schema: bool) -> None:
    """Run HermiT on the new subclass axioms or on the schema, and fail on any conflict."""
    from extensa.export.hermit import find_schema_conflicts

    compress = kb.graph.compress
    conflicts = (
        find_schema_conflicts(kb.schema)
        if of_schema
        else [
            (f"{compress(lower)} under {compress(upper)}" if lower and upper else None, classes)
            for lower, upper, classes in kb.comparison.conflicts()
        ]
    )
    for axiom, classes in conflicts:
        names = ", ".join(map(compress, classes[:_SHOWN_CLASSES]))
        more = len(classes) - _SHOWN_CLASSES
        cause = f"The new axiom {axiom} makes" if axiom else "The declared axioms alone make"
        say(f"{cause} unsatisfiable: {names}" + (f" and {more:,} more" if more > 0 else ""))
    if conflicts:
        raise Exit(1)
    say("HermiT finds every class satisfiable under the declared and the new axioms.")
