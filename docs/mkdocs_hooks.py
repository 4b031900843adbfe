"""Fits the README and the docstrings to the site: hooks for MkDocs, and an extension for Griffe."""

import re
from pathlib import Path

import griffe
from mkdocs.structure.files import File
from mkdocs.utils import get_relative_url

DOCS = Path(__file__).resolve().parent
README = DOCS.parent / "README.md"

_FENCE_OR_LINK = re.compile(r"(?ms)^```.*?^```$|\[([^\[\]]*)\]\((?!\w+:)([^)#]+)([^)]*)\)")
_EXAMPLE = re.compile(r"(?m)^>>> .*(?:\n.+)*")


def on_files(files, config):
    """The README is the home page."""
    files.append(File.generated(config, "index.md", content=README.read_text("utf-8")))


def on_page_markdown(markdown, page, **_):
    """Links are written for the repository. One to a file that the site lacks becomes plain text."""
    source = README if page.file.src_uri == "index.md" else DOCS / page.file.src_uri

    def relinked(found):
        text, path, anchor = found.groups()
        if path is None or not (target := (source.parent / path).resolve()).exists():
            return found[0]  # MkDocs reports a broken link
        target = DOCS / "index.md" if target == README else target
        if not target.is_relative_to(DOCS):
            return text
        return f"[{text}]({get_relative_url(target.relative_to(DOCS).as_posix(), page.file.src_uri)}{anchor})"

    return _FENCE_OR_LINK.sub(relinked, markdown)


class Docstrings(griffe.Extension):
    """Shows doctests as code, and an option's help line as its docstring."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = _EXAMPLE.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)

    def on_attribute_instance(self, *, attr, **_):
        attr.labels -= {"class-attribute", "instance-attribute", "module-attribute"}
        if isinstance(call := attr.value, griffe.ExprCall) and str(call.function) == "option":
            attr.value, help_line = call.arguments[:2]
            attr.docstring = griffe.Docstring(str(help_line)[1:-1], parent=attr)
