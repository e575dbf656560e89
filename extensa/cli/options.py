"""How commands declare their parameters, and those that several commands share."""

import functools
from collections.abc import Callable
from dataclasses import Field, fields, is_dataclass
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

_SHORT_FLAGS = {"output": ["-o"]}


def argument(metavar: str, help_: str) -> Any:
    """Declare a positional argument, in an ``Annotated`` type."""
    return Argument(metavar=metavar, help=help_, show_default=False)


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the signature from which typer builds its flags.

    A parameter whose default is an :func:`~extensa.kg._base.options.option` becomes a flag. Beside
    ``flag`` and ``type``, that may have a ``panel`` of the help page and typer's ``min`` and
    ``max``. A parameter whose type is a dataclass becomes a flag for each option among its fields,
    in a panel that is named after the parameter.
    """
    original, parameters, groups = signature(command, eval_str=True), [], {}
    for name, parameter in original.parameters.items():
        if is_dataclass(parameter.annotation):
            options = [field for field in fields(parameter.annotation) if field.metadata]
            groups[name] = [field.name for field in options]
            parameters += [_flag(field.name, field.type, field, name.title()) for field in options]
        elif isinstance(parameter.default, Field):
            parameters.append(_flag(name, parameter.annotation, parameter.default))
        else:
            parameters.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        for name, members in groups.items():
            given = {key: value for key in members if (value := arguments.pop(key)) is not None}
            arguments[name] = original.parameters[name].annotation(**given)
        command(**arguments)

    wrapper.__signature__ = original.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapper


def _flag(name: str, kind: Any, field: Field[Any], panel: str | None = None) -> Parameter:
    """Describe an option to typer. One whose default is ``()`` may be repeated."""
    about, repeated = dict(field.metadata), field.default == ()
    spellings = [about.pop("flag", "--" + name.replace("_", "-")), *_SHORT_FLAGS.get(name, ())]
    kind = about.pop("type", list[str] | None if repeated else kind)
    panel = about.pop("panel", panel)
    annotation = Annotated[kind, Option(*spellings, rich_help_panel=panel, **about)]
    default = None if repeated else field.default
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


NAMES = "IRIs, prefixed names or labels."
ResultFolder = Annotated[Path, argument("DIR", "A folder that `extensa enrich` wrote.")]
Sources = Annotated[
    list[str],
    argument(
        "FILE", "RDF, OWL or tables, as files, folders or archives, or a SPARQL endpoint's URL."
    ),
]
Format = Annotated[
    Literal["table", "tsv", "json"],
    Option("--format", help="A table shows labels; tsv and json give full names too."),
]
Top = Annotated[int, Option("--top", metavar="K", min=1, help="How many of the best to list.")]
