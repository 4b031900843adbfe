"""Runs the examples of the manual: each page in order, in a folder of its own."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, title, text in BLOCK.findall(page.read_text("utf-8")):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, f"<{page.name}>", "exec"), names)
        elif language == "console":
            for command, shown in re.findall(r"^\$ grx (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                outcome = cli(*shlex.split(command, comments=True))
                assert outcome.status < 2 or "error" in shown, f"grx {command}: {outcome.err}"
                printed = " ".join((outcome.out + outcome.err).split())
                for part in re.split(r"\n|\.\.\.", shown):
                    assert " ".join(part.split()) in printed, f"grx {command} printed:\n{outcome.out}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []
