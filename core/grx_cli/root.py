"""What `grx` does without a verb: the list of verbs, the version, and installing completion."""

from typing import Annotated

import typer

from grx import registry


def without_verb(words: list[str]) -> int:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_root)
    for entry in registry.entries("verb"):
        app.command(entry.name, help=entry.summary)(_misplaced_verb)
    try:
        app(words, prog_name="grx")
    except SystemExit as done:
        return int(done.code or 0)
    return 0


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"grx {version('grx')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Compare and recognise shapes as graphs.

    Give a verb, paths, then key=value options. `grx VERB --help` lists the options.
    """


def _misplaced_verb() -> None:
    raise typer.BadParameter("the verb must be the first word")
