"""Lets an installed copy load the checkout's compiled kernels, which saves minutes of compiling.

Numba still checks that the source of each is the same.
"""

import os
from pathlib import Path

from numba.core.caching import UserProvidedCacheLocator


class Locator(UserProvidedCacheLocator):
    @classmethod
    def get_suitable_cache_subpath(cls, py_file):
        inside = Path(py_file).relative_to(Path(__file__).parent)
        return super().get_suitable_cache_subpath(Path(os.environ["CHECKOUT"], "shared", inside))
