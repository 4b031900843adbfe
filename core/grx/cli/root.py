"""What `grx` does without a verb: the list of verbs, the version, and installing completion."""

from typing import Annotated

import typer

from grx.cli.app import VERBS, run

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
    raise typer.Exit(run(str(context.info_name), words or []))


for _name, (_, _summary) in VERBS.items():
    _settings = {"ignore_unknown_options": True}
    app.command(_name, help=_summary, add_help_option=False, context_settings=_settings)(_verb)
