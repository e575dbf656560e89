"""The command line. A command is a function of the same name, whose docstring is its help.

The commands reach the library through ``extensa``, which imports each name at its first use. So the
help page and the light commands load nothing heavy.
"""

import gc
import io
import os
import sys
import traceback
import warnings
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from extensa._version import __version__
from extensa.cli.console import say
from extensa.cli.options import with_flags
from extensa.kg._base.errors import InputError, InputWarning, MissingExtraError

#: The commands of each module, in the order of the help page.
_MODULES = {
    "enrich": ("demo", "inspect", "enrich"),
    "predictions": ("complete", "links", "explain", "audit", "sample"),
    "classes": ("parents", "members"),
    "query": ("query",),
    "review": ("report", "serve"),
    "export": ("export", "publish"),
    "evaluate": ("evaluate",),
    "individuals": ("individuals",),
}
#: The module of each command.
COMMANDS = {name: module for module, names in _MODULES.items() for name in names}

#: New objects between garbage collections. At Python's 700, those slow enrich by 3%.
_COLLECT_EVERY = 50_000
#: Seconds for which a thread may keep the interpreter lock from another. At Python's 0.005, threads
#: that return from numpy wait so long that enrich is 4% slower.
_SWITCH_INTERVAL = 0.0002
#: Status 1 is kept for a check that the user asked for, and that failed.
_BAD_INPUT = 2
_INTERNAL_ERROR = 3
_INTERRUPTED = 130


def build_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    """Build the application with some of the commands, importing only their modules."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_extensa)
    for name in commands:
        module = import_module(f"{__name__}.{COMMANDS[name]}")
        app.command(name)(with_flags(getattr(module, name)))
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit. Bad input ends in one message and status 2."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    gc.set_threshold(_COLLECT_EVERY)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    chosen = [name for name in arguments[:1] if name in COMMANDS]
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", InputWarning)
            warnings.showwarning = _show_warning
            build_app(chosen or COMMANDS)(arguments, prog_name="extensa")
    except (InputError, MissingExtraError) as error:
        say(f"Error: {error}")
        sys.exit(_BAD_INPUT)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        say(f"Error: {place}{error.strerror or error}")
        sys.exit(_BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except SystemExit:
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        if _is_out_of_memory(error):
            say(
                "Error: there is not enough memory. Nothing was replaced. Close other programs, "
                "or use fewer cores, as each needs about half a gigabyte."
            )
            sys.exit(_BAD_INPUT)
        traceback.print_exc()
        say("Error: this is a fault in extensa. Please report it with the lines above.")
        sys.exit(_INTERNAL_ERROR)


def _is_out_of_memory(error: BaseException) -> bool:
    """Recognise it also as torch, the thread module and the loader of libraries report it."""
    signs = ("allocate memory", "out of memory", "can't start new thread", "failed to map segment")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"Warning: {message}")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"extensa {__version__}")
        raise typer.Exit


def _extensa(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Find missing and wrong types in a knowledge graph, and check its class hierarchy.

    Start with `extensa demo`, then run `extensa enrich` on your own files.
    """
