"""Lexfit finds the formula behind a table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexfit.client import Client
    from lexfit.errors import InputError, ServiceError
    from lexfit.estimators import ITEARegressor, MGPRegressor, SymbolicRegressor, TIRRegressor
    from lexfit.formula.formula import Formula
    from lexfit.predictor import Predictor

__all__ = [
    "Client",
    "Formula",
    "ITEARegressor",
    "InputError",
    "MGPRegressor",
    "Predictor",
    "ServiceError",
    "SymbolicRegressor",
    "TIRRegressor",
]

_HOMES = {
    "Client": "lexfit.client",
    "Formula": "lexfit.formula.formula",
    "ITEARegressor": "lexfit.estimators",
    "InputError": "lexfit.errors",
    "MGPRegressor": "lexfit.estimators",
    "Predictor": "lexfit.predictor",
    "ServiceError": "lexfit.errors",
    "SymbolicRegressor": "lexfit.estimators",
    "TIRRegressor": "lexfit.estimators",
}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `import lexfit` loads no numeric library."""
    if name not in _HOMES:
        raise AttributeError(f"module 'lexfit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
