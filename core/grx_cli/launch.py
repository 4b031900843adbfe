"""From the words of a command to its exit status."""

import logging
import os
import re
import sys
import warnings
from pathlib import Path
from typing import Any

from grx import registry
from grx.errors import GrxError, GrxWarning
from grx_cli import output

_OPTION = re.compile(r"--(?P<flag>[\w-]+)|(?:--)?(?P<key>[^\W\d][\w-]*)=(?P<value>.*)", re.DOTALL)
_UNUSABLE, _PIPE_CLOSED = 2, 141


def launch(words: list[str]) -> int:
    logger, notices = logging.getLogger("grx"), output.Notices()
    logger.addHandler(notices)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", GrxWarning)
            warnings.showwarning = lambda message, *_, **__: output.warning(str(message))
            status = _dispatch(words)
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
        return _UNUSABLE
    finally:
        logger.removeHandler(notices)


def _discard_output() -> None:
    """Keep Python from failing once more, as it flushes on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch(words: list[str]) -> int:
    if request := os.environ.get("_GRX_COMPLETE"):
        from grx_cli.completion import answer

        answer(request, os.environ)
    if not (words and words[0] in (entry.name for entry in registry.entries("verb"))):
        from grx_cli.root import without_verb

        return without_verb(words)
    entry = registry.find("verb", words[0])
    paths, options = _split(["--help" if word == "-h" else word for word in words[1:]])
    with entry.blamed():
        status: int = entry.loaded.start(entry.name, paths, options)
    return status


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
