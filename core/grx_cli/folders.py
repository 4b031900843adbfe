"""The inputs in a folder. Whatever else it holds is named, so that nothing is skipped in silence."""

import os
import re
import warnings
from collections.abc import Container
from pathlib import Path

from grx.errors import GrxError, GrxWarning, one_line

_HIDDEN = re.compile(r"(?s)\..*|__MACOSX|__pycache__")
_NOTES = re.compile(
    r"(?i)(read_?me|licen[cs]e|copying|notice|changelog|citation|notes?)(\.(txt|pdf))?|makefile|thumbs\.db"
)
# Prose, settings, programs, and grx's own models, lists and pairs: nobody means these as a drawing.
_BYSTANDERS = re.compile(r"(?i)\.(md|rst|bib|cff|log|ini|cfg|toml|ya?ml|dtd|xsd|py|r|sh|ipynb|grm|cxl|jsonl)")


def inputs_under(folder: Path, suffixes: Container[str], *, strict: bool = True) -> list[Path | GrxError]:
    """The files with these `suffixes` in order, after an error for all that may have been meant as one.

    One warning names the rest. Unless `strict`, files with other suffixes are of no concern.
    """
    inputs: list[Path] = []
    errors: list[GrxError] = []
    others: list[Path] = []

    def refuse(path: object, why: object) -> None:
        errors.append(GrxError(one_line(f"{path}: left out, as {why}")))

    def unreadable(error: OSError) -> None:
        refuse(error.filename, f"the folder cannot be read ({error.strerror})")

    for top, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        parent, real = Path(top), Path(os.path.realpath(top))
        if parent != folder and not (folders or files):
            warnings.warn(f"{one_line(parent)}: the folder is empty", GrxWarning, stacklevel=1)
        # Links are followed, but not round in a circle.
        closed = {
            f for f in folders if _HIDDEN.fullmatch(f) or real.is_relative_to(os.path.realpath(real / f))
        }
        folders[:] = sorted(set(folders) - closed)
        others += map(parent.joinpath, closed)
        for file in map(parent.joinpath, sorted(files)):
            if _HIDDEN.fullmatch(file.name) or _NOTES.fullmatch(file.name):
                others.append(file)
            elif file.suffix.lower() in suffixes:
                inputs.append(file)
            elif _BYSTANDERS.fullmatch(file.suffix):
                others.append(file)
            elif strict:
                kind = f"{file.suffix} files" if file.suffix else "files without a suffix"
                refuse(file, f"grx does not read {kind}; convert it, or move it out of the folder")
    if others and strict:
        names = ", ".join(str(path.relative_to(folder)) for path in sorted(others))
        warnings.warn(one_line(f"{folder}: not taken as inputs: {names}"), GrxWarning, stacklevel=1)
    if not (inputs or errors):
        errors.append(GrxError(f"{one_line(folder)}: the folder holds no file that grx reads"))
    return [*errors, *sorted(inputs, key=lambda file: file.parts)]
