"""Completion, through the scripts that `grx --install-completion` gives to each shell."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from grx_cli.completion import offers


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "train").mkdir()
    (tmp_path / "lad.grm").touch()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("run matc", ["matcher="]),
        ("run matcher=e", ["matcher=edit-distance", "matcher=elastic", "matcher=em-svd"]),
        ("run matcher=cliques,em", ["matcher=cliques,em-svd"]),
        ("run matcher=cliques nul", ["null_rate="]),
        ("run nul", []),
        ("run matcher=misspelt see", []),
        ("run seed=1 see", []),
        ("run rotate=", ["rotate=true", "rotate=false"]),
        ("run data=", []),
        ("run noi", ["noise", "noise="]),
        ("learn tr", []),
        ("learn train mode=", ["mode=tolerant", "mode=exact", "mode=syntactic"]),
        ("learn train ink=d", ["ink=dark"]),
        ("enroll train extractor=c", ["extractor=curves"]),
        ("verify writer.grm a.png t", ["threshold=", "train/"]),
        ("parse lad", ["ladder", "lad.grm"]),
        ("sample ladder --", ["--help", "--json", "--list"]),
        ("plugins gr", ["graphml", "grm", "grammars", "graduated-assignment"]),
    ],
)
def test_offers(line, expected):
    verb, *before, typed = line.split(" ")
    assert sorted(offers(verb, before, typed)) == sorted(expected)


def in_shell(shell, script):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    done = subprocess.run([shell, "-c", script], capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("cla", ["classify"]),
        ("run matcher = ela", ["elastic"]),
        ("learn train mode =", ["tolerant", "exact", "syntactic"]),
        ("sample ladder count = 3 max", ["max_nodes=", "max_nodes= "]),
        ("sample ladder out = x.ieg ''", ["json=", "engine=", "count="]),
        ("run data = tr", []),
    ],
)
def test_bash(words, expected):
    script = f"""eval "$(_GRX_COMPLETE=source_bash grx)"
        COMP_WORDS=(grx {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _grx_completion grx
        for word in "${{COMPREPLY[@]}}"; do echo "$word"; done"""
    assert in_shell("bash", script)[:3] == expected


def test_zsh():
    script = """compdef() { }; compset() { print -r -- $@ }; compadd() { print -r -- $@ }
        eval "$(_GRX_COMPLETE=source_zsh grx)"
        words=(grx learn 'my\\ scans' mode=ex); CURRENT=4; _grx_completion"""
    assert in_shell("zsh", script) == ["-p 5", "-S --", "-- exact"]


def test_fish():
    script = "_GRX_COMPLETE=source_fish grx | source; complete -C 'grx sample ladder see'"
    assert in_shell("fish", script) == ["seed=\tThe seed of the random numbers."]
