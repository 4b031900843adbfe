"""From the words after a verb to its exit status."""

import inspect
import logging
import os
import re
import sys
import warnings
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from grx.cli import output
from grx.cli.app import INTERRUPTED
from grx.cli.command import DONE, UNUSABLE, Command
from grx.errors import GrxError, GrxWarning

_OPTION = re.compile(r"--(?P<flag>[\w-]+)|(?:--)?(?P<key>[^\W\d][\w-]*)=(?P<value>.*)", re.DOTALL)
_PIPE_CLOSED = 141


def launch(verb: str, target: str, words: list[str]) -> int:
    logger, notices = logging.getLogger("grx"), output.Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(notices)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", GrxWarning)
            warnings.showwarning = lambda message, *_, **__: output.warning(str(message))
            status = _run(verb, resolve_name(target), words)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except (GrxError, OSError) as error:
        output.error(error)
        try:
            if "--json" in words:
                output.print_json({"errors": [str(error)]})
            sys.stdout.flush()
        except OSError:  # the fault is in the output itself
            _discard_output()
        return UNUSABLE
    except KeyboardInterrupt:
        output.note("Interrupted.")
        return INTERRUPTED
    finally:
        logger.removeHandler(notices)


def _discard_output() -> None:
    """Keep Python from failing once more, as it flushes on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run(verb: str, command: type[Command], words: list[str]) -> int:
    paths, options = _split(["--help" if word == "-h" else word for word in words])
    usage = " ".join(filter(None, ["grx", verb, command.usage, "[key=value ...] [--json]"]))
    if options.pop("help", False):
        _print_help(usage, command, options)
        return DONE
    slots = command.usage.split()
    if len(paths) < sum(not slot.startswith("[") for slot in slots):
        raise GrxError(f"a path is missing; usage: {usage}")
    options = command.gather(paths, options)
    if len(paths) > len(slots) and "..." not in command.usage:
        raise GrxError(f"unexpected {str(paths[len(slots)])!r}; usage: {usage}")
    return command.start(paths, options)


def _split(words: list[str]) -> tuple[list[Path], dict[str, Any]]:
    """Paths and options. `--flag` is `flag=true`; a word that names a file is a path, even with = in it."""
    paths: list[Path] = []
    options: dict[str, Any] = {}
    for word in filter("--".__ne__, words):
        found = _OPTION.fullmatch(word)
        if not found or os.path.lexists(word):
            paths.append(Path(word))
            continue
        key = (found["flag"] or found["key"]).replace("-", "_")
        value = True if found["flag"] else found["value"]
        if options.setdefault(key, value) != value:
            raise GrxError(f"{key}= is given twice")
    return paths, options


def _print_help(usage: str, command: type[Command], options: dict[str, Any]) -> None:
    output.say(f"Usage: {usage}\n\n{inspect.getdoc(command)}")
    for plugin in (command, *command.plugins(options)):
        if plugin.declared():
            output.say("")
            output.show(output.options_table(plugin, "Options" if plugin is command else plugin.summary()))
    if command.reads_graphs:
        output.say("\nIt also takes extractor= and the options of extractors and formats: see `grx plugins`.")
