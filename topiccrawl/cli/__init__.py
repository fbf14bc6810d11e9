"""The `topiccrawl` command. A sub-command imports heavy libraries only when it runs."""

import io
import os
import sys
from pkgutil import resolve_name
from typing import Annotated

import typer

from topiccrawl import __version__
from topiccrawl.collector import collect_rarely
from topiccrawl.console import say
from topiccrawl.errors import ERROR_PREFIX, UserError
from topiccrawl.processes import exit_on_signals

#: The sub-commands by task, in the order of `--help`, each with its place in the package.
_TASKS = {
    "From seeds to a map": {
        "demo": "cli.demo:demo",
        "open": "workbench.command:open_command",
        "expand": "cli.expand:expand",
        "map": "analysis.commands.map:map_command",
    },
    "Read a study": {
        "status": "cli.status:status",
        "why": "cli.why:why",
        "search": "cli.search:search",
        "export": "cli.export:export",
    },
    "Decide": {
        "include": "cli.curate:include",
        "exclude": "cli.curate:exclude",
        "tag": "cli.tag:tag",
        "merge": "cli.tag:merge",
        "seeds": "cli.seeds:seeds",
        "name": "cli.tag:name",
        "history": "cli.history:history",
        "undo": "cli.history:undo",
    },
    "Check and publish": {
        "check": "cli.check:check",
        "robustness": "cli.robustness:robustness",
        "coverage": "analysis.commands.coverage:coverage",
        "methods": "analysis.commands.methods:methods",
        "report": "analysis.commands.report:report",
        "copy": "cli.copy:copy",
    },
    "Other questions": {
        "crawl": "cli.crawl:crawl",
        "refresh": "cli.refresh:refresh",
        "compare": "analysis.commands.compare:compare",
        "institutions": "analysis.commands.institutions:institutions",
        "classify": "cli.classify:app",
        "scholar": "cli.scholar:app",
    },
}
# On Windows, Typer expands patterns and variables, in quoted arguments too. Only lists of files need that.
_TAKE_MANY_FILES = ("coverage", "institutions", "scholar")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"topiccrawl {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """From a few seed sites to a map of a topic's web. New here? Run `topiccrawl demo`."""


def build_app(first_argument: str = "") -> typer.Typer:
    """The application, with only the sub-command that is asked for, or else with all."""
    app = typer.Typer(
        callback=_root, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )
    commands = {name: (task, place) for task, some in _TASKS.items() for name, place in some.items()}
    for name in [first_argument] if first_argument in commands else commands:
        task, place = commands[name]
        command = resolve_name(f"topiccrawl.{place}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=task)
        else:
            settings = getattr(command, "context_settings", None)
            app.command(name, context_settings=settings, rich_help_panel=task)(command)
    return app


def main() -> None:
    collect_rarely()
    exit_on_signals()
    # NumPy's threads, one for each core, would each spin for a tenth of a second whenever they have no work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Exports are UTF-8, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    name = "".join(sys.argv[1:2])
    try:
        build_app(name)(prog_name="topiccrawl", windows_expand_args=name in _TAKE_MANY_FILES)
    except UserError as error:
        _fail(str(error))
    except MemoryError:
        _fail("there is not enough memory for this input. Use a smaller one, or allow more memory.")
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> None:
    say(f"{ERROR_PREFIX}{message}")
    sys.exit(1)
