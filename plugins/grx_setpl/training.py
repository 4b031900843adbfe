"""The M step of Viterbi training: probabilities from how often the best derivations make each choice.

The grammar's own probabilities count as one more observation, so that a choice which no example makes stays
possible. A label that an embedding rule names is left as it is, since rules compare whole distributions.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias, TypeVar

from grx import Distribution, Grammar, Graph, Parse, Production, Rule
from grx.values import BLANK, NO_ATTRIBUTES, Attributes, FrozenMap, Label
from grx_setpl.derivation import derived_by
from grx_setpl.tables import Tables

K = TypeVar("K", bound=Hashable)
Site: TypeAlias = tuple[float, ...]  # where a label stands: its production or -1, its kind, and its position
Change: TypeAlias = Callable[[Site, Label | None, Attributes], tuple[Label | None, Attributes]]

_NODE, _EDGE, _IMAGE = range(3)
_SITE = "site"


def fitted(grammar: Grammar, parses: Sequence[Parse]) -> Grammar:
    uses = Counter(step.production for parse in parses for step in parse.derivation)
    alternatives: dict[object, dict[int, float]] = defaultdict(dict)
    for index, production in enumerate(grammar.productions):
        alternatives[production.left][index] = production.probability
    chances = {i: p for prior in alternatives.values() for i, p in _estimate(prior, uses).items()}
    outcomes = _outcomes(grammar, parses)
    rules = [rule for production in grammar.productions for rule in production.rules]
    named = {rule.label for rule in rules} | {
        x for r in rules for i in r.images for x in (i.node, i.neighbour)
    }

    def refit(site: Site, label: Label | None, attributes: Attributes) -> tuple[Label | None, Attributes]:
        if isinstance(label, Distribution) and label not in named:
            label = Distribution(_estimate(label, outcomes[site]))
        return label, attributes

    changed = _changed(grammar, refit)
    productions = [replace(one, probability=chances[i]) for i, one in enumerate(changed.productions)]
    return changed.replace(productions=productions)


def _estimate(prior: Mapping[K, float], counts: Counter[K]) -> dict[K, float]:
    """Rounded to be read, with the remainder on the likeliest."""
    if not (total := sum(counts[choice] for choice in prior)):
        return dict(prior)
    digits = 3 + len(str(len(prior)))
    chances = {c: max(round((counts[c] + p) / (total + 1), digits), 10.0**-digits) for c, p in prior.items()}
    likeliest = max(chances, key=chances.__getitem__)
    chances[likeliest] = round(chances[likeliest] + 1 - sum(chances.values()), digits)
    return chances


def _outcomes(grammar: Grammar, parses: Sequence[Parse]) -> dict[Site, Counter[str]]:
    """How often each label took each outcome. Rewriting carries attributes along, so these tell the sites."""
    written: dict[Site, Label | None] = {}

    def tag(site: Site, label: Label | None, _: Attributes) -> tuple[Label | None, Attributes]:
        written[site] = label
        inherits = site[1] == _IMAGE and label is None
        return label, NO_ATTRIBUTES if inherits else FrozenMap({_SITE: site})

    tables, counts = Tables(_changed(grammar, tag)), defaultdict[Site, Counter[str]](Counter)
    for parse in parses:
        chosen = {step.node - 1: tables.rewrites[step.production] for step in parse.derivation}
        expected, member = derived_by(tables, chosen), parse.derived or parse.graph
        if member is None:
            continue
        found = dict(zip(map(tuple, member.edges.tolist()), member.edge_labels, strict=True))
        seen = [*member.labels, *map(found.__getitem__, expected.edges)]
        for label, outcome, tags in zip(
            expected.labels + expected.edge_labels, seen, expected.attributes(), strict=True
        ):
            if isinstance(label, Distribution) and isinstance(site := tags.get(_SITE), tuple):
                name = str(outcome or BLANK)
                counts[site][name if label == written[site] else grammar.directions.inverses[name]] += 1
    return counts


def _changed(grammar: Grammar, change: Change) -> Grammar:
    """The grammar with `change` applied to the label and attributes of every node, edge and image."""

    def side(index: int, graph: Graph) -> Graph:
        nodes = [change((index, _NODE, i), graph.labels[i], own) for i, own in enumerate(graph.attributes)]
        edges = [
            change((index, _EDGE, i), graph.edge_labels[i], own)
            for i, own in enumerate(graph.edge_attributes)
        ]
        return graph.replace(
            labels=[label for label, _ in nodes],
            attributes=[attributes for _, attributes in nodes],
            edge_labels=[label for label, _ in edges],
            edge_attributes=[attributes for _, attributes in edges],
        )

    def rule(site: Site, old: Rule) -> Rule:
        new = [change((*site, i), image.label, image.attributes) for i, image in enumerate(old.images)]
        images = (
            replace(image, label=own[0], attributes=own[1])
            for image, own in zip(old.images, new, strict=True)
        )
        return replace(old, images=tuple(images))

    def production(index: int, old: Production) -> Production:
        rules = tuple(rule((index, _IMAGE, i), one) for i, one in enumerate(old.rules))
        return replace(old, right=side(index, old.right), rules=rules)

    start = side(-1, grammar.start) if isinstance(grammar.start, Graph) else grammar.start
    return grammar.replace(
        start=start, productions=[production(*pair) for pair in enumerate(grammar.productions)]
    )
