"""The settings of an experiment: a YAML file, and the sweep that commas make of the options."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from grx import limits, registry
from grx.errors import GrxError, located
from grx.matching import DEFAULT_MATCHER, EDIT_MATCHER, CheckedMatcher
from grx.options import Options, option

_MOST_SETTINGS = 10_000
_YAML_BYTES = 2**20
_NULL = "tag:yaml.org,2002:null"


class Conditions(Options):
    """Conditions of a trial. Commas sweep these and the matcher's options, as in noise=0,0.1,0.2."""

    matcher: str = option(DEFAULT_MATCHER, f"The matcher; {EDIT_MATCHER} for graphs without coordinates.")
    corruption: float | None = option(
        None, "Start from the truth with this share made wrong.", least=0, most=1
    )
    noise: float = option(0.0, "Variance of noise on the data, as a share of their own.", least=0, most=100)
    seed: int = option(0, "Seed of the corruption, the noise and the synthetic letters.", least=0)


@dataclass(frozen=True)
class Setting:
    """One point of a sweep."""

    conditions: Conditions
    matcher: CheckedMatcher
    swept: dict[str, Any]  # the options that tell it from the other points

    def options(self) -> dict[str, Any]:
        return self.conditions.settings() | self.matcher.plugin.settings()


def matcher_classes(options: Mapping[str, Any]) -> list[type[Options]]:
    """Those that are named, or both defaults, since the data choose between them."""
    names = _values(options["matcher"]) if "matcher" in options else [EDIT_MATCHER, DEFAULT_MATCHER]
    return [registry.load("matcher", name) for name in names]


def sweep(options: Mapping[str, Any]) -> list[Setting]:
    """Every combination of the values, all checked. An option applies to the matchers that declare it."""
    declared = {
        *Conditions.declared(),
        *(name for kind in matcher_classes(options) for name in kind.declared()),
    }
    axes = {name: _values(value) for name, value in options.items() if name in declared}
    limits.require_within(math.prod(map(len, axes.values())), _MOST_SETTINGS, "settings in a sweep")
    settings = {}
    for values in product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        conditions = Conditions.pick(chosen)
        own = registry.load("matcher", conditions.matcher).declared()
        matcher = CheckedMatcher(conditions.matcher, **{name: chosen[name] for name in chosen if name in own})
        every = conditions.settings() | matcher.plugin.settings()
        swept = {name: every.get(name) for name in axes if len(axes[name]) > 1}
        settings[repr(swept)] = Setting(conditions, matcher, swept)
    return list(settings.values())


def read_yaml(path: Path) -> dict[str, str]:
    """The options of a file, as text, just as they would be typed. A list becomes a sweep."""
    import yaml

    with located(path):
        limits.require_within(path.stat().st_size, _YAML_BYTES, "bytes of YAML")
        try:
            root = yaml.compose(path.read_bytes(), yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            raise GrxError(f"line {mark.line + 1 if mark else 1}: {error.problem}") from error
        except (yaml.YAMLError, RecursionError) as error:
            raise GrxError("expected UTF-8 text with lines such as `matcher: cliques`") from error
        if root is not None and not isinstance(root, yaml.MappingNode):
            raise GrxError("expected lines such as `matcher: cliques`, with a colon and a space")
        options: dict[str, str] = {}
        for key, value in root.value if root else ():
            items = value.value if isinstance(value, yaml.SequenceNode) else [value]
            with located(f"line {key.start_mark.line + 1}"):
                if not all(isinstance(node, yaml.ScalarNode) for node in (key, *items)):
                    raise GrxError("expected a name with a value or a list of values")
                if (name := key.value.replace("-", "_")) in options:
                    raise GrxError(f"{name} is given twice")
            if value.tag != _NULL:
                options[name] = ",".join("none" if node.tag == _NULL else node.value for node in items)
        if not options:
            raise GrxError("the file sets no option; expected lines such as `matcher: cliques`")
    return options


def _values(given: object) -> list[str]:
    return [part.strip() for part in str(given).strip().removesuffix(",").split(",")]
