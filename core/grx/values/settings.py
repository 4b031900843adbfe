"""What a file of grammars says about itself."""

from collections.abc import Mapping
from dataclasses import dataclass

from grx.values.labels import Attributes, as_attributes


@dataclass(frozen=True, init=False)
class Settings:
    """The `model { name = value }` block of a `.grm` file: `attributes` that say how to use its grammars.

    >>> grx.write([grx.Settings({"mode": "exact"}), grx.infer([grx.Graph([(0, 0), (4, 0)])])], "model.grm")
    """

    attributes: Attributes

    def __init__(self, attributes: Mapping[str, object]) -> None:
        vars(self)["attributes"] = as_attributes(attributes)
