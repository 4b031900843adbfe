"""Shell completion of the words after a verb: paths, `key=` options and their values.

typer installs the shells' scripts and completes the verbs. It knows nothing of `key=value`, so its scripts
are answered from here once there is a verb. With no offers, each shell completes paths by itself.
"""

import glob
import re
import shlex
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grx import registry
from grx.errors import GrxError
from grx.options import Option

if TYPE_CHECKING:
    from grx_cli.command import Command

_SHIPPED = {"GRAMMAR": ("grammars", "*.grm"), "[YAML]": ("experiments", "*.yaml")}
_WORD = re.compile(r"""(?:\\.?|"[^"]*"?|'[^']*'?|[^\s\\"'])+""")  # its last quote may still be open
_UNFINISHED = "=", "/"  # no space is to follow these


def answer(request: str, environment: Mapping[str, str]) -> None:
    """Print what the script of bash, zsh or fish asks for, and exit; or return, to leave it to typer."""
    shell = request.removeprefix("complete_")
    if shell not in ("bash", "zsh", "fish"):
        return
    words = _bash_words(environment) if shell == "bash" else _words(environment["_TYPER_COMPLETE_ARGS"])
    with warnings.catch_warnings(action="ignore"):
        if len(words) < 3 or words[1] not in (entry.name for entry in registry.entries("verb")):
            return
        found = offers(words[1], words[2:-1], words[-1])
    if environment.get("_TYPER_COMPLETE_FISH_ACTION") == "is-args":
        raise SystemExit(not found)
    print({"bash": _for_bash, "zsh": _for_zsh, "fish": _for_fish}[shell](found, words[-1]))
    raise SystemExit


def offers(verb: str, before: list[str], typed: str) -> dict[str, str]:
    """The words that `typed` may become, each with its meaning. There are none if it must be a path."""
    command: type[Command] = registry.load("verb", verb)
    given = dict(word.split("=", 1) for word in before if "=" in word)
    if "=" in typed:
        key, _, value = typed.partition("=")
        start = typed.removesuffix(value.rpartition(",")[2])  # commas sweep
        found = dict.fromkeys((start + choice for choice in _values(command, given, key)), "")
    elif typed.startswith("-"):
        flags = {name: spec for name, spec in command.declared().items() if spec.type is bool}
        found = {"--help": "List the options."} | {f"--{name}": spec.help for name, spec in flags.items()}
    else:
        found = _paths_and_keys(command, sum("=" not in w and w[:1] != "-" for w in before), given, typed)
    return {word: meaning for word, meaning in found.items() if word.startswith(typed)}


def _paths_and_keys(
    command: "type[Command]", paths: int, given: dict[str, str], typed: str
) -> dict[str, str]:
    """Options are offered once the verb has the paths that it needs."""
    slots = command.usage.split()
    slot = slots[paths] if paths < len(slots) else slots[-1] if "..." in command.usage else ""
    found = dict.fromkeys(_names(slot), "")
    if paths >= sum(not part.startswith("[") for part in slots) and "/" not in typed:
        found |= {f"{key}=": spec.help for key, spec in _options(command, given).items() if key not in given}
    if slot not in ("", "[NAME...]") and any(word.startswith(typed) for word in found):
        files = map(Path, sorted(glob.iglob(f"{glob.escape(typed)}*")))  # noqa: PTH207 - skips hidden files
        found |= {f"{file}{'/' * file.is_dir()}": "" for file in files}
    return found


def _names(slot: str) -> list[str]:
    """What may stand in a place of the usage line, besides a path."""
    if slot in _SHIPPED:
        dataset, pattern = _SHIPPED[slot]
        return sorted(file.stem for file in registry.load("dataset", dataset).glob(pattern))
    entries = registry.entries() if slot == "[NAME...]" else []
    return [name for entry in entries for name in (entry.kind, entry.name)]


def _options(command: "type[Command]", given: dict[str, str]) -> dict[str, Option]:
    from grx.files import DEFAULT_EXTRACTOR, Reader  # late, so that a verb is completed without numpy

    found = dict(command.declared())
    with suppress(GrxError):  # a name on the line is wrong; running it will say so
        found |= command.accepted(given)
        if command.reads_graphs:
            found["extractor"] = Option(DEFAULT_EXTRACTOR, "What turns images and pen strokes into graphs.")
            for plugin in Reader.plugins(given.get("extractor", DEFAULT_EXTRACTOR)):
                found |= plugin.declared()
    return found


def _values(command: "type[Command]", given: dict[str, str], key: str) -> list[str]:
    kind = getattr(command, "kind", key) if key == "mode" else key
    kinds = ("aligner", kind) if key == "matcher" and hasattr(command, "kind") else (kind,)
    if names := [entry.name for entry in registry.entries() if entry.kind in kinds]:
        return names
    spec = command.declared().get(key) or _options(command, given).get(key)
    return spec.choices if spec else []


def _words(line: str) -> list[str]:
    """The words of a line up to the cursor. The last is the one to complete, and may be empty."""
    return [re.sub(r"""\\(.)|["']""", r"\1", word) for word in _WORD.findall(f"{line}''")]


def _bash_words(environment: Mapping[str, str]) -> list[str]:
    """bash gives a word a line, and makes words of their own of `=` and `:`."""
    words = environment["COMP_WORDS"].split("\n")[: int(environment["COMP_CWORD"]) + 1]
    return re.sub(r"\n([=:]+)(?:\n(?!$))?", r"\1", "\n".join(words)).split("\n")


def _for_bash(found: dict[str, str], typed: str) -> str:
    """bash replaces what follows the `=`. It puts a space after a lone offer, unless that has a twin."""
    words = [word.partition("=")[2] if "=" in typed else word for word in found]
    twin = [f"{words[0]} "] if len(words) == 1 and words[0].endswith(_UNFINISHED) else []
    return "\n".join(words + twin)


def _for_zsh(found: dict[str, str], typed: str) -> str:
    """zsh runs the answer."""
    if not found:
        return "compset -P 1 '*='; _files"
    start = re.sub(r"[^=,]*$", "", typed) if "=" in typed else ""
    words = [word.removeprefix(start) for word in found]
    unfinished = shlex.join(word for word in words if word.endswith(_UNFINISHED))
    finished = shlex.join(word for word in words if not word.endswith(_UNFINISHED))
    return f"compset -p {len(start)}; compadd -S '' -- {unfinished}; compadd -- {finished}; true"


def _for_fish(found: dict[str, str], _: str) -> str:
    return "\n".join(f"{word}\t{meaning}" for word, meaning in found.items())
