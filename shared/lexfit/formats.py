"""The formats that a formula is exported to. This module loads no numeric library."""

from typing import Literal, get_args

ExportFormat = Literal["text", "sympy", "latex", "python", "c", "excel"]
EXPORT_FORMATS: tuple[ExportFormat, ...] = get_args(ExportFormat)
