"""The compiled toolkit that built-in and third-party plugins share.

The public names stand in `__init__.pyi`. Each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
