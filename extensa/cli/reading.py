"""The options of every command that reads a graph."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from extensa.kg.readers.options import ReadOptions

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE",
        help="RDF, OWL or tables, plain or compressed, or the URL of a SPARQL endpoint.",
        show_default=False,
    ),
]


def _option(name: str, kind: Any, metavar: str | None, help_: str) -> inspect.Parameter:
    flag = "--" + name.replace("_", "-")
    option = typer.Option(flag, metavar=metavar, help=help_, rich_help_panel="Reading")
    default = getattr(ReadOptions, name)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if default == () else default,
        annotation=Annotated[kind, option],
    )


_SEVERAL = list[str] | None
_OPTIONS = [
    _option("type_property", _SEVERAL, "PROPERTY", "Also read this property as rdf:type."),
    _option("subclass_property", _SEVERAL, "PROPERTY", "Also read this one as rdfs:subClassOf."),
    _option("label_property", _SEVERAL, "PROPERTY", "Prefer this property for labels."),
    _option("language", str, "TAG", "Prefer labels and descriptions in this language."),
    _option("include_class", _SEVERAL, "CLASS", "Keep only these classes. * is any text."),
    _option("exclude_class", _SEVERAL, "CLASS", "Leave these classes out. * is any text."),
    _option("base", str | None, "IRI", "Put the names of tables, and relative IRIs, under this."),
    _option("named_graph", _SEVERAL, "IRI", "Read only these named graphs."),
    _option("encoding", str | None, "NAME", "The encoding of tables, if it is not UTF-8."),
    _option("skip_bad_lines", bool, None, "Skip broken lines of N-Triples, N-Quads and tables."),
]


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's parameter ``reading: ReadOptions`` into one option per field."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        reading = ReadOptions(**{option.name: arguments.pop(option.name) for option in _OPTIONS})
        command(**arguments, reading=reading)

    signature = inspect.signature(command, eval_str=True)
    parameters = [p for p in signature.parameters.values() if p.name != "reading"] + _OPTIONS
    wrapper.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
