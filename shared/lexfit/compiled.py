"""How Lexfit's kernels are compiled and cached."""

import hashlib
import inspect
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import llvmlite.binding
import numba
import platformdirs
from numba.core import event

P = ParamSpec("P")
R = TypeVar("R")

_LIBRARY = Path(__file__).parent

# Without the GIL, so that threads and lease renewal run; with NumPy's errors, so that x / 0 is inf.
_OPTIONS = {"nogil": True, "error_model": "numpy"}
# Without reference counting: passing a tuple of arrays to a helper otherwise costs two atomic
# operations an array, which is more than most helpers do.
_NO_ALLOCATION = {**_OPTIONS, "_nrt": False}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls, once per install. It may allocate arrays."""
    with _cache_for(function) as cached:
        return cast(Callable[P, R], numba.njit(cache=cached, _nrt=True, **_OPTIONS)(function))


def step(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels call. It works in buffers that its caller owns."""
    return _helper(function)


def reduction(function: Callable[P, R]) -> Callable[P, R]:
    """A step whose sums may be reordered into vector lanes. NaN and infinity keep their meaning."""
    return _helper(function, fastmath={"reassoc", "contract"})


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A step that is copied into its caller, so that a loop around it can be vectorised."""
    return _helper(function, forceinline=True)


def linked(signature: Any) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Compile a large step now, and let kernels call it by its symbol.

    Numba otherwise optimises a copy of a step inside each of its callers, and each of theirs.
    """

    def link(function: Callable[P, R]) -> Callable[P, R]:
        with _cache_for(function) as cached:
            native = numba.cfunc(signature, cache=cached, error_model="numpy")(function)
        symbol = f"lexfit_{function.__name__}"
        llvmlite.binding.add_symbol(symbol, native.address)
        external = numba.types.ExternalFunction(symbol, signature)
        external.owner = native  # The machine code lives as long as this object does.
        return cast(Callable[P, R], external)

    return link


def _helper(function: Callable[P, R], **options: object) -> Callable[P, R]:
    options = {"fastmath": False, **options}  # Unless stated, it is inherited from the caller.
    jit = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_NO_ALLOCATION, **options)
    return cast(Callable[P, R], jit(function))


@contextmanager
def _cache_for(function: Callable[..., object]) -> Iterator[bool]:
    """Point Numba at this function's cache folder, and say whether that can be written."""
    home = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("lexfit"))
    folder = home / _fingerprint(Path(inspect.getfile(function)).parent)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        yield os.access(folder, os.W_OK)
    finally:
        numba.config.CACHE_DIR = previous


@cache
def _fingerprint(package: Path) -> str:
    """A hash of all the compiled source that a package's kernels can call.

    Numba notices an edit to a kernel's own file, but not one to a callee's.
    """
    folders = {package, _LIBRARY / "formula", _LIBRARY / "search"}
    sources = [path.read_bytes() for folder in sorted(folders) for path in folder.glob("*.py")]
    compiled = sorted(source for source in sources if b"from lexfit.compiled import" in source)
    return hashlib.sha256(b"".join([Path(__file__).read_bytes(), *compiled])).hexdigest()[:16]


class _Notice(event.Listener):  # type: ignore[misc]
    """Says why the first run is slow. Numba raises this event only when its cache misses."""

    shown = False

    def on_start(self, compiling: Any) -> None:
        if not self.shown and compiling.data["dispatcher"].__module__.startswith("lexfit."):
            self.shown = True
            logging.getLogger("lexfit").warning("Compiling Lexfit's kernels, once per install ...")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())
