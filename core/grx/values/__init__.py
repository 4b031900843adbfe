"""Immutable values. `grx` exports those that users meet, and `__init__.pyi` what plugins need besides."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
