"""The command line: a verb, paths, then `key=value` options. `__init__.pyi` names what a new verb needs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
