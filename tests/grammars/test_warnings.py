"""Grammars that lose their derivations or have rules that never apply."""

import re
from pathlib import Path

import pytest

import grx

CASES = Path(__file__).parent / "cases"


def warnings_of(name, code):
    return [problem for problem in grx.check(grx.read_grammar(CASES / name)) if problem.code == code]


def test_the_share_that_the_numbering_loses_is_given():
    (problem,) = warnings_of("rc.grm", "lost-derivations")  # only the netlist of one stage is left, with 0.4
    assert int(re.search(r"(\d+)%", problem.message)[1]) == pytest.approx(60, abs=4)
    assert "3:ground -rgnd-> 6:C" in problem.help
    assert warnings_of("flow.grm", "lost-derivations") and not warnings_of("comb.grm", "lost-derivations")


def test_a_rule_that_never_applies_is_shown(cli):
    (problem,) = warnings_of("dead_rule.grm", "idle-rule")
    assert "C(w, out) can never apply" in problem.message and "(w, in)" in problem.help
    assert "dead_rule.grm:9:67" in cli("check", CASES / "dead_rule.grm").out
    assert not warnings_of("rc.grm", "idle-rule")


def test_listing_ends_where_derivations_give_no_graph(tmp_path):
    assert [len(graph) for graph, _ in grx.expand(grx.read_grammar(CASES / "rc.grm"), 10**6, 4)] == [5]
    (tmp_path / "g.grm").write_text("""grammar g { directions n e s w; carriers c; start <A>
        <A> -> { 1; 2: <A>; 1 -c-> 2; keep in }
        <A> -> { 1; 2; 1 -c-> 2; keep in } }""")
    with pytest.raises(grx.GrxError, match="reached its limit"):
        grx.expand(grx.read_grammar(tmp_path / "g.grm"), 10**6, 4, limit=20_000)
