"""Values in the types of strict JSON."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np


def plain_fields(value: object, *names: str) -> dict[str, Any]:
    return {name: plain(getattr(value, name)) for name in names}


def plain(value: Any) -> Any:
    """None stands for a number that is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return plain_fields(value, *(field.name for field in dataclasses.fields(value)))
    return str(value)
