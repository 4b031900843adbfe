"""The entry point. A verb's module is imported only when that verb runs."""

import os
import sys
from typing import Annotated

import typer

INTERRUPTED = 130

VERBS = {
    "run": ("run:Run", "Match graphs, and score the matches where the truth is known."),
    "infer": ("infer:Infer", "Infer a grammar from example graphs."),
    "parse": ("parse:Parse", "Say whether graphs belong to a grammar's language, and why."),
    "sample": ("sample:Sample", "Draw random graphs from a grammar, or list its language."),
    "learn": ("learn:Learn", "Learn a readable model of each class from a few examples."),
    "classify": ("classify:Classify", "Name the class of each input, with the reasons."),
    "enroll": ("enroll:Enroll", "Learn a writer from genuine samples."),
    "verify": ("verify:Verify", "Say whether samples are an enrolled writer's."),
    "check": ("check:Check", "Find the errors in graph and grammar files."),
    "fmt": ("fmt:Fmt", "Lay out .ieg and .grm files in the standard way."),
    "convert": ("convert:Convert", "Convert a file to another format."),
    "draw": ("draw:Draw", "Draw graphs or productions as SVG or PNG."),
    "plugins": ("plugins:Plugins", "List the installed plugins and their options."),
}

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"grx {version('grx')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Compare and recognise shapes as graphs.

    Give a verb, paths, then key=value options. `grx VERB --help` lists the options.
    """


def _verb(context: typer.Context, words: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    from grx.cli.launch import launch

    verb = str(context.info_name)
    raise typer.Exit(launch(verb, f"grx.cli.{VERBS[verb][0]}", words or []))


for _name, (_, _summary) in VERBS.items():
    _settings = {"ignore_unknown_options": True}
    app.command(_name, help=_summary, add_help_option=False, context_settings=_settings)(_verb)


def main() -> None:
    if request := os.environ.get("_GRX_COMPLETE"):
        from grx.cli.completion import answer

        answer(request, os.environ)
    try:
        app(prog_name="grx")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:  # do not wait for threads that are deep in a kernel
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
