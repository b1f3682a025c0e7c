"""The methods, by name. A method's kernels load only when a search needs them."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # `lexfit --help` reads the names here, and must load no numeric library.
    from lexfit.search.protocol import Method, MethodSettings


@dataclass(frozen=True)
class Registration:
    settings_path: str
    method_path: str

    @property
    def settings(self) -> type[MethodSettings]:
        return resolve_name(self.settings_path)  # type: ignore[no-any-return]

    @property
    def method(self) -> type[Method[Any, Any, Any]]:
        return resolve_name(self.method_path)  # type: ignore[no-any-return]


METHODS = {
    "auto": Registration(
        "lexfit.search.auto.settings:AutoSettings", "lexfit.search.auto.method:Auto"
    ),
    "mgp": Registration("lexfit.search.mgp.settings:MGPSettings", "lexfit.search.mgp.method:MGP"),
    "tir": Registration("lexfit.search.tir.settings:TIRSettings", "lexfit.search.tir.method:TIR"),
    "itea": Registration("lexfit.search.tir.settings:ITEASettings", "lexfit.search.tir.method:TIR"),
}
DEFAULT_METHOD = "auto"


def compile_kernels() -> None:
    """Compile or load every method's kernels."""
    for registration in METHODS.values():
        registration.method.compile()
